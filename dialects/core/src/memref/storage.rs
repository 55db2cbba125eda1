//! How the memory of an allocation or a global is laid out.

use terrace_interpreter::Layout;
use terrace_ir::{AffineExpr, AffineMap, Attribute, DYNAMIC, Ir, Type};

use super::Global;

/// The offset and then the strides that an allocation of type `ty` has, in terms of its symbol operands. `None` if its
/// elements are kept in row-major order: it has no layout, or one that is not strided and so that no view can observe.
#[doc(hidden)]
pub fn allocated_layout(ty: Type) -> Option<AffineMap> {
    let (layout, (strides, offset)) = (ty.layout()?, ty.strides_and_offset()?);
    let Some(map) = layout.as_affine_map() else {
        let mut symbols = (0..).map(AffineExpr::symbol);
        let term = |number: i64| (number == DYNAMIC).then(|| symbols.next()).flatten().unwrap_or_else(|| number.into());
        return Some(AffineMap::infer(&[offset].into_iter().chain(strides).map(term).collect::<Vec<_>>()));
    };
    let symbols: Vec<_> = (0..map.symbol_count()).map(AffineExpr::symbol).collect();
    let position_of = |unit: Option<usize>| {
        let indices: Vec<AffineExpr> =
            (0..strides.len()).map(|dimension| i64::from(unit == Some(dimension)).into()).collect();
        map.results()[0].replace(&indices, &symbols)
    };
    let strides = (0..strides.len()).map(|dimension| position_of(Some(dimension)) - position_of(None));
    Some(AffineMap::from_results(0, map.symbol_count(), [position_of(None)].into_iter().chain(strides)))
}

/// [`allocated_layout`] for these sizes and symbols. `None` if it has no value.
pub(super) fn concrete_layout(ty: Type, sizes: &[i64], symbols: &[i64]) -> Option<Layout> {
    let Some(map) = allocated_layout(ty) else { return Some(Layout::row_major(sizes)) };
    let numbers = map.evaluate(symbols.get(..map.input_count())?)?;
    Some(Layout { offset: numbers[0], sizes: sizes.into(), strides: numbers[1..].into() })
}

impl Global {
    /// Its layout and the elements that it starts with, if any; or else why a running program can't have it.
    #[doc(hidden)]
    pub fn storage(self, ir: &Ir) -> Result<(Layout, Option<Attribute>), String> {
        let initial = self.initial_value(ir).ok_or("is only declared, and so has no memory")?;
        let layout = concrete_layout(self.type_(ir), self.type_(ir).shape().unwrap_or_default(), &[]);
        Ok((
            layout.ok_or("has a dynamic layout, and so cannot be given memory")?,
            Some(initial).filter(|one| !one.is_unit()),
        ))
    }
}
