//! Grouping: neighbouring nests that pass rows to each other run a few rows at a time, through scratch memory.

use terrace_dialects_core::memref;
use terrace_interfaces::{ViewLike, underlying_buffer};
use terrace_ir::{Block, Ir, Location, Op, Rewriter, Trait, Type, Value};
use terrace_nest::{Buffer, Freedom, Linear, Nest, Node, Target};

use super::erase_unused;
use crate::kernel::{self, Buffers};

const MOST_MEMBERS: usize = 12;
/// Bytes that stay in the first cache and in the second, beside what streams through.
const FIRST_CACHE: i64 = 32 << 10;
const SECOND_CACHE: i64 = 384 << 10;
/// The cycles to start a nest on all threads, and to start one tile of a nest.
const LAUNCH_CYCLES: f64 = 3000.0;
const TILE_CYCLES: f64 = 100.0;

struct Member {
    op: kernel::Nest,
    nest: Nest,
    output: Buffer,
    /// Whether it is the first to use its output, a buffer that it fills.
    creates_output: bool,
    cycles: f64,
}

pub fn form_groups(rw: &mut Rewriter, root: Op, target: Target) {
    let regions = root
        .walk(rw)
        .filter(|op| !op.is::<kernel::Group>(rw) && !op.is::<kernel::Nest>(rw))
        .flat_map(|op| op.regions(rw));
    for block in regions.flat_map(|region| region.blocks(rw)).collect::<Vec<_>>() {
        let mut buffers = Buffers::default();
        for run in runs(rw, block, &mut buffers, target) {
            let mut rest = &run[..];
            while !rest.is_empty() {
                let best = best_group(rw, &buffers, &rest[..rest.len().min(MOST_MEMBERS)], target);
                let count = best.as_ref().map_or(1, |(_, nests)| nests.len());
                if let Some((tiles, nests)) = best {
                    build_group(rw, &mut buffers, &rest[..count], tiles, nests);
                }
                rest = &rest[count..];
            }
        }
    }
    erase_unused(rw, root);
}

fn cycles(nest: &Nest, fixed: usize, target: Target) -> f64 {
    nest.with_inner_loop()
        .schedule(target, Freedom { fixed, ..Freedom::default() })
        .map_or(0.0, |schedule| schedule.cycles)
}

/// The sequences of nests between which there are only ops that a nest can move past.
fn runs(ir: &Ir, block: Block, buffers: &mut Buffers, target: Target) -> Vec<Vec<Member>> {
    let mut runs = vec![Vec::new()];
    for op in block.ops(ir) {
        let is_passable =
            op.is::<memref::Alloc>(ir) || op.is::<memref::GetGlobal>(ir) || op.has_trait(ir, Trait::ConstantLike);
        if let Some(op) = op.cast::<kernel::Nest>(ir).filter(|_| !op.operand_types(ir).iter().any(|ty| ty.is_tensor()))
        {
            let (nest, output) = (op.nest(ir, buffers), op.output(ir));
            let is_first =
                output.users(ir).all(|user| block.ancestor_of(ir, user).is_some_and(|user| !user.is_before(ir, *op)));
            let is_allocated =
                output.defined_by::<memref::Alloc>(ir).is_some_and(|alloc| alloc.parent_block(ir) == Some(block));
            let creates_output = is_allocated && is_first && output.ty(ir).layout().is_none() && op.fills_output(ir);
            let member =
                Member { op, cycles: cycles(&nest, 0, target), nest, output: buffers.number(output), creates_output };
            runs.last_mut().expect("there is a run").push(member);
        } else if !is_passable && op.interface::<dyn ViewLike>(ir).is_none() {
            runs.push(Vec::new());
        }
    }
    runs
}

