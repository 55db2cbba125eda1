// RUN: opt --split-input-file

func.func @f(%from: memref<8xf32>, %to: memref<8xf32>) {
  kernel.nest [8] reducing [] ins(%from : memref<8xf32>) outs(%to : memref<8xf32>) {
    %e = kernel.read 0 at affine_map<(i) -> (i + 1)> : f32
    kernel.write %e at affine_map<(i) -> (i)> : f32
  }
  return
}

// -----

func.func @f(%from: memref<8xf32>, %to: memref<8xf32>) {
  kernel.nest [8] reducing [] ins(%from : memref<8xf32>) outs(%to : memref<8xf32>) {
    %e = kernel.read 1 at affine_map<(i) -> (i)> : f32
    kernel.write %e at affine_map<(i) -> (i)> : f32
  }
  return
}

// -----

func.func @f(%from: memref<8xf32>, %to: memref<8xf32>) {
  kernel.nest [8] reducing [] ins(%from : memref<8xf32>) outs(%to : memref<8xf32>) {
    %e = kernel.read 0 at affine_map<(i) -> (i mod 3)> : f32
    kernel.write %e at affine_map<(i) -> (i)> : f32
  }
  return
}

// -----

func.func @f(%from: memref<8xf32>, %to: memref<8xf32>) {
  kernel.nest [8] reducing [] ins(%from : memref<8xf32>) outs(%to : memref<8xf32>) {
    %e = kernel.read 0 at affine_map<(i) -> (i)> : f32
    kernel.write %e at affine_map<(i) -> (0)> : f32
  }
  return
}

// -----

func.func @f(%from: memref<8xf32>, %to: memref<8xf32>) {
  kernel.nest [0] reducing [] ins(%from : memref<8xf32>) outs(%to : memref<8xf32>) {
    %e = arith.constant 1.0 : f32
    kernel.write %e at affine_map<(i) -> (i)> : f32
  }
  return
}

// -----

func.func @f(%from: memref<8xf32>, %to: memref<8xf32>) {
  kernel.nest [] reducing [8] ins(%from : memref<8xf32>) outs(%to : memref<8xf32>) {
    %e = kernel.read 0 at affine_map<(i) -> (i)> : f32
    kernel.write %e at affine_map<(i) -> (0)> : f32
  }
  return
}

// -----

func.func @f(%from: memref<8xf32>, %to: memref<8xf32>) {
  kernel.nest [8] reducing [] ins(%from : memref<8xf32>) outs(%to : memref<8xf32>) {
    %k = arith.constant 1.0 : f32
    %e = math.tan %k : f32
    kernel.write %e at affine_map<(i) -> (i)> : f32
  }
  return
}

// -----

func.func @f(%from: memref<8xf32>, %to: memref<8xf32>) {
  kernel.nest [8] reducing [] ins(%from : memref<8xf32>) outs(%to : memref<8xf32>) {
    %k = kernel.counter affine_map<(i) -> (i)>
    %e = kernel.gather 0 at %k last 8 : f32
    kernel.write %e at affine_map<(i) -> (i)> : f32
  }
  return
}

// -----

func.func @f(%from: memref<8xf32>, %to: memref<8xf32>) {
  kernel.nest [] reducing [8] ins(%from : memref<8xf32>) outs(%to : memref<8xf32>) {
    %k = arith.constant 1.0 : f32
    %e = kernel.reduce "arith.subf" %k, %k : f32
    kernel.write %e at affine_map<(i) -> (0)> : f32
  }
  return
}
