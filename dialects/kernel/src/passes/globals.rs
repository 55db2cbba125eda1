//! The globals that passes add to a module.

use terrace_dialects_core::memref;
use terrace_ir::{Attribute, InsertionPoint, Ir, Name, Op, Rewriter, Type};

/// A name that starts with `stem` and that `module` does not have. `next` is the first number to try.
pub fn unused_name(ir: &Ir, module: Op, stem: &str, next: &mut usize) -> Name {
    let mut names = (*next..).map(|number| (number, Name::from(format!("{stem}_{number}").as_str())));
    let (number, name) =
        names.find(|&(_, name)| module.find_symbol(ir, name).is_none()).expect("numbers do not run out");
    *next = number + 1;
    name
}

/// Creates a private global without contents before `function`.
pub fn create_global(rw: &mut Rewriter, function: Op, name: Name, ty: Type) {
    let global = rw.at(InsertionPoint::Before(function), |rw| memref::Global::create(rw, name.as_str(), ty));
    rw.set_attribute(global, "sym_visibility", Attribute::string("private"));
    rw.set_attribute(global, "initial_value", Attribute::unit());
    rw.set_attribute(global, "alignment", Attribute::i64(64));
}
