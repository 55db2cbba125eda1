use terrace_ir::Context;

use crate::{last_line, load, with_values};

/// The verifier's answer to `d.op` with these operand types, properties and result type.
fn answer(context: &Context, operands: &str, properties: &str, result: &str) -> String {
    let names: Vec<String> = (0..operands.split(", ").count()).map(|position| format!("%0#{position}")).collect();
    let op = format!(r#"%1 = "d.op"({}) {{{properties}}} : ({operands}) -> {result}"#, names.join(", "));
    last_line(context, &with_values(operands, &op), true)
        .map_or_else(|error| error.replace("'d.op' op ", ""), |_| "valid".into())
}

#[test]
fn a_variable_means_equal_and_an_alias_does_not() {
    let context = load(
        "irdl.Alias Real = AnyOf<f32, f64>
        irdl.Operation op { irdl.ConstraintVar (T: Real) irdl.Operands (a: Real, b: T) irdl.Results (r: builtin.complex<T>) }",
    );
    assert_eq!(answer(&context, "f32, f64", "", "complex<f64>"), "valid");
    assert_eq!(answer(&context, "f32, i8", "", "complex<f64>"), "operand 'b' must be Real, but got 'i8'");
    assert_eq!(
        answer(&context, "f32, f64", "", "complex<f32>"),
        "result 'r' must be builtin.complex<T>, here 'complex<f64>', but got 'complex<f32>'"
    );
}

#[test]
fn a_failed_choice_binds_nothing() {
    let context = load(
        "irdl.Operation op { irdl.ConstraintVar (T: Any) irdl.Operands (a: AnyOf<And<T, FloatType>, Any>) irdl.Results (r: T) }",
    );
    assert_eq!(answer(&context, "i8", "", "i16"), "valid");
    assert_eq!(answer(&context, "f32", "", "i16"), "result 'r' must be T, here 'f32', but got 'i16'");
}

#[test]
fn an_edge_pad_needs_no_code() {
    let context = load(
        "irdl.Operation op {
          irdl.Operands (input: AnyRankedTensor, value: Any)
          irdl.Results (output: AnyRankedTensor)
          irdl.Traits (AllRanksMatch<input, output>, AllElementTypesMatch<input, value, output>)
          irdl.Require (rank(input) >= 2, shape(input)[:-2] == shape(output)[:-2])
        }",
    );
    assert_eq!(answer(&context, "tensor<?x3x4x4xf32>, f32", "", "tensor<2x3x6x6xf32>"), "valid");
    assert_eq!(
        answer(&context, "tensor<4xf32>, f32", "", "tensor<6xf32>"),
        "requires rank(input) >= 2, but got 1 and 2"
    );
    assert_eq!(
        answer(&context, "tensor<3x4x4xf32>, f32", "", "tensor<2x6x6xf32>"),
        "requires shape(input)[0:-2] == shape(output)[0:-2], but got [3] and [2]"
    );
    assert_eq!(
        answer(&context, "tensor<4x4xf32>, f64", "", "tensor<6x6xf32>"),
        "requires the same element type for 'input' and 'value', but got 'f32' and 'f64'"
    );
}

#[test]
fn a_reshape_needs_no_code() {
    let context = load(
        "irdl.Operation op {
          irdl.Operands (input: AnyRankedTensor)
          irdl.Results (output: AnyRankedTensor)
          irdl.Attributes (new_shape: DenseI64ArrayAttr)
          irdl.Traits (AllElementCountsMatch<input, output>)
          irdl.Require (new_shape == shape(output))
        }",
    );
    let reshape = |output| answer(&context, "tensor<6xf32>", "new_shape = array<i64: 2, 3>", output);
    assert_eq!(reshape("tensor<2x3xf32>"), "valid");
    assert_eq!(reshape("tensor<3x2xf32>"), "requires new_shape == shape(output), but got array<i64: 2, 3> and [3, 2]");
    assert_eq!(reshape("tensor<2x4xf32>"), "requires the same element count for 'input' and 'output', but got 6 and 8");
}

#[test]
fn a_convolution_needs_no_code() {
    let context = load(
        "irdl.Alias Extent<size, window, before, after, step, gap> = (size + before + after - gap * (window - 1) - 1) / step + 1
        irdl.Alias Pair = And<DenseI64ArrayAttr, Count<2>, AtLeast<1>>
        irdl.Operation op {
          irdl.Operands (input: Rank<4>, kernel: Rank<4>)
          irdl.Results (output: Rank<4>)
          irdl.Attributes (pad: And<DenseI64ArrayAttr, Count<4>>, stride: Pair, dilation: Default<Pair, [1, 1]>)
          irdl.Require (
            dim(output, 1) == Extent<dim(input, 1), dim(kernel, 1), pad[0], pad[1], stride[0], dilation[0]>,
            dim(output, 2) == Extent<dim(input, 2), dim(kernel, 2), pad[2], pad[3], stride[1], dilation[1]>)
        }",
    );
    let properties = "pad = array<i64: 1, 1, 0, 0>, stride = array<i64: 2, 1>";
    let convolve = |output| answer(&context, "tensor<1x8x?x3xf32>, tensor<4x3x3x3xf32>", properties, output);
    assert_eq!(convolve("tensor<1x4x99x4xf32>"), "valid");
    assert!(convolve("tensor<1x5x99x4xf32>").ends_with("stride[0], dilation[0]>, but got 5 and 4"));
}

#[test]
fn a_missing_hook_accepts_under_any_number_of_negations() {
    for constraint in ["Not<custom<wet>()>", "Not<Not<custom<wet>()>>", "Not<AnyOf<f32, And<i8, custom<wet>()>>>"] {
        let context = crate::load(&format!("irdl.OptionalHooks irdl.Operation a {{ irdl.Results (r: {constraint}) }}"));
        assert!(crate::last_line(&context, "%0 = \"d.a\"() : () -> i8", true).is_ok(), "{constraint}");
    }
}

#[test]
fn a_type_that_is_not_written_is_the_one_it_is_built_as() {
    let context = crate::load(
        r#"irdl.Operation a {
          irdl.Results (r: And<ElementCount<4>, Not<Shape<4, 1>>, BuiltAs<parse("vector<4xi8>")>>) irdl.Format "attr-dict"
        }"#,
    );
    let generic = |ty| format!("%0 = \"d.a\"() : () -> vector<{ty}>");
    assert_eq!(crate::last_line(&context, "%0 = d.a", true), Ok(generic("4xi8")));
    assert!(crate::last_line(&context, &generic("2x2xi8"), true).is_ok());
    assert!(crate::last_line(&context, &generic("4x1xi8"), true).is_err());
    assert!(crate::last_line(&context, &generic("3xi8"), true).is_err());
}
