//! Random bits, the same as XLA's, from the counter-based generators of Salmon and others, "Parallel random numbers: as
//! easy as 1, 2, 3".

use std::f64::consts::TAU;

use terrace_dialects_stablehlo::stablehlo::{RngAlgorithm, RngDistribution};
use terrace_ir::{Attribute, DenseElements, InsertionPoint, Name, OpState, Signedness, Type};

use super::Lowered;
use crate::build::{Builder, Nest, Scalar, Tensor};
use crate::source::Source;

/// The global that counts the numbers that `stablehlo.rng` has drawn.
const COUNTER: &str = "stablehlo.rng_counter";
/// The key of `stablehlo.rng`, whose counter starts at 0.
const KEY: i64 = 0x243F_6A88_85A3_08D3;

fn unsigned(width: u32) -> Type {
    Type::integer(width, Signedness::Unsigned)
}

/// The low and the high word.
fn halves(long: Scalar) -> [Scalar; 2] {
    [long, long >> 32].map(|word| word.convert(unsigned(32)))
}

fn joined<'a>(low: Scalar<'a>, high: Scalar<'a>) -> Scalar<'a> {
    low.convert(unsigned(64)) | high.convert(unsigned(64)) << 32
}

/// Threefry-2x32 with 20 rounds.
fn threefry<'a>(counter: Scalar<'a>, key: Scalar<'a>) -> [Scalar<'a>; 2] {
    const ROTATIONS: [[i64; 4]; 2] = [[13, 15, 26, 6], [17, 29, 16, 24]];
    let ([low, high], [mut x, mut y]) = (halves(key), halves(counter));
    let keys = [low, high, low ^ high ^ 0x1BD1_1BDA];
    (x, y) = (x + keys[0], y + keys[1]);
    for injection in 1..=5 {
        for rotation in ROTATIONS[(injection - 1) % 2] {
            x = x + y;
            y = (y << rotation | y >> (32 - rotation)) ^ x;
        }
        (x, y) = (x + keys[injection % 3], y + keys[(injection + 1) % 3] + injection as i64);
    }
    [x, y]
}

/// Philox-4x32 with 10 rounds.
fn philox<'a>(counter: [Scalar<'a>; 2], key: Scalar<'a>) -> [Scalar<'a>; 4] {
    let ([[a, b], [c, d]], mut key) = (counter.map(halves), halves(key));
    (0..10).fold([a, b, c, d], |[a, b, c, d], _| {
        let [first, second] = [(a, 0xD251_1F53), (c, 0xCD9E_8D57)]
            .map(|(word, factor): (Scalar, i64)| halves(word.convert(unsigned(64)) * factor));
        let mixed = [second[1] ^ b ^ key[0], second[0], first[1] ^ d ^ key[1], first[0]];
        key = [key[0] + 0x9E37_79B9, key[1] + 0xBB67_AE85];
        mixed
    })
}

/// A counter of 128 bits, `steps` later.
fn advanced<'a>([low, high]: [Scalar<'a>; 2], steps: Scalar<'a>) -> [Scalar<'a>; 2] {
    let sum = low + steps;
    [sum, high + sum.lt(low).convert(high.ty)]
}

/// Calls `draw` for each of the elements of `shape`, with its position, and lays the words that it gives side by side
/// in a new dimension `dim`. Two words make an element of 64 bits.
fn interleave<'a>(
    builder: Builder<'a>,
    shape: &[i64],
    dim: usize,
    element: Type,
    words: usize,
    draw: &dyn Fn(Scalar<'a>) -> Vec<Scalar<'a>>,
) -> Tensor<'a> {
    let width = element.constant_width().expect("the op is verified");
    let mut wider = shape.to_vec();
    wider.insert(dim, 1);
    let elements = vec![element; if width > 32 { words / 2 } else { words }];
    let parts = Nest::over(builder, &wider, &elements).build(&|_, _| {
        let position = wider
            .iter()
            .enumerate()
            .fold(builder.index(0), |before, (dim, &size)| before * size + builder.counter(dim));
        let words = draw(position.convert(unsigned(64)));
        let bits: Vec<Scalar> =
            if width > 32 { words.chunks(2).map(|pair| joined(pair[0], pair[1])).collect() } else { words };
        bits.iter().map(|bits| bits.convert(unsigned(width)).bitcast(element)).collect()
    });
    builder.concatenate(&parts, dim)
}

/// The bits of shape `shape`, and the number of counter values that they take.
fn threefry_bits<'a>(shape: &[i64], element: Type, key: Scalar<'a>, counter: Scalar<'a>) -> (Tensor<'a>, i64) {
    let draw = |position| threefry(counter + position, key).to_vec();
    let mut drawn = if shape.is_empty() { vec![1] } else { shape.to_vec() };
    if element.constant_width() > Some(32) {
        return (interleave(key.builder, &drawn, 0, element, 2, &draw).reshape(shape), drawn.iter().product());
    }
    // The two words of a draw are neighbours along the first even dimension, or else the first longest.
    let longest = drawn.iter().position(|size| Some(size) == drawn.iter().max()).unwrap_or(0);
    let dim = drawn.iter().position(|size| size % 2 == 0).unwrap_or(longest);
    let (size, mut even) = (drawn[dim], drawn.clone());
    (drawn[dim], even[dim]) = ((size + 1) / 2, size + size % 2);
    let bits = interleave(key.builder, &drawn, dim + 1, element, 2, &draw).reshape(&even);
    (bits.narrow(dim, 0, size).reshape(shape), drawn.iter().product())
}

