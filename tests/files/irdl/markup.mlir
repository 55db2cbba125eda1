// RUN: dialect doc markup.irdl --irdl-file %s
// RUN: opt --allow-unregistered-dialect --view-op-graph -o /dev/null
irdl.dialect @empty attributes {a.b = "\"]; x -> y"} {
}
