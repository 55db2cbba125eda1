use terrace_attributes::*;

use crate::prints;

fn at(line: u32) -> Location {
    Location::file("a.mlir".into(), line, 2)
}

#[test]
fn positions_of_any_size_read_back() {
    let file = Name::new("large.mlir");
    let numbers = [0, 1, (1 << 17) - 1, 1 << 17, (1 << 27) - 1, 1 << 27, u32::MAX];
    for (line, column) in numbers.into_iter().flat_map(|line| numbers.map(|column| (line, column))) {
        let location = FileLocations::new(file).at(line, column);
        assert_eq!(location.kind(), LocationKind::File { file, line, column });
        assert_eq!(location, Location::file_range(file, (line, column), (line, column)));
    }
}

#[test]
fn locations_print() {
    let named = Location::name("f".into(), Location::unknown());
    prints(Location::unknown(), "loc(unknown)");
    prints(Location::file_range("a".into(), (1, 2), (1, 5)), r#"loc("a":1:2 to :5)"#);
    prints(Location::file_range("a".into(), (1, 2), (3, 2)), r#"loc("a":1:2 to 3:2)"#);
    prints(Attribute::from(Location::call_site(named, at(1))), r#"loc(callsite("f" at "a.mlir":1:2))"#);
    prints(Location::fused(&[], Some(Attribute::i64(1))), "loc(fused<1 : i64>[unknown])");
}

#[test]
fn fusion_flattens_and_drops_repeats() {
    let pair = Location::fused(&[at(1), at(2)], None);
    assert_eq!(Location::fused(&[at(1), Location::unknown(), pair, at(1)], None), pair);
    assert_eq!(Location::fused(&[at(1), at(1)], None), at(1));
    assert!(Location::fused(&[], None).is_unknown());
    assert_eq!(Location::fused(&[pair], Some(Attribute::unit())).depth(), 3);
}

#[test]
fn the_first_position_is_found_at_any_depth() {
    let deep = (0..100_000).fold(at(7), |inner, _| Location::call_site(Location::unknown(), inner));
    assert_eq!(deep.file_position(), Some(("a.mlir".into(), 7, 2)));
}
