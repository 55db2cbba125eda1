use terrace_ir::{Context, Model, Name, OpDef, OpSchema, Type, interface};

trait Named: Send + Sync {
    fn label(&self) -> &'static str;
}
interface!(Named);

trait Costed: Named {}
interface!(Costed, extends = [Named]);

struct Label(&'static str);
impl Costed for Label {}
impl Named for Label {
    fn label(&self) -> &'static str {
        self.0
    }
}

fn label(context: &Context, def: &OpDef) -> Option<&'static str> {
    context.op_interface::<dyn Named>(def).map(Named::label)
}

#[test]
fn a_swapped_or_removed_model_is_local_to_its_context() {
    let mut schema = OpSchema::default();
    schema.models.attach(&Model::new::<dyn Costed>(&Label("defined")));
    let def = OpDef::define(Name::new("t.op"), schema);
    let (plain, mut swapped, mut removed) = (Context::new(), Context::new(), Context::new());
    swapped.attach::<dyn Named>("t.op", &Label("swapped"));
    removed.detach("t.op", "Named");
    assert_eq!(
        [&plain, &swapped, &removed].map(|context| label(context, def)),
        [Some("defined"), Some("swapped"), None]
    );
    assert_eq!(plain.implemented_interfaces(def), ["Costed", "Named"]);
}

#[test]
#[should_panic(expected = "'t.promising' promises the interface Named, but no model of it was attached")]
fn a_broken_promise_is_an_error() {
    let mut context = Context::new();
    context.promise("t.promising", "Named");
    label(&context, OpDef::unregistered(Name::new("t.promising")));
}

#[test]
fn builtin_types_take_external_models() {
    let mut context = Context::new();
    context.attach::<dyn Named>("!builtin.integer", &Label("integer"));
    let label = |ty| context.type_interface::<dyn Named>(ty).map(Named::label);
    assert_eq!((label(Type::i8()), label(Type::f32())), (Some("integer"), None));
}
