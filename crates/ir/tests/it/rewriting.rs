use terrace_ir::{Attribute, Event, InsertionPoint, Ir, Listener, Mapping, Name, Rewriter, Type};

use crate::{holder, new_ir, op, outline, value};

#[test]
#[should_panic(expected = "this op was erased, or belongs to another Ir")]
fn a_stale_handle_is_caught_although_its_slot_is_reused() {
    let mut ir = new_ir();
    let rw = &mut Rewriter::new(&mut ir);
    let old = op(rw, "old", &[]);
    rw.erase(old);
    assert_eq!(op(rw, "new", &[]).index(), old.index());
    old.name(rw);
}

#[test]
#[should_panic(expected = "this value was erased, or belongs to another Ir")]
fn a_foreign_handle_is_caught() {
    let (mut ours, mut theirs) = (new_ir(), new_ir());
    let foreign = value(&mut Rewriter::new(&mut theirs), "a", &[]);
    let rw = &mut Rewriter::new(&mut ours);
    value(rw, "a", &[]);
    op(rw, "b", &[foreign]);
}

#[test]
#[should_panic(expected = "a cannot be erased while b uses it")]
fn a_used_op_cannot_be_erased() {
    let mut ir = new_ir();
    let rw = &mut Rewriter::new(&mut ir);
    let a = op(rw, "a", &[]);
    op(rw, "b", &a.results(rw));
    rw.erase(a);
}

#[derive(Default)]
struct Replacements(Vec<(Name, Name)>);

impl Listener for Replacements {
    fn notify(&mut self, ir: &Ir, event: Event<'_>) {
        if let Event::OpReplaced { op, with: [Some(new)] } = event {
            self.0.push((op.name(ir), new.defining_op(ir).unwrap().name(ir)));
        }
    }
}

#[test]
fn moving_all_uses_and_erasing_is_a_replacement() {
    let mut ir = new_ir();
    let rw = &mut Rewriter::new(&mut ir);
    holder(rw);
    let [a, b, c] = ["a", "b", "c"].map(|name| op(rw, name, &[]));
    op(rw, "user", &a.results(rw));
    rw.add_listener(Replacements::default());
    rw.replace(a, b);
    rw.replace_all_uses(b.result(rw, 0), c.result(rw, 0));
    rw.erase(b);
    let seen = rw.remove_listener::<Replacements>().unwrap().0;
    assert_eq!(seen, [("a".into(), "b".into()), ("b".into(), "c".into())]);
}

#[test]
fn rolling_back_restores_everything() {
    let mut ir = new_ir();
    let rw = &mut Rewriter::new(&mut ir);
    let (root, block) = holder(rw);
    let a = value(rw, "a", &[]);
    let b = op(rw, "b", &[a, a]);
    let c = op(rw, "c", &[b.result(rw, 0), a]);
    rw.set_attribute(c, "sym_name", Attribute::string("c"));
    assert_eq!(block.find_symbol(rw, "c".into()), Some(c));
    let (before, revision) = (outline(rw, root), rw.revision());

    let outer = rw.begin();
    let argument = rw.add_argument(block, Type::i32(), rw.current_location());
    rw.replace(b, argument);
    assert!(!b.is_alive(rw) && b.name(rw) == "b");
    let created = rw.attempt(|rw| Some(op(rw, "new", &[a]))).unwrap();
    rw.split_block(InsertionPoint::Before(c));
    rw.erase(c);
    assert_eq!(block.find_symbol(rw, "c".into()), None);
    rw.roll_back(outer);

    assert_eq!((outline(rw, root), rw.revision()), (before, revision));
    assert!(b.is_alive(rw) && !created.is_alive(rw) && !argument.is_alive(rw));
    assert_eq!(block.find_symbol(rw, "c".into()), Some(c));
}

#[test]
fn order_holds_however_often_one_gap_is_split() {
    let mut ir = new_ir();
    let rw = &mut Rewriter::new(&mut ir);
    let (_, block) = holder(rw);
    let [first, last] = ["first", "last"].map(|name| op(rw, name, &[]));
    for round in 0..6000 {
        match round % 3 {
            0 => rw.position_after(first),
            1 => rw.position_before(last),
            _ => rw.position_at_start(block),
        }
        op(rw, "filler", &[]);
    }
    let ops: Vec<_> = block.ops(rw).collect();
    assert!(ops.len() == 6002 && ops.windows(2).all(|pair| pair[0].is_before(rw, pair[1])));
}

#[test]
fn a_clone_follows_forward_references() {
    let mut ir = new_ir();
    let rw = &mut Rewriter::new(&mut ir);
    let (root, _) = holder(rw);
    let seed = value(rw, "seed", &[]);
    let early = op(rw, "early", &[seed]);
    let late = value(rw, "late", &[]);
    rw.set_operand(early, 0, late);
    let copy = rw.at(None, |rw| rw.clone_op(root, &mut Mapping::new()));
    rw.set_insertion_point(None);
    rw.erase(root);
    assert_eq!(outline(rw, copy), "seed()[] early(late)[] late()[early]");
}

#[test]
fn the_insertion_point_outlives_its_op() {
    let mut ir = new_ir();
    let rw = &mut Rewriter::new(&mut ir);
    let (root, _) = holder(rw);
    let [_, b, _] = ["a", "b", "c"].map(|name| op(rw, name, &[]));
    rw.focus(b);
    rw.at(None, |rw| rw.erase(b));
    op(rw, "new", &[]);
    assert_eq!(outline(rw, root), "a()[] new()[] c()[]");
}

#[test]
fn of_symbols_that_share_a_name_the_first_is_found() {
    let mut ir = new_ir();
    let rw = &mut Rewriter::new(&mut ir);
    let (_, block) = holder(rw);
    let find = |ir: &terrace_ir::Ir| block.find_symbol(ir, "twin".into());
    assert_eq!(find(rw), None);
    let twins = [(); 4].map(|()| op(rw, "t.symbol", &[]));
    for position in [1, 0, 3, 2] {
        rw.set_attribute(twins[position], "sym_name", terrace_ir::Attribute::string("twin"));
    }
    for (erased, first) in [(2, Some(0)), (0, Some(1)), (1, Some(3)), (3, None)] {
        rw.erase(twins[erased]);
        assert_eq!(find(rw), first.map(|position: usize| twins[position]));
    }
}
