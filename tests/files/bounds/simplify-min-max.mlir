// RUN: opt --pass-pipeline=builtin.module(func.func(affine-simplify-min-max))
// RUN: opt --print-analysis=bounds

func.func @tiles(%t: tensor<?xf32>) {
  affine.for %i = 0 to 100 {
    %whole = affine.min affine_map<(i) -> (8, 128 - i)>(%i)
    %partial = affine.min affine_map<(i) -> (8, 100 - i)>(%i)
    %greatest = affine.max affine_map<(i)[] -> (i, -1)>(%i)
    %one = affine.apply affine_map<(d) -> (d ceildiv 8)>(%partial)
    %maybe_empty = affine.min affine_map<(i) -> (8, 99 - i)>(%i)
    %zero_or_one = affine.apply affine_map<(d) -> (d ceildiv 8)>(%maybe_empty)
    %tile = tensor.extract_slice %t[%greatest] [%partial] [1] : tensor<?xf32> to tensor<?xf32>
    func.call @use(%whole, %one, %zero_or_one, %tile) : (index, index, index, tensor<?xf32>) -> ()
  }
  return
}

func.func private @use(index, index, index, tensor<?xf32>)
