// RUN: opt --canonicalize=test-convergence --allow-unregistered-dialect
// RUN: opt --canonicalize="top-down=false region-simplify=aggressive" --allow-unregistered-dialect
func.func @constants(%c: i1) {
  "test.first"() : () -> ()
  %one = arith.constant 1 : i32
  scf.if %c {
    %again = arith.constant 1 : i32
    %two = arith.addi %one, %again : i32
    "test.use"(%one, %two) : (i32, i32) -> ()
  }
  return
}

func.func @dead_cycle(%a: i32) {
  cf.br ^loop(%a : i32)
^loop(%unused: i32):
  %next = arith.addi %unused, %a : i32
  %again = "test.condition"() : () -> i1
  cf.cond_br %again, ^loop(%next : i32), ^exit
^never:
  %own = arith.addi %own, %own : i32
  cf.br ^loop(%own : i32)
^exit:
  return
}

func.func @similar_blocks(%c: i1, %a: i32, %b: i32) {
  cf.cond_br %c, ^left, ^right
^left:
  "test.use"(%a, %a) : (i32, i32) -> ()
  return
^right:
  "test.use"(%b, %b) : (i32, i32) -> ()
  return
}
