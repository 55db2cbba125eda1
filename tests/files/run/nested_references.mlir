// RUN: opt --prepare-entry

// A function that is named only inside another attribute is reached too.
func.func @main() attributes {toy.helpers = [{comparator = @kept}]} {
  return
}

func.func private @kept() {
  return
}

func.func private @erased() {
  return
}
