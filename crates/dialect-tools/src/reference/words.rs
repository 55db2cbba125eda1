//! A definition's invariants, as sentences.

use terrace_irdl_syntax::{BinaryOp, Definition, Expr, ExprKind};

use super::{code, list};

/// `{}` stands for the trait's arguments. An empty sentence is left out.
const TRAITS: &[(&str, &str)] = &[
    ("AllTypesMatch", "{} have the same type."),
    ("AllElementTypesMatch", "{} have the same element type."),
    ("AllRanksMatch", "{} have the same rank."),
    ("AllShapesMatch", "{} have the same shape."),
    ("AllElementCountsMatch", "{} have the same number of elements."),
    ("SameTypeOperands", "All operands have the same type."),
    ("SameOperandsShape", "All operands have compatible shapes."),
    ("SameOperandsElementType", "All operands have the same element type."),
    ("SameOperandsAndResultType", "All operands and results have the same type, but for dynamic sizes."),
    ("SameOperandsAndResultShape", "All operands and results have compatible shapes."),
    ("SameOperandsAndResultElementType", "All operands and results have the same element type."),
    ("SameOperandsAndResultRank", "All operands and results have the same rank."),
    ("SameVariadicOperandSize", "Its variadic operand groups are equally long."),
    ("SameVariadicResultSize", "Its variadic result groups are equally long."),
    ("Pure", "It is pure: it touches no memory, and may run anywhere."),
    ("NoMemoryEffect", "It touches no memory."),
    ("AlwaysSpeculatable", "It may run where it otherwise would not."),
    ("RecursiveMemoryEffects", "It has the effects of the ops inside it."),
    ("RecursivelySpeculatable", "It may run speculatively if the ops inside it may."),
    ("Commutative", "The order of its operands does not matter."),
    ("Idempotent", "Applying it twice is the same as applying it once."),
    ("Involution", "Applying it twice changes nothing."),
    ("Elementwise", "On vectors and tensors, it works element by element."),
    ("ElementwiseMappable", "On vectors and tensors, it works element by element."),
    ("ConstantLike", "It is a constant."),
    ("Terminator", "It ends a block."),
    ("ReturnLike", "It ends a block, and hands its operands to the op around it."),
    ("HasParent", "The op around it is one of {}."),
    ("IsolatedFromAbove", "Its regions use no value from outside."),
    ("SingleBlock", "Each region has one block at most."),
    (
        "SingleBlockImplicitTerminator",
        "Each region has one block at most, which ends in {}; the custom form may leave that out.",
    ),
    ("NoTerminator", "Its blocks need no terminator."),
    ("NoRegionArguments", "Its regions have no arguments."),
    ("GraphRegions", "In its regions, a value may be used before it is defined."),
    ("AffineScope", "Values defined directly in it are affine symbols."),
    ("AutomaticAllocationScope", "Stack allocations inside it end with it."),
    ("HasParallelRegion", "Its regions may run concurrently with themselves."),
    ("Symbol", "It is a symbol."),
    ("SymbolTable", "It holds symbols, whose names are unique."),
    ("AttrSizedOperandSegments", ""),
    ("AttrSizedResultSegments", ""),
];

const FUNCTIONS: &[(&str, &str)] = &[
    ("type", "the type of"),
    ("element_type", "the element type of"),
    ("rank", "the rank of"),
    ("shape", "the shape of"),
    ("element_count", "the number of elements of"),
    ("dynamic_dims", "the number of dynamic sizes in"),
    ("bit_width", "the bit width of"),
    ("len", "the length of"),
    ("sum", "the sum of"),
    ("product", "the product of"),
];

pub(super) fn invariants(definition: &Definition) -> Vec<String> {
    let variables = definition.variables.iter().map(|variable| {
        format!(
            "{} is the same wherever it appears, and meets {}.",
            code(&variable.name.text),
            code(&variable.shown().to_string())
        )
    });
    let traits =
        definition.traits.iter().map(|listed| match TRAITS.iter().find(|entry| listed.head() == Some(entry.0)) {
            Some((_, sentence)) => sentence.replace("{}", &list(listed.children())),
            None => format!("It has the trait {}.", code(&listed.to_string())),
        });
    let requirements = definition.requirements.iter().map(|requirement| sentence(&phrase(requirement)));
    let native = definition.verifier.iter().map(|_| "Native code checks more than is declared here.".to_owned());
    let all = variables.chain(traits).chain(requirements).chain(definition.effects.iter().map(effect)).chain(native);
    all.filter(|sentence| !sentence.is_empty()).collect()
}

fn effect(listed: &Expr) -> String {
    let subject = listed.children().first().map_or("memory".into(), |subject| code(&subject.to_string()));
    format!("It {}s {subject}.", listed.head().unwrap_or_default().to_lowercase())
}

fn sentence(phrase: &str) -> String {
    let mut letters = phrase.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}

fn phrase(written: &Expr) -> String {
    match (&written.kind, written.children()) {
        (ExprKind::Binary(op, _), [left, right]) if let Some(verb) = verb(*op) => {
            format!("{} {verb} {}", phrase(left), phrase(right))
        }
        (ExprKind::Call(name, _), [subject])
            if let Some((_, words)) = FUNCTIONS.iter().find(|entry| entry.0 == name) =>
        {
            format!("{words} {}", phrase(subject))
        }
        (ExprKind::Call(name, _), [subject, position]) if name == "dim" => {
            format!("size {} of {}", phrase(position), phrase(subject))
        }
        (ExprKind::Int(number), _) => number.to_string(),
        _ => code(&written.to_string()),
    }
}

fn verb(op: BinaryOp) -> Option<&'static str> {
    Some(match op {
        BinaryOp::Equal => "equals",
        BinaryOp::NotEqual => "differs from",
        BinaryOp::Less => "is less than",
        BinaryOp::LessOrEqual => "is at most",
        BinaryOp::Greater => "is more than",
        BinaryOp::GreaterOrEqual => "is at least",
        BinaryOp::Or => "or",
        _ => return None,
    })
}
