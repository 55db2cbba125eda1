//! A dialect that uses the interfaces.

use terrace_bytecode::{Decoder, DialectBytecode, Encoder, Inline, InlineProperties, OpBytecode, Origin, Result};
use terrace_ir::{Attribute, Context, Diagnostic, Op, Rewriter, Type};
use terrace_irdl::{Natives, load_dialects};

const DEFINITION: &str = r#"irdl.Dialect toy {
  irdl.Version "VERSION"
  irdl.Type ring { irdl.Parameters (modulus: I64Attr) }
  irdl.Type plain {}
  irdl.Attribute wrap { irdl.Parameters (content: AnyAttr) }
  irdl.Operation function {
    irdl.Attributes (sym_name: StringAttr)
    irdl.Regions (body)
    irdl.Traits (IsolatedFromAbove)
  }
  irdl.Operation gather {
    irdl.Operands (first: Variadic<Any>, second: Variadic<Any>, third: Optional<Any>)
    irdl.Results (results: Variadic<Any>)
    irdl.Attributes (axis: I64Attr, title: Optional<StringAttr>)
  }
  irdl.Operation loose {
    irdl.Attributes (size: I64Attr)
    irdl.Traits (PropertiesAsAttributes)
  }
  irdl.Operation flags {
    irdl.Results (result: Any)
    irdl.Attributes (bits: I32Attr, exact: AnyAttr)
  }
}"#;

const RING_CODE: u64 = 40;

/// Encodes `!toy.ring` alone, and marks a module that comes from an older version.
struct Encodings;

impl DialectBytecode for Encodings {
    fn read_type(&self, decoder: &mut Decoder) -> Result<Option<Type>> {
        if decoder.varint()? != RING_CODE {
            return Ok(None);
        }
        let ring = decoder.context().dialect("toy").and_then(|toy| toy.parametric(true, "ring")).unwrap();
        Ok(Some(Type::dialect(ring.def(), &[Attribute::i64(decoder.signed_varint()?)])))
    }

    fn write_type(&self, encoder: &mut Encoder, ty: Type) -> bool {
        encoder.varint(RING_CODE);
        let Some((_, [modulus])) = ty.as_dialect() else { return false };
        encoder.signed_varint(modulus.as_i64().unwrap());
        true
    }

    fn upgrade(&self, rw: &mut Rewriter, module: Op, origin: Origin) -> Result<(), Diagnostic> {
        let current = rw.context().dialect("toy").unwrap().version();
        if let Some(old) = origin.dialect_version().filter(|version| version.numbers() < current) {
            rw.set_attribute(module, "upgraded", Attribute::string(&format!("{old} by {}", origin.producer())));
        }
        Ok(())
    }
}

/// A context with `toy` at `version`, or with none if that is empty, and without its encodings.
pub fn bare(version: &str) -> Context {
    let definition = DEFINITION.replace("VERSION", version).replace(r#"irdl.Version """#, "");
    let mut context = Context::new();
    context.register(load_dialects("toy.irdl", &definition, Natives::new(), &|_| None).unwrap()[0]);
    context.set_allows_unregistered(true);
    context
}

/// Like [`bare`], with the encodings.
pub fn context(version: &str) -> Context {
    let mut context = bare(version);
    context.attach::<dyn DialectBytecode>("toy", &Encodings);
    context.attach::<dyn OpBytecode>(
        "toy.flags",
        &const { InlineProperties::new(&[("exact", Inline::Flag), ("bits", Inline::I32)]) },
    );
    context
}
