// RUN: opt --irdl-optimize
irdl.dialect @demo {
  irdl.type @box {
    %0 = irdl.any
    irdl.parameters(item: %0)
  }
  irdl.operation @repeat {
    %item = irdl.base "!builtin.integer"
    %box = irdl.parametric @demo::@box<%item>
    %count = irdl.base "#builtin.integer"
    %body = irdl.region(%item) with size 1
    irdl.results(boxes: variadic %box)
    irdl.attributes {"count" = %count}
    irdl.regions(body: %body)
  }
}
