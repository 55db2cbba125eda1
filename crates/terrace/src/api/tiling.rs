//! Tiling and fusion, and the interface by which an op takes part in them.

pub use terrace_tiling::{
    Fused, PartialReduction, Tile, TileOptions, TiledNest, TiledOp, TiledReduction, Tiling, fuse_into_containing_op,
    split, tile, tile_and_fuse, tile_reduction, tiling_of,
};
