//! Control flow between an op and its regions.

use std::ops::Range;

use terrace_ir::{Attribute, Diagnostic, Ir, List, Op, Region, Trait, Type, Value, interface};

/// Where control can be, as seen from an op with regions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RegionPoint {
    /// Outside the op: before it as a source, after it as a target.
    Parent,
    /// In one of its regions.
    Region(Region),
}

/// How often a region runs each time its op does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InvocationBounds {
    pub(crate) lower: u64,
    pub(crate) upper: Option<u64>,
}

impl InvocationBounds {
    /// Any number of times.
    pub const UNKNOWN: Self = Self { lower: 0, upper: None };

    /// At least `lower` times, and at most `upper` if there is a limit.
    pub const fn new(lower: u64, upper: Option<u64>) -> Self {
        Self { lower, upper }
    }

    /// At least this often.
    pub fn lower(&self) -> u64 {
        self.lower
    }

    /// At most this often, if that is known.
    pub fn upper(&self) -> Option<u64> {
        self.upper
    }
}

/// An op whose regions are steps of its control flow.
pub trait RegionBranch: Send + Sync {
    /// Where control may go from `source`.
    fn successors(&self, ir: &Ir, op: Op, source: RegionPoint) -> List<RegionPoint>;

    /// Where control may go first, if the operands are `constants`.
    fn entry_successors(&self, ir: &Ir, op: Op, _constants: &[Option<Attribute>]) -> List<RegionPoint> {
        self.successors(ir, op, RegionPoint::Parent)
    }

    /// The positions of the op's operands that go to `target` when control goes there first.
    fn entry_operands(&self, _ir: &Ir, _op: Op, _target: RegionPoint) -> Range<usize> {
        0..0
    }

    /// The values that receive what is passed to `target`. An induction variable is not among them.
    fn successor_inputs(&self, ir: &Ir, op: Op, target: RegionPoint) -> List<Value> {
        match target {
            RegionPoint::Parent => op.results(ir),
            RegionPoint::Region(region) => region.arguments(ir),
        }
    }

    /// How often each region runs, if the operands are `constants`.
    fn invocation_bounds(&self, ir: &Ir, op: Op, _constants: &[Option<Attribute>]) -> List<InvocationBounds> {
        List::from_elem(InvocationBounds::UNKNOWN, op.region_count(ir))
    }

    /// Whether a value of type `source` may be passed to one of type `target`.
    fn are_types_compatible(&self, source: Type, target: Type) -> bool {
        source == target
    }
}
interface!(RegionBranch, verify = verify_edges);

/// A terminator that hands control back to a [`RegionBranch`] op. One with [`Trait::ReturnLike`] needs no model.
pub trait RegionTerminator: Send + Sync {
    /// The positions of the operands that go to `target`.
    fn forwarded_range(&self, ir: &Ir, op: Op, _target: RegionPoint) -> Range<usize> {
        0..op.operand_count(ir)
    }

    /// Where control may go, if the terminator's operands are `constants`.
    fn successors(&self, ir: &Ir, op: Op, _constants: &[Option<Attribute>]) -> List<RegionPoint> {
        let from_parent = || {
            let (region, parent) = (op.parent_region(ir)?, op.parent_op(ir)?);
            Some(parent.interface::<dyn RegionBranch>(ir)?.successors(ir, parent, RegionPoint::Region(region)))
        };
        from_parent().unwrap_or_default()
    }
}
interface!(RegionTerminator);

struct Returns;
impl RegionTerminator for Returns {}

/// The [`RegionTerminator`] model of `op`, or the one that [`Trait::ReturnLike`] implies.
pub fn region_terminator(ir: &Ir, op: Op) -> Option<&'static dyn RegionTerminator> {
    op.interface::<dyn RegionTerminator>(ir).or_else(|| op.has_trait(ir, Trait::ReturnLike).then_some(&Returns as _))
}

/// One way that control and values flow through a [`RegionBranch`] op.
#[derive(Clone, Debug)]
pub struct RegionEdge {
    pub(crate) source: Op,
    pub(crate) operands: Range<usize>,
    pub(crate) target: RegionPoint,
    pub(crate) inputs: List<Value>,
}

impl RegionEdge {
    /// The op itself, or a terminator in one of its regions.
    pub fn source(&self) -> Op {
        self.source
    }

    /// The positions of the operands of `source` that are passed on.
    pub fn operands(&self) -> Range<usize> {
        self.operands.clone()
    }

    /// Where control goes.
    pub fn target(&self) -> RegionPoint {
        self.target
    }

    /// The values that receive the operands.
    pub fn inputs(&self) -> &[Value] {
        &self.inputs
    }
}

/// All edges of `op`, except those from terminators that are not known to be region terminators.
pub fn region_edges(ir: &Ir, op: Op, model: &dyn RegionBranch) -> Vec<RegionEdge> {
    let edge = |source, operands, target| RegionEdge {
        source,
        operands,
        target,
        inputs: model.successor_inputs(ir, op, target),
    };
    let entries = model.successors(ir, op, RegionPoint::Parent).into_iter();
    let mut edges: Vec<_> = entries.map(|target| edge(op, model.entry_operands(ir, op, target), target)).collect();
    for region in op.regions(ir) {
        for last in region.blocks(ir).filter_map(|block| block.last_op(ir)) {
            if let Some(terminator) = region_terminator(ir, last) {
                let targets = model.successors(ir, op, RegionPoint::Region(region)).into_iter();
                edges.extend(targets.map(|target| edge(last, terminator.forwarded_range(ir, last, target), target)));
            }
        }
    }
    edges
}

fn verify_edges(model: &dyn RegionBranch, ir: &Ir, op: Op) -> Result<(), Diagnostic> {
    for RegionEdge { source, operands, target, inputs } in region_edges(ir, op, model) {
        let error = |problem: String| {
            let from = if source == op { "its operands".into() } else { format!("'{}'", source.name(ir)) };
            let to = match target {
                RegionPoint::Parent => "its results".into(),
                RegionPoint::Region(region) => format!("region #{}", region.position(ir)),
            };
            op.error(ir, format!("along the control flow edge from {from} to {to}: {problem}"))
        };
        if operands.len() != inputs.len() {
            return Err(error(format!("{} values are passed, but {} are needed", operands.len(), inputs.len())));
        }
        for (index, (position, input)) in operands.zip(inputs).enumerate() {
            let (given, wanted) = (source.operand(ir, position).ty(ir), input.ty(ir));
            if !model.are_types_compatible(given, wanted) {
                return Err(error(format!("value #{index} has type '{given}', but '{wanted}' is needed")));
            }
        }
    }
    Ok(())
}

/// Whether control can get from `from` to `to`, two regions of one [`RegionBranch`] op, in one step or more.
pub fn region_reaches(ir: &Ir, from: Region, to: Region) -> bool {
    let Some((op, model)) = from.parent_op(ir).and_then(|op| Some((op, op.interface::<dyn RegionBranch>(ir)?))) else {
        return false;
    };
    let (mut pending, mut seen) = (vec![from], vec![false; op.region_count(ir)]);
    while let Some(region) = pending.pop() {
        for target in model.successors(ir, op, RegionPoint::Region(region)) {
            if let RegionPoint::Region(next) = target
                && !std::mem::replace(&mut seen[next.position(ir)], true)
            {
                pending.push(next);
            }
        }
    }
    to.parent_op(ir) == Some(op) && seen[to.position(ir)]
}

/// Whether `region` may run again before its op has finished.
pub fn is_repetitive(ir: &Ir, region: Region) -> bool {
    region_reaches(ir, region, region)
}
