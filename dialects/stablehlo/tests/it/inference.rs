use terrace_interfaces::InferType;
use terrace_ir::{Attribute, OpState};

use crate::{EXPORTED, parse};

#[test]
fn inferred_types_are_those_written() {
    let (ir, module) = parse(EXPORTED);
    let mut inferred = Vec::new();
    for op in module.walk(&ir) {
        let Some(model) = op.interface::<dyn InferType>(&ir) else { continue };
        let mut state = OpState::like(&ir, op);
        state.result_types_mut().clear();
        assert_eq!(model.infer(&ir, &state), Ok(op.result_types(&ir)), "{}", op.name(&ir));
        inferred.extend(op.name(&ir).as_str().strip_prefix("stablehlo."));
    }
    assert_eq!(inferred, ["convolution", "dot_general", "gather", "compare", "constant"]);
}

#[test]
fn a_malformed_op_is_an_error() {
    let (ir, module) = parse(EXPORTED);
    let convolution = module.walk(&ir).find(|op| op.name(&ir) == "stablehlo.convolution").unwrap();
    let infer = |change: fn(&mut OpState)| {
        let mut state = OpState::like(&ir, convolution);
        change(&mut state);
        convolution.interface::<dyn InferType>(&ir).unwrap().infer(&ir, &state).unwrap_err()
    };
    assert_eq!(infer(|state| state.operands_mut().truncate(1)), "needs 2 operands, not 1");
    assert_eq!(
        infer(|state| state.set_attribute("batch_group_count", Attribute::i64(0))),
        "needs positive group counts"
    );
    assert_eq!(
        infer(|state| state.set_attribute("dimension_numbers", Attribute::unit())),
        "needs a #stablehlo.conv as 'dimension_numbers'"
    );
}
