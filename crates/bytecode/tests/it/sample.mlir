"toy.function"() <{sym_name = "f"}> ({
^entry(%a: i32 loc("a"), %b: si7 loc(unknown)):
  "x.jump"(%late#1)[^second, ^first] : (ui64) -> () loc("f":1:2 to 3:4)
^first:
  %late:2 = "toy.gather"(%a, %a, %b) <{axis = 1, operandSegmentSizes = array<i32: 2, 0, 1>}> {note} : (i32, i32, si7) -> (index, ui64)
  "x.nest"() ({
    "x.use"(%late#0, %a, %later) : (index, i32, none) -> () loc(callsite("in"("f":1:2 to :9) at fused<1>["a", "b"]))
  }, {}) : () -> () loc(fused["f":300:70000, "g":1:1])
^second:
  %later = "toy.flags"() <{bits = -2 : i32, exact}> : () -> none
}) : () -> ()
"x.types"() {
  floats = [bf16, f16, f32, f64, f80, f128, f8E5M2, complex<f32>],
  memrefs = [memref<2x?xf32>, memref<2xf32, strided<[2]>, 3>, memref<*xf32>, memref<*xf32, "far">],
  others = [tuple<i1, () -> ()>, (i1) -> (i8, i8), !x.opaque<1>, !toy.ring<7>, !toy.plain],
  tensors = [tensor<f32>, tensor<2xf32, "coded">, tensor<*xi1>, vector<2xi1>, vector<2x[4]xi1>]
} : () -> ()
"x.attributes"() {
  arrays = [array<i1: true>, array<i64: -1, 2>, array<f32: 1.5>, array<i8>],
  dense = [dense<[true, false, true]> : tensor<3xi1>, dense<true> : tensor<9xi1>, dense<[1.0, 2.0]> : vector<2xf16>,
           dense<> : tensor<0xi8>, dense<["a", "b"]> : tensor<2x!x.s>, dense<"a"> : tensor<2x!x.s>,
           sparse<[[1]], [7]> : tensor<4xi8>],
  numbers = [true, -3 : i8, -3 : i9, -9223372036854775808, 300 : index, -1 : i65, 0 : i200, 1.5 : f80, 2.0 : f8E5M2],
  others = [distinct[0]<1>, distinct[1]<1>, distinct[0]<1>, @a, @a::@b::@c, {}, loc("l"), affine_map<(d0) -> (d0 + 1)>],
  resources = [dense_resource<held> : tensor<2xi8>, dense_resource<absent> : tensor<2xi8>,
               #toy.wrap<dense_resource<inner> : tensor<1xi8>>, #x.opaque : i8],
  strings = ["", "a\00b", "\FF", "typed" : i8]
} : () -> ()
{-#
  dialect_resources: {builtin: {held: "0x100000000102", inner: "0x0100000003"}, x: {flag: false}},
  external_resources: {tool: {blob: "0x0400000001020304", flag: true, text: "words"}}
#-}
