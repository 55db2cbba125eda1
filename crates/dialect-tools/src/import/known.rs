//! The C++ conditions of ODS's own library, and the constraints that mean exactly the same.

use terrace_irdl::scalar_type;

use super::constraint::Constraint;
use super::cpp::{between, integer, integers};

/// The classes whose instances a constraint accepts.
const CLASSES: &[(&str, &str)] = &[
    ("Type", "AnyType"),
    ("Attribute", "Any"),
    ("IndexType", "index"),
    ("NoneType", "none"),
    ("BFloat16Type", "bf16"),
    ("FloatTF32Type", "tf32"),
    ("ComplexType", "builtin.complex"),
    ("TupleType", "TupleOf"),
    ("ShapedType", "ShapedOf"),
    ("TensorType", "TensorOf"),
    ("RankedTensorType", "RankedTensorOf"),
    ("UnrankedTensorType", "UnrankedTensorOf"),
    ("MemRefType", "MemRefOf"),
    ("UnrankedMemRefType", "UnrankedMemRefOf"),
    ("BaseMemRefType", "BaseMemRefOf"),
    ("VectorType", "VectorOf"),
    ("ArrayAttr", "ArrayOf"),
    ("DenseArrayAttr", "DenseArrayOf"),
    ("DenseBoolArrayAttr", "DenseBoolArrayAttr"),
    ("DenseI32ArrayAttr", "DenseI32ArrayAttr"),
    ("DenseI64ArrayAttr", "DenseI64ArrayAttr"),
];

/// The classes that have their constraint's name.
const NAMESAKES: &str = "IntegerType FloatType FunctionType IntegerAttr FloatAttr BoolAttr UnitAttr StringAttr \
    SymbolRefAttr FlatSymbolRefAttr TypeAttr TypedAttr ElementsAttr DictionaryAttr AffineMapAttr IntegerSetAttr \
    LocationAttr";

/// Methods of the subject, and the choices that each accepts.
const TESTS: &[(&str, &[&str])] = &[
    ("isInteger()", &["IntegerType"]),
    ("isSignlessInteger()", &["SignlessInteger"]),
    ("isSignedInteger()", &["SignedInteger"]),
    ("isUnsignedInteger()", &["UnsignedInteger"]),
    ("isSignlessIntOrIndex()", &["SignlessIntegerOrIndex"]),
    ("isSignlessIntOrFloat()", &["SignlessInteger", "FloatType"]),
    ("isSignlessIntOrIndexOrFloat()", &["SignlessIntegerOrIndex", "FloatType"]),
    ("isIntOrIndex()", &["IntegerType", "index"]),
    ("isIntOrFloat()", &["IntegerType", "FloatType"]),
    ("isIntOrIndexOrFloat()", &["IntegerType", "index", "FloatType"]),
    ("isIndex()", &["index"]),
    ("isBF16()", &["bf16"]),
    ("isTF32()", &["tf32"]),
    ("hasStaticShape()", &["StaticShape"]),
    ("isStrided()", &["Strided"]),
    ("isScalable()", &["Scalable"]),
    ("getValue().isPowerOf2()", &["PowerOfTwo"]),
];

/// Methods that are compared with a number: the constraints for `==`, for `>=` and for `<=`.
const MEASURES: &[(&str, [&str; 3])] = &[
    ("getRank()", ["Rank", "MinRank", ""]),
    ("getNumElements()", ["ElementCount", "", ""]),
    ("getWidth()", ["Width", "", ""]),
    ("getIntOrFloatBitWidth()", ["Width", "", ""]),
    ("size()", ["Count", "MinCount", ""]),
    ("getInt()", ["", "AtLeast", "AtMost"]),
];

type Projection = fn(Constraint) -> Constraint;

/// Expressions for a part of the subject, and how a constraint on that part becomes one on the subject.
pub(super) const PROJECTIONS: &[(&str, Projection)] = &[
    ("cast<IntegerAttr>($_self).getType()", |ty| Constraint::of("IntegerAttr", [Constraint::any(), ty])),
    ("cast<FloatAttr>($_self).getType()", |ty| Constraint::of("FloatAttr", [Constraint::any(), ty])),
    ("cast<TypedAttr>($_self).getType()", |ty| Constraint::of("TypedAttr", [ty])),
    ("cast<ElementsAttr>($_self).getType()", |ty| Constraint::of("ElementsAttr", [ty])),
    ("cast<DenseIntElementsAttr>($_self).getType()", |ty| Constraint::of("DenseElementsAttr", [ty])),
    ("cast<DenseFPElementsAttr>($_self).getType()", |ty| Constraint::of("DenseElementsAttr", [ty])),
    ("cast<TypeAttr>($_self).getValue()", |ty| {
        Constraint::of("TypeAttr", Some(ty).filter(|ty| *ty != Constraint::word("AnyType")))
    }),
    ("cast<ComplexType>($_self).getElementType()", |ty| Constraint::of("builtin.complex", [ty])),
    ("cast<ShapedType>($_self).getElementType()", shaped_of),
    ("cast<VectorType>($_self).getElementType()", shaped_of),
    ("cast<TensorType>($_self).getElementType()", shaped_of),
    ("cast<MemRefType>($_self).getElementType()", shaped_of),
    ("$_self.getElementType()", shaped_of),
];

pub(super) fn shaped_of(element: Constraint) -> Constraint {
    Constraint::of("ShapedOf", [element])
}

