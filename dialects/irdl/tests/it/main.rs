//! Dialects loaded at run time, through the API.

use terrace_dialects_irdl::{IrdlFile, irdl, load_from_ir};
use terrace_ir::{Context, Diagnostic, Invariant, Ir, Op, verify};
use terrace_irdl::{Datum, ListedArgument, Natives, missing_hooks};
use terrace_text::{PrintOptions, Source, parse, print_to_string};

fn context() -> Context {
    let mut context = Context::new();
    context.set_allows_unregistered(true);
    context.register(&irdl::DIALECT);
    context.register(&terrace_dialects_base::builtin::DIALECT);
    context
}

fn load(text: &str, natives: Natives, optimizes: bool) -> Result<Context, String> {
    let mut context = context();
    let loaded = IrdlFile::new("d.irdl", text).with_optimization(optimizes).load(&mut context, natives);
    loaded.map(|_| context).map_err(|error| error.message().into())
}

fn accepts(context: &Context, program: &str) -> bool {
    let mut ir = Ir::new(context.clone());
    parse(&mut ir, Source::new(program, "in.mlir")).is_ok_and(|module| verify(&ir, module).is_ok())
}

#[test]
fn every_form_of_a_definition_accepts_the_same() {
    let concise = "irdl.Dialect d {
      irdl.Alias Real = AnyOf<f32, AnyOf<f64, f32>>
      irdl.Type box { irdl.Parameters (item: Any) }
      irdl.Operation op {
        irdl.ConstraintVar (T: And<Any, Real>, U: box<Real>)
        irdl.Results (a: AnyOf<box<T>, T, i8>, b: AnyOf<U, Not<Real>>, c: Variadic<AnyOf<box<Real>, T, U>>)
      }
    }";
    let lowered = |optimizes| {
        let mut ir = Ir::new(context());
        let module = IrdlFile::new("d.irdl", concise).with_optimization(optimizes).to_ir(&mut ir).unwrap();
        print_to_string(&ir, module, &PrintOptions::default())
    };
    let forms = [concise.to_owned(), lowered(false), lowered(true)];
    let contexts: Vec<Context> =
        forms.iter().flat_map(|text| [false, true].map(|on| load(text, Natives::new(), on).unwrap())).collect();
    let (types, mut valid) = (["i8", "f32", "f64", "!d.box<f32>", "!d.box<f64>"], 0);
    for number in 0..types.len().pow(4) {
        let results = [0, 1, 2, 3].map(|digit| types[number / types.len().pow(digit) % types.len()]).join(", ");
        let answers: Vec<bool> =
            contexts.iter().map(|context| accepts(context, &format!(r#""d.op"() : () -> ({results})"#))).collect();
        assert!(answers.iter().all(|&answer| answer == answers[0]), "{results}: {answers:?}");
        valid += usize::from(answers[0]);
    }
    assert_eq!(valid, 150);
}

#[test]
fn a_definition_can_be_edited_as_ir() {
    let (mut context, mut ir) = (context(), Ir::new(context()));
    let text = "irdl.Dialect d { irdl.Operation op { irdl.Results (r: f32) } }";
    let module = IrdlFile::new("d.irdl", text).to_ir(&mut ir).unwrap();
    let constraint: irdl::Is = module.walk(&ir).find_map(|op| op.cast(&ir)).unwrap();
    constraint
        .set_expected(&mut terrace_ir::Rewriter::new(&mut ir), terrace_ir::Attribute::of_type(terrace_ir::Type::i8()));
    load_from_ir(&mut context, &ir, module, Natives::new()).unwrap();
    assert!(accepts(&context, r#""d.op"() : () -> i8"#) && !accepts(&context, r#""d.op"() : () -> f32"#));
}

#[test]
fn mistakes_that_would_compile_are_refused() {
    let error = |clauses: &str| {
        load(&format!("irdl.Dialect d {{ irdl.Operation op {{ {clauses} }} }}"), Natives::new(), true).err()
    };
    for constraint in [
        "And<f32, IntegerType>",
        "And<AnyOf<i8, i16>, i32>",
        "TensorOf<Not<Any>>",
        "And<FloatType, Not<FloatType>>",
        "I64Attr",
    ] {
        assert_eq!(
            error(&format!("irdl.Operands (a: {constraint})")),
            Some(format!("no type meets the constraint '{constraint}'"))
        );
    }
    assert_eq!(error("irdl.Operands (a: And<FloatType, Not<f32>>, b: And<AnyShaped, Not<StaticShape>>)"), None);
    assert_eq!(
        error(r#"irdl.Operands (a: Variadic<i8>, b: i8) irdl.Format "$a $b""#).unwrap(),
        "this format is ambiguous: an operand could start an optional element or the one after it"
    );
    assert_eq!(
        error(r#"irdl.Attributes (m: Optional<I8Attr>, n: I8Attr) irdl.Format "$m $n""#).unwrap(),
        "this format is ambiguous: a number could start an optional element or the one after it"
    );
    assert_eq!(
        error(r#"irdl.Regions (body) irdl.Format "attr-dict $body""#).unwrap(),
        "this format is ambiguous: '{' could start an optional element or the one after it"
    );
}

struct AtMost(usize, i64);

impl Invariant for AtMost {
    fn check(&self, ir: &Ir, op: Op) -> Result<(), Diagnostic> {
        if op.result_range(ir, self.0).len() as i64 <= self.1 {
            Ok(())
        } else {
            Err(op.error(ir, "has too many results"))
        }
    }
}

fn hooks() -> Natives {
    let mut natives = Natives::new();
    natives.custom_constraint("row", |subject, arguments| {
        let Some((ty, element)) = subject.as_type().and_then(|ty| Some((ty, ty.element_type()?))) else { return false };
        ty.shape() == arguments.value(0).and_then(Datum::as_int).as_ref().map(std::slice::from_ref)
            && arguments.accepts(1, Datum::Type(element))
    });
    natives.define_trait("AtMostResults", &["NoMemoryEffect"], |arguments| match *arguments {
        [ListedArgument::Results(group), ListedArgument::Value(Datum::Int(most))] => Ok(Box::new(AtMost(group, most))),
        _ => Err("expected a result group and a number".into()),
    });
    natives
}

#[test]
fn hooks_take_values_and_constraints() {
    let text = "irdl.Dialect d { irdl.Operation op {
      irdl.ConstraintVar (T: FloatType)
      irdl.Results (rows: Variadic<custom<row>(4, T)>)
      irdl.Traits (Pure, AtMostResults<rows, 2>)
    } }";
    let context = load(text, hooks(), true).unwrap();
    let check = |results: &str| accepts(&context, &format!(r#""d.op"() : () -> ({results})"#));
    assert!(check("tensor<4xf32>, vector<4xf32>"));
    assert!(
        !check("tensor<5xf32>") && !check("tensor<4xf32>, tensor<4xf64>") && !check(&["tensor<4xf32>"; 3].join(", "))
    );
    let unmet = load(&text.replace("Pure, ", ""), hooks(), true).err().unwrap();
    assert_eq!(unmet, "'AtMostResults<rows, 2>' requires 'NoMemoryEffect', which is not listed");
    assert_eq!(load(text, Natives::new(), true).err().unwrap(), "no native constraint named 'row' is registered");
}

#[test]
fn optional_hooks_may_be_missing() {
    let text = r#"irdl.Dialect d { irdl.OptionalHooks irdl.Operation op {
      irdl.Results (r: custom<odd>()) irdl.Verifier check irdl.Format "custom<Fancy>(type($r))"
    } }"#;
    let context = load(text, Natives::new(), true).unwrap();
    assert_eq!(missing_hooks(context.dialect("d").unwrap()), ["Fancy", "check", "odd"]);
    assert!(accepts(&context, r#""d.op"() : () -> i8"#));
}
