use terrace_ir::{Block, DominatorTree, Ir, OpDef, OpState, Rewriter};

use crate::new_ir;

/// Whether a path that avoids `removed` leads from `entry` to `target`.
fn reaches(ir: &Ir, entry: Block, target: Block, removed: Block) -> bool {
    let (mut seen, mut pending) = (vec![removed], vec![entry]);
    while let Some(block) = pending.pop() {
        if !seen.contains(&block) {
            seen.push(block);
            pending.extend(block.successors(ir));
        }
    }
    seen[1..].contains(&target)
}

#[test]
fn trees_of_random_graphs_match_the_definition() {
    let mut seed = 1_u64;
    let mut below = |bound: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (seed >> 33) as usize % bound
    };
    for _ in 0..300 {
        let mut ir = new_ir();
        let rw = &mut Rewriter::new(&mut ir);
        let region = rw.create_region();
        let blocks: Vec<Block> = (0..2 + below(14)).map(|_| rw.append_block(region, &[])).collect();
        for &block in &blocks {
            let mut state = OpState::new(OpDef::unregistered("branch".into()));
            state.set_successors((0..1 + below(2)).map(|_| blocks[1 + below(blocks.len() - 1)]).collect());
            rw.position_at_end(block);
            rw.create(&state);
        }
        let tree = DominatorTree::new(rw, region);
        for (&earlier, &later) in blocks.iter().flat_map(|earlier| blocks.iter().map(move |later| (earlier, later))) {
            assert_eq!(tree.dominates(earlier, later), !reaches(rw, blocks[0], later, earlier));
        }
    }
}