fn scalar(name: String) -> Option<Constraint> {
    scalar_type(&name).map(|_| Constraint::word(name))
}

/// The constraint for the instances of a builtin class.
pub(super) fn class(name: &str) -> Option<Constraint> {
    let word = Constraint::word;
    let dense = |elements: &[&str]| {
        let element = Constraint::any_of(elements.iter().map(Constraint::word).collect());
        Some(Constraint::of("DenseElementsAttr", [shaped_of(element)]))
    };
    match name {
        "FixedVectorType" => Some(Constraint::all([word("VectorOf"), word("Scalable").negated()])),
        "ScalableVectorType" => Some(Constraint::all([word("VectorOf"), word("Scalable")])),
        "DenseIntElementsAttr" => dense(&["IntegerType", "index"]),
        "DenseFPElementsAttr" => dense(&["FloatType"]),
        _ if let Some(entry) = CLASSES.iter().find(|entry| entry.0 == name) => Some(word(entry.1)),
        _ if NAMESAKES.split_whitespace().any(|known| known == name) => Some(Constraint::word(name)),
        _ if let Some(format) = between(name, "Float", "Type") => scalar(format!("f{format}")),
        _ => Some(Constraint::of("DenseArrayOf", [scalar(between(name, "Dense", "ArrayAttr")?.to_lowercase())?])),
    }
}

/// The constraint for `$_self.call`.
pub(super) fn method(call: &str) -> Option<Constraint> {
    let sized = |method, prefix| scalar(format!("{prefix}{}", between(call, method, ")")?));
    match call {
        "hasRank()" => Some(Constraint::numeric("MinRank", [0])),
        "getValue().isNegative()" => Some(Constraint::numeric("AtMost", [-1])),
        "getValue().isStrictlyPositive()" => Some(Constraint::numeric("AtLeast", [1])),
        _ if let Some(test) = TESTS.iter().find(|test| test.0 == call) => {
            Some(Constraint::any_of(test.1.iter().map(Constraint::word).collect()))
        }
        _ if let Some(width) = between(call, "isInteger(", ")") => {
            Some(Constraint::all([Constraint::word("IntegerType"), Constraint::numeric("Width", [integer(width)?])]))
        }
        _ if let Some(format) = between(call, "isF", "()") => scalar(format!("f{format}")),
        _ if let Some(sizes) = between(call, "getShape()==ArrayRef<int64_t>({", "})") => {
            let sizes = integers(sizes)?;
            Some(if sizes.is_empty() { Constraint::numeric("Rank", [0]) } else { Constraint::numeric("Shape", sizes) })
        }
        _ => sized("isSignlessInteger(", "i")
            .or_else(|| sized("isSignedInteger(", "si"))
            .or_else(|| sized("isUnsignedInteger(", "ui"))
            .or_else(|| comparison(call)),
    }
}

fn comparison(call: &str) -> Option<Constraint> {
    let (rest, heads) = MEASURES.iter().find_map(|(measure, heads)| Some((call.strip_prefix(measure)?, heads)))?;
    let operators = [("==", 0, 0), (">=", 1, 0), ("<=", 2, 0), (">", 1, 1), ("<", 2, -1)];
    let (operator, which, shift) = operators.into_iter().find(|entry| rest.starts_with(entry.0))?;
    let bound = integer(&rest[operator.len()..])?.checked_add(shift)?;
    match heads[which] {
        "" if call.starts_with("getInt()") => Some(Constraint::word(bound)),
        "" => None,
        head => Some(Constraint::numeric(head, [bound])),
    }
}

/// The function of IRDL, around `source`, that does what the transformer of a `TypesMatchWith` does.
pub(super) fn transformer(code: &str, source: &str) -> Option<String> {
    let is_builtin = |class: &str| ["Shaped", "Vector", "Tensor", "RankedTensor", "MemRef"].contains(&class);
    let function = match code.trim_start_matches("::") {
        "$_self" | "cast<Type>($_self)" => "type",
        "getElementTypeOrSelf($_self)" => "element_type",
        "getI1SameShape($_self)" | "cast<ShapedType>($_self).clone(IntegerType::get($_self.getContext(),1))" => {
            "i1_like"
        }
        "cast<ComplexType>($_self).getElementType()" => "complex_element",
        "ComplexType::get($_self)" => "complex_of",
        "cast<FunctionType>($_self).getInputs()" => "inputs",
        "cast<FunctionType>($_self).getResults()" => "results",
        "memref::getTensorTypeFromMemRefType($_self)" => "tensor_like",
        _ if between(code, "cast<", "Type>($_self).getElementType()").is_some_and(is_builtin) => "element_type",
        _ => return None,
    };
    Some(format!("{function}({source})"))
}

/// `BuiltAs<…>` for the code that builds a vector of a builtin scalar.
pub(super) fn built_vector(code: &str) -> Option<Constraint> {
    let (sizes, element) =
        between(code.trim_end_matches(';'), "VectorType::get({", ")")?.split_once("},$_builder.get")?;
    let element = match element {
        _ if let Some(name) = between(element, "Type<", ">()") => class(name),
        _ if let Some(width) = between(element, "IntegerType(", ")") => scalar(format!("i{width}")),
        _ => scalar(element.strip_suffix("Type()")?.to_lowercase()),
    };
    let sizes: String = integers(sizes)?.iter().map(|size| format!("{size}x")).collect();
    Some(Constraint::of("BuiltAs", [Constraint::word(format!("parse(\"vector<{sizes}{}>\")", element?))]))
}
