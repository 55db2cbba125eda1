module {
  irdl.dialect @shop attributes {irdl.extended} {
    irdl.item "irdl.Summary \22A dialect with a version, and one of each thing that bytecode stores\22"
    irdl.item "irdl.Version \221.2\22"
    irdl.item "irdl.Enum Size : i64 { small, large = 7 }"
    irdl.item "irdl.Discardable rush: UnitAttr block"
    irdl.type @crate {
      %0 = irdl.named "AnyType"
      %1 = irdl.any {irdl.stateless}
      %2 = irdl.is i64  {irdl.stateless}
      %3 = irdl.named "IntegerAttr"<%1, %2>
      irdl.parameters(item: %0, count: %3)
      irdl.format "`<` $count `of` $item `>`"
    }
    irdl.attribute @label {
      %0 = irdl.named "StringAttr"
      irdl.parameters(text: %0)
    }
    irdl.operation @pack {
      %0 = irdl.named "AnyType" {irdl.stateless}
      %1 = irdl.is f32 
      irdl.operands(items: variadic %0, padding: optional %1)
      %2 = irdl.base @shop::@crate 
      irdl.results(packed: %2)
      %3 = irdl.named "Size"
      %4 = irdl.base @shop::@label 
      %5 = irdl.any {irdl.stateless}
      %6 = irdl.is i64  {irdl.stateless}
      %7 = irdl.named "IntegerAttr"<%5, %6>
      irdl.attributes {"size" = %3, "label" = %4, "weight" = %7}
      irdl.optional "label"
      irdl.optional "weight" = "1" stored
      irdl.trait "Pure"
      irdl.format "$size `(` $items `)` (`with` $padding^)? attr-dict : type($items) -> qualified(type($packed))"
    }
  }
}

