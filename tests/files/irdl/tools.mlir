// RUN: dialect check geo.irdl --deny-warnings --irdl-file %s
// RUN: dialect lower geo.irdl --optimize --irdl-file %s
// RUN: dialect lower geo.irdl --upstream --irdl-file %s
// RUN: dialect doc geo.irdl --irdl-file %s
// RUN: dialect stats geo.irdl pairs --irdl-file %s
// RUN: dialect stats pairs --json --irdl-file %s
// RUN: dialect stats pairs --html --irdl-file %s
// RUN: dialect doc arth --irdl-file %s
irdl.dialect @pairs {
  irdl.operation @same {
    %0 = irdl.any
    irdl.operands(a: %0, b: %0)
  }
}
