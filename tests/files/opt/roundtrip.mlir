// RUN: opt --verify-roundtrip
func.func @terminator_left_out(%c: i1) {
  scf.if %c {
    scf.yield
  }
  return
}
