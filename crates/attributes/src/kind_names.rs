//! The names by which definitions and interface models refer to a whole kind of type or attribute.

use crate::{Attribute, AttributeKind, LocationKind, Type, TypeKind};

impl Type {
    /// Its kind, such as `builtin.integer` or `geo.point`.
    pub fn kind_name(self) -> &'static str {
        match self.kind() {
            TypeKind::Index => "builtin.index",
            TypeKind::None => "builtin.none",
            TypeKind::Integer { .. } => "builtin.integer",
            TypeKind::Float(_) => "builtin.float",
            TypeKind::Complex(_) => "builtin.complex",
            TypeKind::Tuple(_) => "builtin.tuple",
            TypeKind::Function { .. } => "builtin.function",
            TypeKind::Tensor { .. } => "builtin.tensor",
            TypeKind::UnrankedTensor { .. } => "builtin.unranked_tensor",
            TypeKind::MemRef { .. } => "builtin.memref",
            TypeKind::UnrankedMemRef { .. } => "builtin.unranked_memref",
            TypeKind::Vector { .. } => "builtin.vector",
            TypeKind::Opaque { .. } => "builtin.opaque",
            TypeKind::Dialect { def, .. } => def.full_name().as_str(),
        }
    }
}

impl Attribute {
    /// Its kind, such as `builtin.integer` or `geo.at`.
    pub fn kind_name(self) -> &'static str {
        match self.kind() {
            AttributeKind::Unit => "builtin.unit",
            AttributeKind::Integer { .. } => "builtin.integer",
            AttributeKind::Float { .. } => "builtin.float",
            AttributeKind::String { .. } | AttributeKind::Bytes { .. } => "builtin.string",
            AttributeKind::Type(_) => "builtin.type",
            AttributeKind::Array(_) => "builtin.array",
            AttributeKind::Dictionary(_) => "builtin.dictionary",
            AttributeKind::SymbolRef(_) => "builtin.symbol_ref",
            AttributeKind::AffineMap(_) => "builtin.affine_map",
            AttributeKind::IntegerSet(_) => "builtin.integer_set",
            AttributeKind::Strided { .. } => "builtin.strided_layout",
            AttributeKind::DenseArray(_) => "builtin.dense_array",
            AttributeKind::Dense(dense) if dense.holds_strings() => "builtin.dense_string_elements",
            AttributeKind::Dense(_) => "builtin.dense_int_or_fp_elements",
            AttributeKind::Sparse { .. } => "builtin.sparse_elements",
            AttributeKind::DenseResource { .. } => "builtin.dense_resource_elements",
            AttributeKind::Distinct { .. } => "builtin.distinct",
            AttributeKind::Location(location) => match location.kind() {
                LocationKind::Unknown => "builtin.unknown_loc",
                LocationKind::Name { .. } => "builtin.name_loc",
                LocationKind::CallSite { .. } => "builtin.call_site_loc",
                LocationKind::Fused { .. } => "builtin.fused_loc",
                _ => "builtin.file_line_range",
            },
            AttributeKind::Opaque { .. } => "builtin.opaque",
            AttributeKind::Dialect { def, .. } => def.full_name().as_str(),
        }
    }
}
