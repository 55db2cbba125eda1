//! Calls of the runtime, and leaving a function when something has failed.

use cranelift_codegen::ir::{self as clif, InstBuilder, Signature, types};
use terrace_runtime::native::{Address, Process, Service};

use super::values::CONSTANT_MEMORY;
use super::{Parts, Translator};
use crate::executable::Site;
use crate::repr::WORD;

/// The blocks that all checks of a function share, once one needs them.
#[derive(Default)]
pub(super) struct FailureBlocks {
    /// Takes the number of a service that fails, and its two words.
    report: Option<clif::Block>,
    /// Returns failure.
    unwind: Option<clif::Block>,
}

impl Translator<'_, '_> {
    /// The address that has this number in the image's table.
    pub(super) fn load_address(&mut self, number: usize) -> clif::Value {
        let table = self.b.ins().load(WORD, CONSTANT_MEMORY, self.process, Process::ADDRESSES);
        self.b.ins().load(WORD, CONSTANT_MEMORY, table, 8 * number as i32)
    }

    pub(super) fn call_address(&mut self, address: Address, signature: Signature, arguments: &[clif::Value]) -> Parts {
        let number = self.program.address(address);
        let callee = self.load_address(number);
        self.call_pointer(callee, signature, arguments)
    }

    pub(super) fn call_pointer(
        &mut self,
        callee: clif::Value,
        signature: Signature,
        arguments: &[clif::Value],
    ) -> Parts {
        let signature = self.b.import_signature(signature);
        let call = self.b.ins().call_indirect(signature, callee, arguments);
        self.b.inst_results(call).into()
    }

    /// Asks for `service` with `inputs` in its words, and reads values of the types `outputs` from them afterwards.
    pub(super) fn request(&mut self, service: Service, inputs: &[clif::Value], outputs: &[clif::Type]) -> Parts {
        let number = self.register(service);
        let (failed, buffer) = self.call_service(number, inputs, outputs.iter().map(|ty| ty.bytes()).sum());
        self.unwind_if(failed);
        self.load_parts(outputs, buffer, 0)
    }

    /// Asks for a service that gives one word.
    pub(super) fn request_word(&mut self, service: Service, inputs: &[clif::Value]) -> clif::Value {
        self.request(service, inputs, &[WORD])[0]
    }

    fn register(&mut self, service: Service) -> clif::Value {
        self.program.image.services.push(service);
        self.program.surroundings.sites.push(Site::of(self.ir, self.op));
        self.word(self.program.image.services.len() as i64 - 1)
    }

    fn call_service(
        &mut self,
        number: clif::Value,
        inputs: &[clif::Value],
        output_size: u32,
    ) -> (clif::Value, clif::Value) {
        let input_size: u32 = inputs.iter().map(|&input| self.type_of(input).bytes()).sum();
        let words = input_size.max(output_size).div_ceil(8).max(1);
        let (buffer, count) = (self.stack_buffer(8 * words as usize), self.word(words.into()));
        self.store_parts(inputs, buffer);
        let signature = self.program.c_signature(&[WORD; 4], &[types::I8]);
        (self.call_address(Address::Serve, signature, &[self.process, number, buffer, count])[0], buffer)
    }

    /// Leaves the function if `failed`, whose cause has been recorded.
    pub(super) fn unwind_if(&mut self, failed: clif::Value) {
        let (unwind, next) = (*self.failure.unwind.get_or_insert_with(|| self.b.create_block()), self.b.create_block());
        self.b.ins().brif(failed, unwind, &[], next, &[]);
        self.enter(next);
    }

    /// If `condition` holds, fails with a service that takes at most two words.
    pub(super) fn fail_if(&mut self, condition: clif::Value, failure: Service, words: &[clif::Value]) {
        // The arguments are passed from a cold block: on the branch's own edge, they would be set up in the hot path.
        let (failing, next) = (self.b.create_block(), self.b.create_block());
        self.b.ins().brif(condition, failing, &[], next, &[]);
        self.b.set_cold_block(failing);
        self.enter(failing);
        let (number, report) =
            (self.register(failure), self.failure.report.unwrap_or_else(|| self.block_with(&[WORD; 3])));
        self.failure.report = Some(report);
        self.jump(report, &[number, *words.first().unwrap_or(&number), *words.get(1).unwrap_or(&number)]);
        self.enter(next);
    }

    pub(super) fn emit_failure_blocks(&mut self) {
        for block in [self.failure.report, self.failure.unwind].into_iter().flatten() {
            self.b.set_cold_block(block);
            if let [number, ref words @ ..] = self.enter(block)[..] {
                self.call_service(number, words, 0);
            }
            let results = self.b.func.signature.returns[1..].to_vec();
            let zeros: Parts = results.iter().map(|result| self.int(result.value_type, 0)).collect();
            self.return_with(true, &zeros);
        }
    }
}
