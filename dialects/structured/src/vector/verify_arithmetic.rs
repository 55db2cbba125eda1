//! What the definitions cannot say about products and reductions.

use terrace_dialects_base::arith::AtomicRMWKind;
use terrace_dialects_core::require;
use terrace_ir::{AffineExpr, AffineMap, Ir, List, Op, Type};
use terrace_irdl::Natives;

use super::build::outer_product_type;
use super::shape::{Dim, dims, sizes, sizes_of, vector_or_element};
use super::verify::{Verdict, verify_result_type};
use super::{
    CombiningKind, Contraction, IteratorType, IteratorTypeAttr, MultiDimReduction, OuterProduct, Reduction, Scan,
};

pub(super) fn bind(natives: &mut Natives) {
    natives.verifier("verify_contraction", verify_contraction);
    natives.verifier("verify_multi_reduction", verify_multi_reduction);
    natives.verifier("verify_outer_product", verify_outer_product);
    natives.verifier("verify_reduction", |op: Reduction, ir| verify_kind(*op, ir, op.kind(ir)));
    natives.verifier("verify_scan", verify_scan);
}

impl CombiningKind {
    /// What it computes on numbers of the type `element`, if it applies to them.
    pub fn on(self, element: Type) -> Option<AtomicRMWKind> {
        let (on_integers, on_floats) = match self {
            Self::Add => (Some(AtomicRMWKind::Addi), Some(AtomicRMWKind::Addf)),
            Self::Mul => (Some(AtomicRMWKind::Muli), Some(AtomicRMWKind::Mulf)),
            Self::Minui => (Some(AtomicRMWKind::Minu), None),
            Self::Minsi => (Some(AtomicRMWKind::Mins), None),
            Self::Maxui => (Some(AtomicRMWKind::Maxu), None),
            Self::Maxsi => (Some(AtomicRMWKind::Maxs), None),
            Self::And => (Some(AtomicRMWKind::Andi), None),
            Self::Or => (Some(AtomicRMWKind::Ori), None),
            Self::Xor => (Some(AtomicRMWKind::Xori), None),
            Self::Minnumf => (None, Some(AtomicRMWKind::Minnumf)),
            Self::Maxnumf => (None, Some(AtomicRMWKind::Maxnumf)),
            Self::Minimumf => (None, Some(AtomicRMWKind::Minimumf)),
            Self::Maximumf => (None, Some(AtomicRMWKind::Maximumf)),
        };
        on_integers.filter(|_| element.is_int_or_index()).or(on_floats.filter(|_| element.is_float()))
    }
}

fn verify_kind(op: Op, ir: &Ir, kind: CombiningKind) -> Verdict {
    let element = op.result(ir, 0).ty(ir).element_or_self();
    require!(
        op,
        ir,
        kind.on(element).is_some(),
        "cannot combine numbers of the type '{element}' by '{}'",
        kind.keyword()
    );
    Ok(())
}

impl Contraction {
    /// For each of `lhs`, `rhs` and `acc`, which loops index it.
    pub fn maps(self, ir: &Ir) -> List<AffineMap> {
        self.indexing_maps(ir).iter().filter_map(|map| map.as_affine_map()).collect()
    }

    /// The kind of each loop.
    pub fn iterators(self, ir: &Ir) -> List<IteratorType> {
        self.iterator_types(ir).iter().filter_map(|&kind| Some(IteratorTypeAttr::cast(kind)?.value())).collect()
    }

    /// The extent of each loop, unless one indexes neither factor.
    pub fn loop_dims(self, ir: &Ir) -> Option<List<Dim>> {
        let maps = self.maps(ir);
        let in_factor = |factor: usize, index| {
            dims(self.operand(ir, factor).ty(ir)).get(maps[factor].result_position(AffineExpr::dim(index))?).copied()
        };
        (0..maps[0].dim_count()).map(|index| in_factor(0, index).or_else(|| in_factor(1, index))).collect()
    }
}

