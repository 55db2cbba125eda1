use terrace_runtime_base::Layout;

#[test]
fn a_slice_visits_its_elements_in_row_major_order() {
    let slice = Layout::row_major(&[4, 6]).slice(&[1, 5], &[2, 3], &[2, -2]);
    assert_eq!(slice.positions().collect::<Vec<_>>(), [11, 9, 7, 23, 21, 19]);
    assert_eq!(slice.byte_span(4), Some(28..96));
    assert_eq!(slice.position(&[1, 2]), Ok(19));
    assert_eq!(slice.position(&[1, 3]), Err(1));
}

#[test]
fn unit_dimensions_do_not_break_a_run() {
    let whole = Layout::row_major(&[3, 4, 5]);
    assert_eq!(whole.contiguous_rank(), 3);
    assert_eq!(whole.slice(&[0, 0, 0], &[2, 1, 5], &[1, 1, 1]).contiguous_rank(), 2);
}

#[test]
fn impossible_shapes_have_no_allocation() {
    assert!(Layout::row_major(&[2, -1]).allocation(4).is_err());
    assert!(Layout::row_major(&[1 << 40, 1 << 40]).allocation(1).is_err());
    assert_eq!(Layout::row_major(&[1 << 40, 1 << 40, 0]).allocation(1), Ok((0, 0)));
}
