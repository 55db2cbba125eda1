//! The transformations that know an op only through [`Tiling`](crate::Tiling).

mod carried;
mod containing;
mod fuse;
mod grid;
mod reduction;
mod slices;
mod split;
mod tile;

pub use containing::{Fused, fuse_into_containing_op};
pub use fuse::tile_and_fuse;
pub use grid::{TileOptions, normalize_forall};
pub use reduction::{TiledReduction, tile_reduction};
pub use split::split;
pub use tile::{TiledNest, tile};
