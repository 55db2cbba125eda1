// RUN: opt -split-input-file -verify-diagnostics
// RUN: opt -split-input-file -verify-diagnostics=only-expected -output-split-marker="// next"
func.func @unannounced()

// -----

// expected-warning @below {{public visibility}}
func.func @of_another_kind()

// -----

// expected-error-re {{unbalanced {{(}}}}
