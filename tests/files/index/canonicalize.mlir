// RUN: opt --canonicalize
func.func @same_at_both_widths() -> (index, index, i1) {
  %large = index.constant 4294967298
  %two = index.constant 2
  %sum = index.add %large, %two
  %quotient = index.ceildivs %two, %two
  %equal = index.cmp eq(%two, %quotient)
  return %sum, %quotient, %equal : index, index, i1
}

func.func @depends_on_the_width() -> (index, index, i1, i64, index) {
  %large = index.constant 4294967298
  %two = index.constant 2
  %forty = index.constant 40
  %quotient = index.divu %large, %two
  %shifted = index.shl %two, %forty
  %equal = index.cmp eq(%large, %two)
  %all = index.castu %large : index to i64
  %bits = index.sizeof
  return %quotient, %shifted, %equal, %all, %bits : index, index, i1, i64, index
}

// A difference may wrap, so its sign says nothing of the order.
func.func @differences(%a: index, %b: index) -> (i1, i1) {
  %zero = index.constant 0
  %difference = index.sub %a, %b
  %equal = index.cmp eq(%difference, %zero)
  %less = index.cmp slt(%difference, %zero)
  return %equal, %less : i1, i1
}
