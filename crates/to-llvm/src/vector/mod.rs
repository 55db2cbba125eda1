//! The ops of the vector dialect that remain once it is lowered to rows.

mod lanes;
mod memory;
mod print;

use crate::patterns::Patterns;

pub fn populate(patterns: &mut Patterns) {
    lanes::populate(patterns);
    memory::populate(patterns);
    patterns.add(print::print);
}
