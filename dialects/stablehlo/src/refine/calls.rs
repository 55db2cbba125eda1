//! The copies of functions, one for each way in which they are called.

use std::collections::{HashMap, HashSet};

use terrace_dialects_base::func;
use terrace_ir::{Attribute, Diagnostic, FunctionType, Ir, List, Mapping, Name, Op, Rewriter, SYMBOL_VISIBILITY, Type};

use super::{body, fold};
use crate::stablehlo;

/// Each call in a chain takes some of the stack.
const DEEPEST_CALL: usize = 256;
/// Calls with ever other sizes could otherwise make exponentially many copies.
const MOST_COPIES: usize = 1 << 16;

/// A callee, the types of its arguments, and those that are small constants.
type Use = (Op, List<Type>, List<Option<Attribute>>);

pub(super) struct Functions {
    /// Those that hold something symbolic, or call one that does.
    symbolic: HashSet<Op>,
    callers: HashMap<Op, Vec<Op>>,
    copies: HashMap<Use, Op>,
    /// The functions whose copies are being refined.
    active: Vec<Op>,
    /// The last number that was put after each name.
    suffixes: HashMap<Name, usize>,
}

/// The type of `function`, if it is one with a body.
pub(super) fn signature(ir: &Ir, function: Op) -> Option<FunctionType> {
    let has_body = function.is::<func::Func>(ir) && !function.region(ir, 0).is_empty(ir);
    function.attribute(ir, "function_type").filter(|_| has_body)?.as_type()?.as_function()
}

/// The property by which `op` names the function that it calls.
pub(super) fn callee_property(ir: &Ir, op: Op) -> Option<&'static str> {
    let composite = || op.is::<stablehlo::Composite>(ir).then_some("decomposition");
    op.is::<func::Call>(ir).then_some("callee").or_else(composite)
}

/// The function that `op` calls, if that has a body.
pub(super) fn callee(ir: &Ir, op: Op) -> Option<Op> {
    let function = op.resolve_symbol(ir, op.attribute(ir, callee_property(ir, op)?)?)?;
    signature(ir, function).map(|_| function)
}

fn redirect(rw: &mut Rewriter, call: Op, function: Op) {
    if let Some((property, name)) = callee_property(rw, call).zip(function.symbol_name(rw)) {
        rw.set_attribute(call, property, Attribute::symbol_ref(name));
    }
}

/// Uses the constants that `callee` returns in place of the results of `call`, which goes if it does nothing else.
fn forward_constants(rw: &mut Rewriter, call: Op, callee: Op) {
    let Some(end) = body::only_return(rw, callee) else { return };
    rw.focus(call);
    for (result, returned) in call.results(rw).into_iter().zip(end.operands(rw)) {
        if let Some(value) = fold::small_constant(rw, returned) {
            let constant = stablehlo::Constant::create(rw, value.into()).output(rw);
            rw.replace_all_uses(result, constant);
        }
    }
    if call.is_unused(rw) && callee.region(rw, 0).ops(rw).all(|op| op == end || op.is::<stablehlo::Constant>(rw)) {
        rw.erase(call);
    }
}

impl Functions {
    /// Surveys the siblings of `entry`.
    pub(super) fn around(ir: &Ir, entry: Op) -> Self {
        let (mut callers, mut pending) = (HashMap::<Op, Vec<Op>>::new(), Vec::new());
        for function in entry.parent_block(ir).into_iter().flat_map(|block| block.ops(ir)) {
            let calls = function.walk(ir).filter_map(|op| Some((callee(ir, op)?, op)));
            calls.for_each(|(callee, call)| callers.entry(callee).or_default().push(call));
            if function.walk(ir).any(|op| body::is_symbolic(ir, op)) {
                pending.push(function);
            }
        }
        let mut symbolic = HashSet::new();
        while let Some(function) = pending.pop() {
            if symbolic.insert(function) {
                let calls = callers.get(&function).into_iter().flatten();
                pending.extend(calls.filter_map(|call| call.enclosing::<func::Func>(ir)).map(Op::from));
            }
        }
        Self { symbolic, callers, copies: HashMap::new(), active: Vec::new(), suffixes: HashMap::new() }
    }

    /// Gives the callers of `entry` a copy to call, since its own type is about to change.
    pub(super) fn detach_callers(&mut self, rw: &mut Rewriter, entry: Op) {
        let Some(calls) = self.callers.remove(&entry).filter(|_| self.symbolic.contains(&entry)) else { return };
        let copy = self.copy(rw, entry);
        self.symbolic.insert(copy);
        let recursive = copy.walk(rw).filter(|&op| callee(rw, op) == Some(entry));
        calls.into_iter().chain(recursive).collect::<Vec<_>>().into_iter().for_each(|call| redirect(rw, call, copy));
    }

    /// Makes `call` call a copy of `callee` that is specialised to its operands, if that can tell more of any size.
    pub(super) fn specialize(&mut self, rw: &mut Rewriter, call: Op, callee: Op) -> Result<(), Diagnostic> {
        let constants = call.iter_operands(rw).map(|operand| fold::small_constant(rw, operand).map(Attribute::from));
        let key = (callee, call.operand_types(rw), constants.collect::<List<_>>());
        let computes_sizes = !key.2.contains(&None) && call.result_types(rw).into_iter().all(fold::is_small);
        if !self.symbolic.contains(&callee) && (!computes_sizes || self.check_limits(callee).is_err()) {
            return Ok(());
        }
        let copy = match self.copies.get(&key) {
            Some(&copy) => copy,
            None => {
                self.check_limits(callee)
                    .map_err(|reason| call.error(rw, format!("cannot be specialised: {reason}")))?;
                let copy = self.copy(rw, callee);
                self.active.push(callee);
                body::refine_function(rw, self, copy, &key.1, &key.2)?;
                self.active.pop();
                self.copies.insert(key, copy);
                copy
            }
        };
        redirect(rw, call, copy);
        body::refine_results(rw, call, signature(rw, copy).expect("it is a copy of a function").results())?;
        forward_constants(rw, call, copy);
        Ok(())
    }

    fn check_limits(&self, callee: Op) -> Result<(), String> {
        if self.active.contains(&callee) {
            Err("it is a recursive call with symbolic sizes".into())
        } else if self.active.len() >= DEEPEST_CALL {
            Err(format!("calls are nested more than {DEEPEST_CALL} deep"))
        } else if self.copies.len() >= MOST_COPIES {
            Err(format!("that takes more than {MOST_COPIES} copies of functions"))
        } else {
            Ok(())
        }
    }

    /// A private copy of `function`, under a new name.
    fn copy(&mut self, rw: &mut Rewriter, function: Op) -> Op {
        let stem = function.symbol_name(rw).expect("a function has a name");
        let suffix = self.suffixes.entry(stem).or_default();
        let name = loop {
            *suffix += 1;
            let name = Name::new(&format!("{stem}_{suffix}"));
            if function.resolve_name(rw, name).is_none() {
                break name;
            }
        };
        let copy = rw.at(None, |rw| rw.clone_op(function, &mut Mapping::new()));
        rw.set_attribute(copy, "sym_name", Attribute::string(&name));
        rw.set_attribute(copy, SYMBOL_VISIBILITY, Attribute::string("private"));
        rw.move_op(copy, terrace_ir::InsertionPoint::Before(function));
        copy
    }
}