/// Like [`threefry_bits`].
fn philox_bits<'a>(shape: &[i64], element: Type, key: Scalar<'a>, counter: [Scalar<'a>; 2]) -> (Tensor<'a>, i64) {
    let (count, per_draw): (i64, _) = (shape.iter().product(), if element.constant_width() > Some(32) { 2 } else { 4 });
    let draws = (count + per_draw - 1) / per_draw;
    let bits =
        interleave(key.builder, &[draws], 1, element, 4, &|position| philox(advanced(counter, position), key).to_vec());
    (bits.reshape(&[draws * per_draw]).narrow(0, 0, count).reshape(shape), draws)
}

/// The state is a key and a counter, of 64 bits each. Philox takes the high half of its counter from a third number, or
/// else from the key.
pub(super) fn rng_bit_generator<'a>(op: &Source<'a>) -> Lowered<'a> {
    let (builder, state, output) = (op.builder, op.operand(0), op.result_types()[1]);
    let is_threefry = op.choice("rng_algorithm", RngAlgorithm::from_attribute) == Some(RngAlgorithm::THREEFRY);
    let width = state.element.constant_width().filter(|width| matches!(width, 32 | 64) && state.rank() == 1);
    let is_split = width == Some(32);
    if !width.is_some_and(|width| matches!(i64::from(width) * state.count(), 128 | 192)) {
        return Err("cannot be lowered: its state must be a list of 128 or 192 bits, in numbers of 32 or 64".into());
    }
    let numbers: Vec<Scalar> = (0..state.count()).map(|position| state.at(&[builder.index(position)]).bits()).collect();
    let mut longs: Vec<Scalar> =
        if is_split { numbers.chunks(2).map(|pair| joined(pair[0], pair[1])).collect() } else { numbers };
    let (shape, element) = (output.shape().unwrap_or_default(), output.element_or_self());
    let counter = [longs[1], longs[2 % longs.len()]];
    let (bits, draws) = match is_threefry {
        _ if shape.contains(&0) => (builder.empty(shape, element), 0),
        true => threefry_bits(shape, element, longs[0], counter[0]),
        false => philox_bits(shape, element, longs[0], counter),
    };
    let next = advanced(counter, counter[0].constant(draws));
    longs.iter_mut().skip(1).zip(next).take(if is_threefry { 1 } else { 2 }).for_each(|(long, new)| *long = new);
    let numbers: Vec<Scalar> = if is_split { longs.into_iter().flat_map(halves).collect() } else { longs };
    let numbers: Vec<Scalar> = numbers.iter().map(|number| number.bitcast(state.element)).collect();
    Ok(vec![builder.tensor_of(state.shape, &numbers), bits])
}

/// Takes `count` values from the global counter, which is made at its first use, and gives the first.
fn reserve<'a>(op: &Source<'a>, count: i64) -> Result<Scalar<'a>, String> {
    let (builder, ty) = (op.builder, Type::tensor(&[], Type::int(64)));
    let (name, symbol) = (Name::new(COUNTER), Attribute::symbol_ref(Name::new(COUNTER)));
    let store = builder.with(|rw| {
        let (table, mut global) =
            (op.op.enclosing_symbol_table(rw)?, OpState::new(rw.context().op_def("ml_program.global")?));
        if table.find_symbol(rw, name).is_none() {
            global.set_attribute("sym_name", name.into());
            global.set_attribute("sym_visibility", Attribute::string("private"));
            global.set_attribute("type", Attribute::of_type(ty));
            global.set_attribute("is_mutable", Attribute::unit());
            global.set_attribute("value", DenseElements::splat(ty, Attribute::i64(0)).into());
            let start = InsertionPoint::start(rw, table.symbol_block(rw)?);
            rw.at(start, |rw| rw.create(&global));
        }
        rw.context().op_def("ml_program.global_store").map(OpState::new)
    });
    let mut store = store.ok_or("cannot be lowered without a module and the dialect 'ml_program'")?;
    let first = builder.tensor(builder.create("ml_program.global_load", &[], ty, &[("global", symbol)])).only();
    store.operands_mut().push(builder.tensor_of(&[], &[first + count]).value);
    store.set_attribute("global", symbol);
    builder.with(|rw| rw.create(&store));
    Ok(first.unsigned())
}

/// A number from 0 to below 1, which `ty` holds exactly.
fn fraction(bits: Scalar, ty: Type) -> Scalar {
    let digits = ty.float_format().expect("the type is a float").precision() as i32;
    (bits >> i64::from(64 - digits)).convert(Type::f64()) * 2f64.powi(-digits)
}

pub(super) fn rng<'a>(op: &Source<'a>) -> Lowered<'a> {
    let (builder, shape, element) = (op.builder, op.shape(), op.element());
    let is_normal = op.choice("rng_distribution", RngDistribution::from_attribute) == Some(RngDistribution::NORMAL);
    let (a, b, count) = (op.operand(0).only(), op.operand(1).only(), shape.iter().product());
    let first = reserve(op, count)?;
    let numbers = builder.generate(&[count], element, &|position| {
        let words = philox([first + position[0].convert(first.ty), first.constant(0)], first.constant(KEY));
        let (bits, more, double) = (joined(words[0], words[1]), joined(words[2], words[3]), Type::f64());
        if is_normal {
            let radius = ((-fraction(bits, double) + 1).ln() * -2).sqrt();
            (a.convert(double) + b.convert(double) * radius * (fraction(more, double) * TAU).function("cos"))
                .convert(element)
        } else if element.is_float() {
            let (low, high) = (a.convert(double), b.convert(double));
            let number = (low + (high - low) * fraction(bits, element)).convert(element);
            number.unless(number.ge(b), a)
        } else {
            let (low, high) = (a.convert(bits.ty), b.convert(bits.ty));
            (low + bits % (high - low).max(1)).convert(element)
        }
    });
    Ok(vec![numbers.reshape(shape)])
}
