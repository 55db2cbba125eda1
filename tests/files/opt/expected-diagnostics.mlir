// RUN: opt -split-input-file -verify-diagnostics
func.func @same_line() // expected-error {{public visibility}}

// -----

// expected-error @+2 {{public visibility}}

func.func @offset()

// -----

func.func private @twice()
// expected-note @above {{}}
// expected-error-re @below {{redefinition of {{.*}} '{{[a-z]{5}}}'}}
func.func private @twice()

// -----

func.func private @fine()
