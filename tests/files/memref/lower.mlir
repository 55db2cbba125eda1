// RUN: opt --memref-expand --expand-realloc
// RUN: opt --expand-realloc=emit-deallocs=false
func.func @reshape(%a: memref<*xf32>, %s: memref<3xi32>) -> memref<?x?x5xf32> {
  %r = memref.reshape %a(%s) : (memref<*xf32>, memref<3xi32>) -> memref<?x?x5xf32>
  return %r : memref<?x?x5xf32>
}

func.func @grow(%a: memref<?xf32>, %n: index) -> memref<?xf32> {
  %r = memref.realloc %a(%n) {alignment = 8} : memref<?xf32> to memref<?xf32>
  return %r : memref<?xf32>
}

func.func @shrink(%a: memref<8xf32>) -> memref<2xf32> {
  %r = memref.realloc %a : memref<8xf32> to memref<2xf32>
  return %r : memref<2xf32>
}
