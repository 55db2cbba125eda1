// RUN: opt --split-input-file
module attributes {
  dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 32 : i32>, i64 = dense<[32, 64]> : vector<2xi64>>,
  dlti.map = #dlti.map<"calls" = #dlti.function_pointer_alignment<32, function_dependent = true>, i8 = #dlti.map<>>,
  dlti.target_system_spec = #dlti.target_system_spec<"CPU" = #dlti.target_device_spec<"L1" = 4096 : ui32>>
} {}
// -----
module attributes {dlti.dl_spec = #dlti.dl_spec<i32 = dense<[64, 32]> : vector<2xi64>>} {}
// -----
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "middle">} {}
// -----
module attributes {dlti.map = #dlti.map<"a" = 1, "a" = 2>} {}