/// The number of tiles and the tiled nests of the most useful group that starts with the first of `members`.
fn best_group(ir: &Ir, buffers: &Buffers, members: &[Member], target: Target) -> Option<(i64, Vec<Nest>)> {
    let first = members.first().filter(|first| first.creates_output && members.len() > 1)?.nest.written();
    // Threads share few tiles evenly only if their number is round.
    let counts = (8..=4096).filter(|tiles| first % tiles == 0 && (tiles % 8 == 0 || *tiles >= 32));
    let mut best: Option<(f64, i64, Vec<Nest>)> = None;
    for tiles in counts {
        let (mut nests, mut gain, mut footprint) = (Vec::new(), 0.0, 0);
        for (position, member) in members.iter().enumerate() {
            let Some((nest, can_go_on)) = tile_member(ir, buffers, &members[..position], member, tiles) else { break };
            let bytes = |member: &Member| member.nest.written() * member.nest.element().size();
            let passed: i64 =
                members[..position].iter().filter(|earlier| nest.buffers().contains(&earlier.output)).map(bytes).sum();
            footprint += bytes(member) / tiles;
            let shared = nest.loops_counting(tiles)?;
            if footprint > SECOND_CACHE || streamed_bytes(&nest, shared) > SECOND_CACHE {
                break;
            }
            // What is passed on is neither written to nor read from a slower cache.
            let cycles_a_byte =
                if passed > 2 * SECOND_CACHE { 0.25 } else { 0.03 } + if footprint <= FIRST_CACHE { 0.02 } else { 0.0 };
            gain += passed as f64 * cycles_a_byte + member.cycles
                - cycles(&nest, shared, target)
                - TILE_CYCLES * tiles as f64;
            gain += if position > 0 { LAUNCH_CYCLES } else { 0.0 };
            nests.push(nest);
            if passed > 0 && gain > best.as_ref().map_or(0.0, |best| best.0) {
                best = Some((gain, tiles, nests.clone()));
            }
            if !can_go_on {
                break;
            }
        }
    }
    best.map(|(_, tiles, nests)| (tiles, nests))
}

/// The bytes that one tile reads, and that other tiles read again.
fn streamed_bytes(nest: &Nest, shared: usize) -> i64 {
    let tile_loops = (1 << shared) - 1;
    let loads = nest.body.nodes().enumerate().filter(|(_, node)| matches!(node, Node::Load(..)));
    let reread = loads
        .filter_map(|(id, node)| Some((id, node.linear()?.loops())))
        .filter(|(_, loops)| loops & tile_loops != tile_loops);
    reread.map(|(id, loops)| nest.points_of(loops & !tile_loops) * nest.body.ty(id).size()).sum()
}

/// The nest of `member` in `tiles` tiles, each of which needs only its own part of what `earlier` ones write; and whether
/// later ones could do likewise with what it writes.
fn tile_member(ir: &Ir, buffers: &Buffers, earlier: &[Member], member: &Member, tiles: i64) -> Option<(Nest, bool)> {
    member.creates_output.then_some(())?;
    let mut local = Vec::new();
    for input in member.nest.buffers() {
        let root = underlying_buffer(ir, buffers.value(input));
        if let Some(writer) = earlier.iter().find(|writer| buffers.value(writer.output) == root) {
            (writer.output == input).then_some(())?;
            local.push((Some(input), writer.nest.written()));
        }
    }
    let with_output = [&local[..], &[(None, member.nest.written())]].concat();
    member
        .nest
        .tiled(tiles, &with_output)
        .map(|nest| (nest, true))
        .or_else(|| Some((member.nest.tiled(tiles, &local)?, false)))
}

fn build_group(rw: &mut Rewriter, buffers: &mut Buffers, members: &[Member], tiles: i64, nests: Vec<Nest>) {
    let ops: Vec<Op> = members.iter().map(|member| *member.op).collect();
    rw.focus(ops[ops.len() - 1]);
    rw.set_current_location(Location::fused(&ops.iter().map(|op| op.location(rw)).collect::<Vec<_>>(), None));
    let group = kernel::Group::create(rw, tiles);
    rw.clear_region(group.body(rw));
    let body = rw.append_block(group.body(rw), &[]);
    rw.position_at_end(body);
    let mut scratch: Vec<(Buffer, Value)> = Vec::new();
    for (position, (member, nest)) in members.iter().zip(nests).enumerate() {
        let (output, shared) = (buffers.value(member.output), nest.loops_counting(tiles).expect("it was tiled"));
        let within_tile = |position: &Linear| {
            let mut position = position.clone();
            position.strides[..shared].fill(0);
            position
        };
        let scratch_of = |buffer: Buffer| scratch.iter().find(|entry| entry.0 == buffer).map(|entry| entry.1);
        let mut nest = nest.map_nodes(|_, node| match node {
            Node::Load(input, position) if let Some(part) = scratch_of(input) => {
                Node::Load(buffers.number(part), within_tile(&position))
            }
            node => node,
        });
        rw.set_current_location(member.op.location(rw));
        let mut target = output;
        if position + 1 < members.len() && output.users(rw).all(|user| ops.contains(&user) || group.contains(rw, user))
        {
            let ty = Type::memref(&[nest.written() / tiles], output.ty(rw).element_or_self());
            (target, nest.write) = (memref::Alloca::create(rw, ty, &[], &[]).memref(rw), within_tile(&nest.write));
            scratch.push((member.output, target));
        }
        kernel::Nest::build(rw, &nest, buffers, target);
    }
    kernel::End::create(rw);
    rw.erase_all(&ops);
}
