//! Functions, calls and inlining.

use std::ops::Range;

use terrace_ir::{
    Attribute, Diagnostic, Dictionary, FunctionType, Ir, List, Op, Region, Rewriter, Type, Value, Visibility, interface,
};

/// What a call calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    /// A symbol reference.
    Symbol(Attribute),
    /// A function value.
    Value(Value),
}

/// An op that calls.
pub trait Call: Send + Sync {
    /// What it calls.
    fn callee(&self, ir: &Ir, op: Op) -> Callee;

    /// The positions of the operands that are arguments.
    fn argument_range(&self, ir: &Ir, op: Op) -> Range<usize>;

    /// The op that it calls, if that is known.
    fn resolve(&self, ir: &Ir, op: Op) -> Option<Op> {
        let target = match self.callee(ir, op) {
            Callee::Symbol(reference) => op.resolve_symbol(ir, reference),
            Callee::Value(value) => value.defining_op(ir),
        };
        target.filter(|target| target.interface::<dyn Callable>(ir).is_some())
    }

    /// The arguments.
    fn arguments(&self, ir: &Ir, op: Op) -> List<Value> {
        self.argument_range(ir, op).map(|position| op.operand(ir, position)).collect()
    }
}
interface!(Call);

/// An op that can be called.
pub trait Callable: Send + Sync {
    /// The types that it takes and returns.
    fn signature(&self, ir: &Ir, op: Op) -> FunctionType;

    /// Its body, unless it is only a declaration.
    fn body(&self, ir: &Ir, op: Op) -> Option<Region> {
        op.regions(ir).first().copied().filter(|body| !body.is_empty(ir))
    }
}
interface!(Callable);

/// Arguments or results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// What goes in.
    Arguments,
    /// What comes out.
    Results,
}

impl Side {
    /// The attribute that holds one dictionary for each argument or result.
    pub fn attribute_name(self) -> &'static str {
        match self {
            Self::Arguments => "arg_attrs",
            Self::Results => "res_attrs",
        }
    }

    /// The types on this side of a signature.
    pub fn types(self, signature: FunctionType) -> &'static [Type] {
        match self {
            Self::Arguments => signature.inputs(),
            Self::Results => signature.results(),
        }
    }
}

/// A function or a call whose arguments and results can carry attributes.
pub trait ArgAndResultAttrs: Send + Sync {
    /// The attributes of the argument or result at `position`.
    fn attrs_at(&self, ir: &Ir, op: Op, side: Side, position: usize) -> Dictionary {
        let stored = || op.attribute(ir, side.attribute_name())?.as_array()?.get(position)?.as_dictionary();
        stored().unwrap_or_else(Dictionary::empty)
    }

    /// Sets the attributes of all arguments, or of all results.
    fn set_all_attrs(&self, rw: &mut Rewriter, op: Op, side: Side, attributes: &[Dictionary]) {
        let array = || Attribute::array(&attributes.iter().map(|&one| one.into()).collect::<List<_>>());
        rw.set_attribute(op, side.attribute_name(), attributes.iter().any(|one| !one.is_empty()).then(array));
    }
}
interface!(ArgAndResultAttrs);

/// A symbol with a signature, and one region that is its body or is empty.
pub trait Function: Callable + ArgAndResultAttrs {
    /// Records a new signature. The body, and the attributes of arguments and results, are the caller's to update.
    fn set_signature(&self, rw: &mut Rewriter, op: Op, signature: FunctionType) {
        rw.set_attribute(op, "function_type", Attribute::of_type(signature.into()));
    }
}
interface!(Function, extends = [Callable, ArgAndResultAttrs], verify = verify_function);

fn verify_function(model: &dyn Function, ir: &Ir, op: Op) -> Result<(), Diagnostic> {
    let signature = model.signature(ir, op);
    for side in [Side::Arguments, Side::Results] {
        verify_side_attributes(ir, op, side, side.types(signature).len())?;
    }
    let Some(entry) = model.body(ir, op).and_then(|body| body.entry_block(ir)) else {
        return match op.visibility(ir) {
            Visibility::Public => Err(op.error(ir, "symbol declaration cannot have public visibility")),
            _ => Ok(()),
        };
    };
    let terminators =
        entry.parent_region(ir).into_iter().flat_map(|body| body.blocks(ir)).filter_map(|block| block.last_op(ir));
    for exit in terminators.filter(|last| last.has_trait(ir, terrace_ir::Trait::ReturnLike)) {
        let (returned, declared) = (exit.operand_types(ir), signature.results());
        if returned[..] != *declared {
            return Err(exit.error(ir, format!("returns {returned:?}, but its function declares {declared:?}")));
        }
    }
    let (declared, found) = (signature.inputs(), entry.argument_types(ir));
    if declared.len() != found.len() {
        return Err(
            op.error(ir, format!("entry block must have {} arguments to match function signature", declared.len()))
        );
    }
    match declared.iter().zip(&found).enumerate().find(|(_, (declared, found))| declared != found) {
        Some((position, (declared, found))) => Err(op.error(
            ir,
            format!("entry block argument #{position} has type '{found}', but the signature says '{declared}'"),
        )),
        None => Ok(()),
    }
}

fn verify_side_attributes(ir: &Ir, op: Op, side: Side, count: usize) -> Result<(), Diagnostic> {
    let name = side.attribute_name();
    let Some(stored) = op.attribute(ir, name).and_then(Attribute::as_array) else { return Ok(()) };
    if stored.len() != count {
        return Err(op.error(ir, format!("expects '{name}' to have {count} elements, but it has {}", stored.len())));
    }
    for &(key, value) in stored.iter().filter_map(|one| one.as_dictionary()).flat_map(Dictionary::entries) {
        let Some((dialect, _)) = key.split_once('.') else {
            return Err(op.error(ir, format!("may only have dialect attributes in '{name}', but has '{key}'")));
        };
        if let Some(owner) = ir.context().dialect_interface::<dyn terrace_ir::VerifyDiscardable>(dialect.into()) {
            owner.verify_in_signature(ir, op, key, value)?;
        }
    }
    Ok(())
}

/// A dialect whose ops may be inlined. Ops of a dialect without a model stay where they are.
pub trait Inliner: Send + Sync {
    /// Whether `call`, of this dialect, may be replaced by the body of `callable`.
    fn can_inline_call(&self, _ir: &Ir, _call: Op, _callable: Op) -> bool {
        true
    }

    /// Whether the blocks of `body` may be put into `target`, a region of an op of this dialect.
    fn can_inline_into(&self, ir: &Ir, target: Region, body: Region) -> bool {
        let is_single_block = |op: Op| op.has_trait(ir, terrace_ir::Trait::SingleBlock);
        body.single_block(ir).is_some() || !target.parent_op(ir).is_some_and(is_single_block)
    }

    /// Whether `op`, of this dialect, may take the place of `call`, where the callable's arguments are the call's.
    fn can_inline_op(&self, _ir: &Ir, _op: Op, _call: Op) -> bool {
        true
    }

    /// Creates, at the insertion point, the branch that a return of this dialect becomes in a body of several blocks.
    fn create_branch(&self, _rw: &mut Rewriter, _target: terrace_ir::Block, _operands: &[Value]) -> Option<Op> {
        None
    }
}
interface!(Inliner);

/// The [`Inliner`] of a dialect whose ops mean the same anywhere.
pub struct InlineAnywhere;
impl Inliner for InlineAnywhere {}
