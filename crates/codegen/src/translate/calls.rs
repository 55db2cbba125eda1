//! Functions, and calls between them.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder};
use terrace_dialects_base::func;
use terrace_interfaces::Callable;
use terrace_ir::{Name, Op, Region, TypedOp};
use terrace_runtime::native::{Process, Service};

use super::values::{CONSTANT_MEMORY, one};
use super::{Parts, Rule, Translator};
use crate::program::Compiled;
use crate::repr::{Repr, WORD};

pub(super) static RULES: &[Rule] = &[
    Rule(func::Call::NAME, |t, op| t.call(t.resolve(func::Call::wrap(op).callee(t.ir))?, &t.operands(op))),
    Rule(func::CallIndirect::NAME, call_indirect),
    Rule(func::Constant::NAME, |t, op| one(t.function_address(t.resolve(func::Constant::wrap(op).value(t.ir))?)?)),
];

impl Translator<'_, '_> {
    /// Emits a function that calls `function` on the values in a buffer, and puts the results there.
    pub fn entry_point(&mut self, function: Op) -> Compiled {
        let (ty, buffer) = (self.program.function_type(function)?, self.parameters[0]);
        let (mut arguments, mut offset) = (Parts::new(), 0);
        for repr in ty.inputs().iter().copied().map(Repr::known) {
            let parts = self.load_parts(&repr.parts(), buffer, offset);
            arguments.extend(self.make_valid(repr, parts));
            offset += repr.size() as i32;
        }
        let results = self.call(function, &arguments)?;
        self.store_parts(&results, buffer);
        self.return_with(false, &[]);
        Ok(())
    }

    /// Emits `function`. That of a declaration, whose address was taken, calls the external function.
    pub fn function_body(&mut self, function: Op) -> Compiled {
        let (ty, arguments) = (self.program.function_type(function)?, self.parameters.clone());
        let results = match self.body(function) {
            Some(body) => self.allocation_scope(body, &arguments, ty.results())?,
            None => self.call_external(function, &arguments)?,
        };
        self.return_with(false, &results);
        Ok(())
    }

    pub(super) fn resolve(&self, name: Name) -> Compiled<Op> {
        self.op.resolve_name(self.ir, name).ok_or_else(|| self.unsupported(format!("@{name} cannot be found")))
    }

    fn body(&self, function: Op) -> Option<Region> {
        function.interface::<dyn Callable>(self.ir)?.body(self.ir, function)
    }

    fn function_address(&mut self, function: Op) -> Compiled<clif::Value> {
        let number = self.program.function(function)?;
        Ok(self.load_address(number))
    }

    fn call(&mut self, function: Op, arguments: &[clif::Value]) -> Compiled<Parts> {
        if self.body(function).is_none() {
            return self.call_external(function, arguments);
        }
        let (callee, arguments) = (self.function_address(function)?, self.prepare_call(arguments));
        let signature = self.program.signature(self.program.function_type(function)?);
        let returned = self.call_pointer(callee, signature, &arguments);
        Ok(self.finish_call(returned))
    }

    /// Checks that there is stack for a call, and gives all its arguments.
    fn prepare_call(&mut self, arguments: &[clif::Value]) -> Vec<clif::Value> {
        let position = self.b.ins().get_stack_pointer(WORD);
        let limit = self.b.ins().load(WORD, CONSTANT_MEMORY, self.process, Process::STACK_LIMIT);
        let overflows = self.b.ins().icmp(IntCC::UnsignedLessThan, position, limit);
        self.fail_if(overflows, Service::Fail("overflows the stack".into()), &[]);
        [&[self.process], arguments].concat()
    }

    fn finish_call(&mut self, mut returned: Parts) -> Parts {
        self.unwind_if(returned.remove(0));
        returned
    }
}

fn call_indirect(t: &mut Translator, op: Op) -> Compiled<Parts> {
    let (operands, ty) = (t.operands(op), op.operand(t.ir, 0).ty(t.ir));
    let is_null = t.not(operands[0]);
    t.fail_if(is_null, Service::Fail(format!("uses a value of type '{ty}' that is poison")), &[]);
    let signature = t.program.signature(ty.as_function().expect("a callee is a function"));
    let arguments = t.prepare_call(&operands[1..]);
    let returned = t.call_pointer(operands[0], signature, &arguments);
    Ok(t.finish_call(returned))
}
