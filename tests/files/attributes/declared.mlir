// RUN: opt --irdl-file=tt.irdl --cse --split-input-file
func.func @merge(%a: i32) -> (i32, i32) {
  %0 = arith.muli %a, %a {tt.divisibility = 12} : i32
  %1 = arith.muli %a, %a {tt.divisibility = 18} : i32
  %dead = arith.subi %0, %a {tt.pinned} : i32
  return %0, %1 : i32, i32
}

// -----

func.func private @wrong_value(i32 {tt.divisibility = "four"})

// -----

func.func private @misspelt() attributes {tt.pined}
