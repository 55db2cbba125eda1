// RUN: opt --irdl-file=endless.irdl
// No instance of this type is finite.

func.func private @f(!endless.pair<i32, i32>)
