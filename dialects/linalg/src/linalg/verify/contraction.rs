//! The bodies and the indexing maps that matrix products may have.

use terrace_interfaces::IteratorType;
use terrace_ir::{AffineMap, Attribute, Ir, List, Model, Op, interface};
use terrace_irdl::Natives;

use super::Verdict;
use crate::linalg::models::maps_in;
use crate::linalg::named::{INDEXING_MAPS, default_maps};
use crate::linalg::{Contract, StructuredOp, contraction_body};

pub(super) fn bind(natives: &mut Natives) {
    natives.define_interface("Contraction", &["Formula"], |_| Ok(Model::new::<dyn Contraction>(&())));
    natives.verifier("verify_matmul", verify_matmul);
    natives.verifier("verify_batched_matmul", verify_batched_matmul);
    natives.verifier("verify_contract", verify_contract);
}

/// A named op that must be a sum of products.
trait Contraction: Send + Sync {}
impl Contraction for () {}
interface!(Contraction, verify = verify_contraction);

fn verify_contraction(_: &dyn Contraction, ir: &Ir, op: Op) -> Verdict {
    match StructuredOp::of(ir, op).is_some_and(|nest| nest.is_contraction(ir)) {
        true => Ok(()),
        false => Err(op.error(ir, "expected a sum of products of two inputs, indexed by projected permutations")),
    }
}

/// The ops that multiply and add, for each kind of number.
const SEMIRINGS: [(&str, &str); 4] = [
    ("arith.mulf", "arith.addf"),
    ("arith.muli", "arith.addi"),
    ("complex.mul", "complex.add"),
    ("arith.andi", "arith.ori"),
];

impl StructuredOp {
    /// Whether it sums the products of two inputs over some loops, with projected permutations for maps.
    pub fn is_contraction(self, ir: &Ir) -> bool {
        let is_semiring =
            |(product, sum): (Op, Op)| SEMIRINGS.contains(&(product.name(ir).as_str(), sum.name(ir).as_str()));
        self.input_count(ir) == 2
            && self.iterator_types(ir).contains(&IteratorType::Reduction)
            && self.indexing_maps(ir).iter().all(|map| map.is_projected_permutation(false))
            && contraction_body(ir, self.body(ir)).is_some_and(is_semiring)
    }
}

/// Checks each listed map that differs from the default by `is_allowed`, which gets the operand, and the loops that
/// index it in the one and in the other.
fn check_listed_maps(ir: &Ir, op: Op, is_allowed: fn(usize, &[u32], &[u32]) -> bool) -> Verdict {
    let listed = op.attribute(ir, INDEXING_MAPS).and_then(Attribute::as_array).map(maps_in).unwrap_or_default();
    for (operand, (map, default)) in listed.into_iter().zip(default_maps(ir, op)).enumerate() {
        let loops = map.dim_positions().zip(default.dim_positions());
        if !loops.is_some_and(|(loops, usual)| loops == usual || is_allowed(operand, &loops, &usual)) {
            return Err(op.error(ir, format!("cannot index operand #{operand} by '{map}' in place of '{default}'")));
        }
    }
    Ok(())
}

fn is_subset(loops: &[u32], usual: &[u32]) -> bool {
    loops.iter().all(|counter| usual.contains(counter))
}

/// An input may be transposed, or keep only `k`.
fn verify_matmul(op: Op, ir: &Ir) -> Verdict {
    const K: u32 = 2;
    check_listed_maps(ir, op, |operand, loops, usual| {
        operand == 2 || (is_subset(loops, usual) && (loops.len() >= usual.len() || loops == [K]))
    })
}

/// An input may be transposed after its batch dimension, or leave out any loops but `k`.
fn verify_batched_matmul(op: Op, ir: &Ir) -> Verdict {
    const BATCH: u32 = 0;
    const K: u32 = 3;
    check_listed_maps(ir, op, |operand, loops, usual| {
        let place = |counter| usual.iter().position(|other| other == counter);
        let fits = match loops.len() < usual.len() {
            true => loops.contains(&K) && loops.iter().map(place).is_sorted(),
            false => loops.first() == Some(&BATCH),
        };
        operand < 2 && is_subset(loops, usual) && fits
    })
}

fn verify_contract(op: Contract, ir: &Ir) -> Verdict {
    let maps: List<AffineMap> = maps_in(op.indexing_maps(ir));
    let &[left, right, output] = &maps[..] else { return Err(op.error(ir, "expected three indexing maps")) };
    let loops = 0..output.dim_count();
    let uses = |counter| [left, right, output].map(|map| map.uses_dim(counter));
    if let Some(lone) =
        loops.clone().find(|&counter| matches!(uses(counter), [true, false, false] | [false, true, false]))
    {
        return Err(op.error(ir, format!("uses loop d{lone} in only one input, and not in the output")));
    }
    if !loops.map(uses).any(|used| used == [true, true, false]) {
        return Err(op.error(ir, "expected a loop that both inputs use and the output does not"));
    }
    Ok(())
}
