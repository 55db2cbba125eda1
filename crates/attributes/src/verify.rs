//! The invariants of builtin types and attributes. Each check looks at one level: parts are verified on their own.

use crate::{Attribute, AttributeKind, DYNAMIC, DenseArray, DenseElements, Name, ParametricDef, Type, TypeKind};

const MAX_INTEGER_WIDTH: u32 = (1 << 24) - 1;

/// Returns the formatted message as an error unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        if $condition { Ok(()) } else { Err(Malformed(format!($($message)*))) }
    };
}

/// Why a type or an attribute is not valid, or cannot be made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Malformed(pub(crate) String);

impl std::fmt::Display for Malformed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Malformed {}

/// For a verifier of parameters, which gives a reason as text.
impl From<Malformed> for String {
    fn from(error: Malformed) -> Self {
        error.0
    }
}

impl Type {
    /// Says what is wrong with it, if anything. Its parts are not verified.
    pub fn verify(self) -> Result<(), Malformed> {
        match *self.kind() {
            TypeKind::Integer { width, .. } => {
                ensure!(width <= MAX_INTEGER_WIDTH, "an integer has at most {MAX_INTEGER_WIDTH} bits, not {width}")
            }
            TypeKind::Complex(part) => {
                ensure!(part.bit_width().is_some(), "the parts of a complex number are integers or floats, not {part}")
            }
            TypeKind::Tensor { element, .. } | TypeKind::UnrankedTensor { element } => {
                verify_sizes(self)?;
                ensure!(is_tensor_element(element), "a tensor cannot have elements of type {element}")
            }
            TypeKind::MemRef { element, .. } | TypeKind::UnrankedMemRef { element, .. } => verify_memref(self, element),
            TypeKind::Vector { shape, scalable, element } => {
                ensure!(shape.iter().all(|&size| size > 0), "the sizes of a vector must be constant and positive")?;
                ensure!(scalable.len() == shape.len(), "a vector needs one scalable flag for each dimension")?;
                ensure!(
                    is_vector_element(element),
                    "a vector cannot have elements of type {element}{}",
                    advice(element, "VectorElement")
                )
            }
            TypeKind::Opaque { dialect, .. } => verify_dialect_name(dialect),
            TypeKind::Dialect { def, parameters } => verify_instance(def, parameters),
            TypeKind::Index | TypeKind::None | TypeKind::Float(_) | TypeKind::Tuple(_) | TypeKind::Function { .. } => {
                Ok(())
            }
        }
    }
}

fn is_vector_element(ty: Type) -> bool {
    ty.constant_width().is_some() || is_element_by_choice(ty, "VectorElement")
}

/// Whether it is a type of an unknown dialect, a pointer, or a type that declares `interface`.
fn is_element_by_choice(ty: Type, interface: &str) -> bool {
    let is_declared = |name: &str| ty.declares(name) || ty.declares(&format!("{name}TypeInterface"));
    matches!(ty.kind(), TypeKind::Opaque { .. }) || is_declared("PtrLike") || is_declared(interface)
}

fn is_tensor_element(ty: Type) -> bool {
    is_number(ty) || matches!(ty.kind(), TypeKind::Opaque { .. } | TypeKind::Dialect { .. })
}

fn is_number(ty: Type) -> bool {
    ty.constant_width().is_some() || ty.is_complex() || ty.is_vector()
}

fn advice(element: Type, interface: &str) -> String {
    element
        .as_dialect()
        .map_or(String::new(), |_| format!(", since its definition lacks irdl.Interfaces ({interface})"))
}

fn verify_sizes(ty: Type) -> Result<(), Malformed> {
    match ty.shape().unwrap_or_default().iter().find(|&&size| size < 0 && size != DYNAMIC) {
        Some(size) => Err(Malformed(format!("a dimension cannot have the negative size {size}"))),
        None => Ok(()),
    }
}

fn verify_memref(ty: Type, element: Type) -> Result<(), Malformed> {
    use AttributeKind::{AffineMap, Bytes, Dialect, Dictionary, Integer, Opaque, Strided, String};
    verify_sizes(ty)?;
    let is_element = is_number(element) || element.is_memref_like() || is_element_by_choice(element, "MemRefElement");
    ensure!(is_element, "a memref cannot have elements of type {element}{}", advice(element, "MemRefElement"))?;
    if let Some((layout, rank)) = ty.layout().zip(ty.rank()) {
        let layout_rank = match *layout.kind() {
            AffineMap(map) => map.dim_count() as usize,
            Strided { strides, .. } => strides.len(),
            Opaque { .. } | Dialect { .. } => rank,
            _ => return Err(Malformed(format!("the layout of a memref is an affine map or strided, not {layout}"))),
        };
        ensure!(layout_rank == rank, "the memref has rank {rank}, but its layout has rank {layout_rank}")?;
    }
    let Some(space) = ty.memory_space() else { return Ok(()) };
    ensure!(
        matches!(
            space.kind(),
            Integer { .. } | String { .. } | Bytes { .. } | Dictionary(_) | Opaque { .. } | Dialect { .. }
        ),
        "a memory space is an integer, a string, a dictionary or a dialect's attribute, not {space}"
    )
}

