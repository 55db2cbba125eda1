//! Reading and writing `.npy` files.

use terrace_runtime::{Tensor, element_named, npy};

fn file(version: u8, descriptor: &str, order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{descriptor}', 'fortran_order': {order}, 'shape': {shape}, }}\n");
    let length = &(header.len() as u32).to_le_bytes()[..if version == 1 { 2 } else { 4 }];
    [b"\x93NUMPY", &[version, 0][..], length, header.as_bytes(), data].concat()
}

fn tensor<'a>(element: &str, shape: &[i64], bytes: &'a [u8]) -> Tensor<'a> {
    Tensor::borrowed(element_named(element).unwrap(), shape, bytes).unwrap()
}

#[test]
fn other_orders_of_bytes_and_elements_are_undone() {
    let columns = file(2, ">i2", "True", "(2, 3)", &[0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 1, 6]);
    assert_eq!(npy::read(&columns, None).unwrap(), tensor("i16", &[2, 3], &[1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 1]));
    let complex = file(3, ">c8", "False", "()", &[1, 2, 3, 4, 5, 6, 7, 8]);
    assert_eq!(npy::read(&complex, None).unwrap(), tensor("complex<f32>", &[], &[4, 3, 2, 1, 8, 7, 6, 5]));
    assert_eq!(npy::read(&file(1, "|V2", "False", "(1,)", &[1, 2]), None).unwrap(), tensor("bf16", &[1], &[1, 2]));
}

#[test]
fn what_is_written_reads_back() {
    for element in ["i1", "i8", "ui16", "i32", "i64", "f16", "bf16", "f32", "f64", "complex<f64>", "f8E5M2"] {
        for shape in [&[][..], &[3], &[2, 0], &[2, 1, 2]] {
            let kind = element_named(element).unwrap();
            let original = Tensor::filled(kind, shape, |bytes| bytes.iter_mut().step_by(3).for_each(|byte| *byte = 1));
            let (original, mut written) = (original.unwrap(), Vec::new());
            npy::write(&original, &mut written).unwrap();
            assert_eq!((written.len() - original.bytes().len()) % 64, 0);
            assert_eq!(npy::read(&written, (element == "f8E5M2").then_some(kind)).unwrap(), original);
        }
    }
}

#[test]
fn narrow_integers_keep_their_sign() {
    let mut written = Vec::new();
    npy::write(&tensor("i4", &[2], &[15, 7]), &mut written).unwrap();
    assert_eq!(npy::read(&written, None).unwrap(), tensor("i8", &[2], &[255, 7]));
}

#[test]
fn corrupt_files_are_errors() {
    let whole = file(1, "<f4", "False", "(2,)", &[0; 8]);
    assert!((0..whole.len()).all(|end| npy::read(&whole[..end], None).is_err()));
    let huge = npy::read(&file(1, "<f4", "False", "(1000000000000,)", &[0; 8]), None).unwrap_err();
    assert_eq!(huge.to_string(), "its shape [1000000000000] calls for 4000000000000 bytes of data, but it has 8");
    for (descriptor, shape) in [("<f4", "(-1, -2)"), ("<f4", "(4611686018427387904, 4)"), ("|O", "(1,)"), ("<f4", "2")]
    {
        assert!(npy::read(&file(1, descriptor, "False", shape, &[0; 8]), None).is_err());
    }
}
