// RUN: opt -split-input-file
func.func private @first()

// -----

// A part that fails leaves its place empty, and lines count from the top of the file.
func.func @second() -> i32 {
  return %missing : i32
}

// -----

func.func private @third()