fn verify_contraction(op: Contraction, ir: &Ir) -> Verdict {
    let (maps, iterators, types) = (op.maps(ir), op.iterators(ir), op.operand_types(ir));
    let factor = types[0].element_or_self();
    require!(op, ir, !factor.is_integer() || factor.is_signless_integer(), "needs signless integers, not '{factor}'");
    require!(op, ir, types[2].is_vector() || !types[2].is_shaped(), "cannot accumulate into '{}'", types[2]);
    for (map, &ty) in maps.iter().zip(&types) {
        let loops = iterators.len();
        let takes_loops = map.symbol_count() == 0 && map.dim_count() as usize == loops;
        require!(op, ir, takes_loops, "has {loops} loops, but the map {map} takes something else");
        require!(op, ir, map.result_count() == sizes(ty).len(), "cannot index '{ty}' by {map}");
        require!(op, ir, map.is_projected_permutation(false), "needs maps that pick distinct loops, but has {map}");
    }
    let is_contracted = |index: u32| {
        iterators[index as usize] == IteratorType::Reduction && maps[0].uses_dim(index) && maps[1].uses_dim(index)
    };
    let mut loops = 0..maps[0].dim_count();
    require!(op, ir, loops.clone().any(is_contracted), "needs a reduction loop that indexes both factors");
    let extents = op.loop_dims(ir).ok_or_else(|| op.error(ir, "has a loop that indexes neither factor"))?;
    for (map, &ty) in maps.iter().zip(&types) {
        let expected: List<i64> = map.dim_positions().iter().flatten().map(|&at| extents[at as usize].size).collect();
        require!(op, ir, expected[..] == *sizes(ty), "needs the shape {expected:?} where it has '{ty}'");
    }
    let (gives_number, ty) = (loops.all(is_contracted), types[2]);
    let expected = if gives_number { "a number" } else { "a vector" };
    require!(op, ir, gives_number != ty.is_vector(), "gives {expected}, but accumulates into '{ty}'");
    verify_kind(*op, ir, op.kind(ir))
}

fn verify_outer_product(op: OuterProduct, ir: &Ir) -> Verdict {
    let (lhs, rhs, ty) = (op.lhs(ir).ty(ir), op.rhs(ir).ty(ir), op.result(ir).ty(ir));
    let expected = outer_product_type(lhs, rhs);
    require!(op, ir, sizes(expected) == sizes(ty), "gives '{expected}', but its result has the type '{ty}'");
    let scales_rows_only = lhs.is_scalable() && rhs.is_vector() && !rhs.is_scalable();
    require!(op, ir, !scales_rows_only, "needs '{rhs}' to be scalable, since '{lhs}' is");
    op.acc(ir).map_or(Ok(()), |acc| verify_result_type(*op, ir, acc.ty(ir)))?;
    verify_kind(*op, ir, op.kind(ir))
}

impl MultiDimReduction {
    /// For each dimension of the source, whether it is reduced.
    pub fn reduction_mask(self, ir: &Ir) -> List<bool> {
        (0..sizes_of(ir, self.source(ir)).len() as i64).map(|dim| self.reduction_dims(ir).contains(&dim)).collect()
    }
}

fn verify_multi_reduction(op: MultiDimReduction, ir: &Ir) -> Verdict {
    let source = op.source(ir).ty(ir);
    let kept = terrace_dialects_core::shaped::drop_dims(&dims(source), &op.reduction_mask(ir));
    verify_result_type(*op, ir, vector_or_element(&kept, source.element_or_self()))
}

fn verify_scan(op: Scan, ir: &Ir) -> Verdict {
    let (mut expected, initial) = (sizes_of(ir, op.source(ir)).to_vec(), op.initial_value(ir).ty(ir));
    expected.remove(op.reduction_dim(ir) as usize);
    require!(op, ir, expected == sizes(initial), "needs initial values of the shape {expected:?}, but has '{initial}'");
    verify_kind(*op, ir, op.kind(ir))
}