fn verify_dialect_name(name: Name) -> Result<(), Malformed> {
    let is_valid = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$'));
    ensure!(is_valid, "'{name}' cannot be the name of a dialect")
}

fn verify_instance(def: &ParametricDef, parameters: &[Attribute]) -> Result<(), Malformed> {
    let (expected, found) = (def.parameter_names().len(), parameters.len());
    match def.behavior() {
        Some(behavior) => behavior.verify(parameters).map_err(Malformed),
        None => ensure!(found == expected, "{def:?} takes {expected} parameters, not {found}"),
    }
}

impl Attribute {
    /// Says what is wrong with it, if anything. Its parts are not verified.
    pub fn verify(self) -> Result<(), Malformed> {
        match *self.kind() {
            AttributeKind::Integer { ty, value } => {
                ensure!(ty.is_int_or_index(), "an integer cannot have type {ty}")?;
                ensure!(ty.constant_width() == Some(value.width()), "a {}-bit value is not of type {ty}", value.width())
            }
            AttributeKind::Float { ty, value } => {
                ensure!(ty.float_format() == Some(value.format()), "an {} value is not of type {ty}", value.format())
            }
            AttributeKind::SymbolRef(path) => ensure!(!path.is_empty(), "a symbol reference needs a name"),
            AttributeKind::DenseArray(DenseArray::Other { element, bytes }) => verify_dense_array(element, bytes),
            AttributeKind::Dense(elements) => verify_elements_type(elements.ty()),
            AttributeKind::Sparse { ty, indices, values } => verify_sparse(ty, indices, values),
            AttributeKind::DenseResource { ty, .. } => ensure!(ty.is_shaped(), "elements need a shaped type, not {ty}"),
            AttributeKind::Opaque { dialect, .. } => verify_dialect_name(dialect),
            AttributeKind::Dialect { def, parameters } => verify_instance(def, parameters),
            _ => Ok(()),
        }
    }
}

fn verify_dense_array(element: Type, bytes: &[u8]) -> Result<(), Malformed> {
    let Some(width) = element.bit_width().filter(|&width| width == 1 || width.is_multiple_of(8)) else {
        return Err(Malformed(format!("an array holds i1, or integers or floats of whole bytes, not {element}")));
    };
    let length = bytes.len();
    ensure!(length.is_multiple_of(width.div_ceil(8) as usize), "{length} bytes are no whole number of {element}")
}

fn verify_elements_type(ty: Type) -> Result<(), Malformed> {
    ensure!(ty.has_static_shape(), "elements need a type with a static shape, not {ty}")
}

fn verify_sparse(ty: Type, indices: DenseElements, values: DenseElements) -> Result<(), Malformed> {
    verify_elements_type(ty)?;
    let (indices_type, values_type) = (indices.ty(), values.ty());
    let Some(&[count]) = values_type.shape() else {
        return Err(Malformed(format!("sparse values must be a flat list, not {values_type}")));
    };
    ensure!(Some(values.element_type()) == ty.element_type(), "{values_type} cannot hold the values of {ty}")?;
    let shape = ty.shape().unwrap_or_default();
    let rank = shape.len();
    let has_row_for_each_value = match indices_type.shape() {
        Some(&[rows]) => rows == count && rank == 1,
        Some(&[rows, columns]) => rows == count && columns == rank as i64,
        _ => false,
    };
    let Some(coordinates) = indices.ints().filter(|_| has_row_for_each_value) else {
        return Err(Malformed(format!(
            "{count} sparse values of {ty} need {count} rows of {rank} indices, not {indices_type}"
        )));
    };
    let distinct_count = if indices.is_splat() { rank } else { usize::MAX };
    for (position, (coordinate, &size)) in coordinates.zip(shape.iter().cycle()).take(distinct_count).enumerate() {
        let is_inside = coordinate.to_i64().is_some_and(|coordinate| (0..size).contains(&coordinate));
        ensure!(is_inside, "sparse index #{} lies outside {ty}", position / rank)?;
    }
    Ok(())
}
