// RUN: opt --split-input-file --assume-argument-attrs

func.func @too_wide(%x: i8) {
  %0 = assume.range %x from 0 to 255 : i8
  return
}

// -----

func.func @empty(%x: i8 {assume.range = [3, 2]}) {
  return
}

// -----

func.func @zero(%x: i8 {assume.divisible = 0}) {
  return
}
