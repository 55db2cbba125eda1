use terrace_attributes::*;

use crate::prints;

/// Prints its one parameter between two pieces of text.
struct Between(&'static str, &'static str);

impl ParametricBehavior for Between {
    fn print(&self, parameters: &[Attribute], printer: &mut AttrPrinter) {
        printer.text(self.0);
        printer.attr_without_type(parameters[0]);
        printer.text(self.1);
    }

    fn verify(&self, parameters: &[Attribute]) -> Result<(), String> {
        if parameters.len() == 1 { Ok(()) } else { Err("expected one parameter".into()) }
    }
}

fn define(is_type: bool, behavior: Between) -> &'static ParametricDef {
    let def = ParametricDef::define(is_type, "geo".into(), "axis".into(), vec!["value".into()]);
    def.set_behavior(Box::new(behavior));
    def
}

fn counting(count: usize, owner: &BlobOwner) -> Attribute {
    let bytes: Vec<u8> = (0..count).map(|index| index as u8).collect();
    DenseElements::from_bytes(Type::tensor(&[count as i64], Type::i8()), bytes, owner).unwrap().into()
}

#[test]
fn dialect_items_choose_their_form() {
    let def = define(true, Between("<", ">"));
    let ty = Type::dialect(def, &[Attribute::i32(3)]);
    prints(ty, "!geo.axis<3>");
    prints(Attribute::dialect(define(false, Between(" ", "")), &[Attribute::i32(3)]), "#geo<axis 3>");
    assert_eq!(Type::dialect(def, &[]).verify().unwrap_err().to_string(), "expected one parameter");

    let mut printer = AttrPrinter::default();
    printer.ty_stripped(ty);
    printer.attr_stripped(Attribute::i64_array(&[1, 2]));
    assert_eq!(printer.into_string(), "<3>[1, 2]");
}

#[test]
fn hooks_supply_aliases_and_see_the_rest() {
    #[derive(Default)]
    struct Hooks(Vec<Child>);
    impl PrintHooks for Hooks {
        fn alias(&mut self, item: Child) -> Option<&str> {
            (item == Child::Type(Type::f32())).then_some("!real")
        }

        fn printed(&mut self, item: Child) {
            self.0.push(item);
        }
    }
    let (mut hooks, tuple) = (Hooks::default(), Type::tuple(&[Type::f32(), Type::i1()]));
    let mut printer = AttrPrinter::default().with_hooks(&mut hooks);
    printer.ty(tuple);
    printer.text(" ");
    printer.alias_definition(Child::Type(Type::f32()));
    assert_eq!(printer.into_string(), "tuple<!real, i1> f32");
    assert_eq!(hooks.0, [Child::Type(Type::i1()), Child::Type(tuple)]);
}

#[test]
fn large_constants_turn_to_hex_or_are_elided() {
    let owner = BlobOwner::new();
    assert!(counting(100, &owner).to_string().starts_with("dense<[0, 1, "));
    let digits: String = (0..=255).map(|byte| format!("{byte:02X}")).collect();
    prints(counting(256, &owner), &format!("dense<\"0x{digits}\"> : tensor<256xi8>"));

    let mut printer = AttrPrinter::new(AttrPrintOptions { elide_elements_above: Some(2), ..Default::default() });
    printer.attr(counting(3, &owner));
    assert_eq!(printer.into_string(), "dense_resource<__elided__> : tensor<3xi8>");
}

#[test]
fn hex_is_streamed_to_the_sink() {
    let (owner, mut sink) = (BlobOwner::new(), Vec::new());
    let weights = counting(1 << 19, &owner);
    let wrapped = Attribute::dialect(define(false, Between(" ", "")), &[weights]);
    let mut printer = AttrPrinter::default().with_sink(&mut sink);
    printer.attr(weights);
    assert!(printer.buffer_mut().capacity() < 1 << 19);
    printer.attr(wrapped);
    printer.flush().unwrap();
    assert!(sink == format!("{weights}{wrapped}").as_bytes());
}

#[test]
fn a_failing_sink_is_reported() {
    let mut full: &mut [u8] = &mut [];
    let mut printer = AttrPrinter::default().with_sink(&mut full);
    printer.ty(Type::f32());
    assert!(printer.flush().is_err());
}
