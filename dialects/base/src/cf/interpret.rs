//! What `cf.assert` does when it runs. Branches run through their interface.

use terrace_interpreter::{FailureKind, Fault, Machine, Outcome, meaning};
use terrace_irdl::Natives;

use super::Assert;

pub(super) fn bind(natives: &mut Natives) {
    natives.add_models([meaning(assert)]);
}

fn assert(op: Assert, m: &mut Machine) -> Outcome {
    let failure = || Fault::new(FailureKind::Assertion, format!("failed: {}", op.msg(m.ir())));
    if m.condition(op.arg(m.ir()))? { Ok(()) } else { Err(failure()) }
}
