// RUN: opt --irdl-file=geo.irdl --split-input-file --cse
// RUN: opt --irdl-file=geo.irdl --split-input-file --cse --no-irdl-optimize
func.func @f(%p: !geo.point<f32>, %q: !geo.point<f32>, %r: !geo.point<f64>) -> f64 {
  %m = geo.midpoint %p, %q : f32
  %n = geo.midpoint %q, %p : f32
  %dead = geo.midpoint %r, %r : f64
  %0 = "geo.hull"(%m, %n, %r) <{origin = #geo.at<0.0 : f32, 1.0 : f32>}> : (!geo.point<f32>, !geo.point<f32>, !geo.point<f64>) -> f64
  return %0 : f64
}
// -----
func.func private @not_real(!geo.point<i8>)
// -----
module attributes {geo.mixed = #geo.at<0.0 : f32, 1.0 : f64>} {}
// -----
func.func @too_fine(%r: !geo.point<f64>) {
  %0 = "geo.hull"(%r, %r) : (!geo.point<f64>, !geo.point<f64>) -> f64
  return
}
