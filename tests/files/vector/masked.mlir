// RUN: opt --cse --canonicalize
func.func @masked_ops_stay_as_they_are(%a: vector<4xf32>, %m: vector<4xi1>, %t: tensor<8xf32>, %i: index) -> (f32, f32, tensor<?xf32>) {
  %0 = vector.reduction <add>, %a : vector<4xf32> into f32
  %1 = vector.mask %m { vector.reduction <add>, %a : vector<4xf32> into f32 } : vector<4xi1> -> f32
  %c = tensor.cast %t : tensor<8xf32> to tensor<?xf32>
  %2 = vector.mask %m { vector.transfer_write %a, %c[%i] : vector<4xf32>, tensor<?xf32> } : vector<4xi1> -> tensor<?xf32>
  return %0, %1, %2 : f32, f32, tensor<?xf32>
}
