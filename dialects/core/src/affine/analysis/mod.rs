//! What affine loops do to memory, and which of their iterations depend on each other.

mod buffers;
mod constraints;
mod dependence;

pub(super) use buffers::{Buffer, Touch, touches};
pub(super) use constraints::{Constraints, Instance, is_never_negative};
pub(super) use dependence::{Dependence, Direction, element, find_conflict};
