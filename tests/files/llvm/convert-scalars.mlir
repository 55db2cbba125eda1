// RUN: opt --convert-arith-to-llvm=index-bitwidth=32
// RUN: opt --convert-to-llvm="filter-dialects=math,index,ub"
// RUN: opt --convert-to-llvm
func.func @flags(%n: index, %x: vector<2x4xf32>, %small: f8E5M2) -> (index, vector<2x4xf32>, f8E5M2) {
  %twice = arith.addi %n, %n overflow<nsw> : index
  %least = index.mins %twice, %n
  %root = math.sqrt %x fastmath<afn, nnan> : vector<2x4xf32>
  %unknown = ub.poison : f8E5M2
  // LLVM cannot compute with this type, so the op stays.
  %stays = arith.addf %small, %unknown : f8E5M2
  return %least, %root, %stays : index, vector<2x4xf32>, f8E5M2
}
