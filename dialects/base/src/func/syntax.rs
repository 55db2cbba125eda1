//! The custom form of functions, which the functions of other dialects share.

use terrace_interfaces::Side;
use terrace_ir::{Attribute, Dictionary, FunctionType, List, Op, OpState, SYMBOL_NAME, SYMBOL_VISIBILITY, Type};
use terrace_text::{Argument, Delimiter, OpParser, OpPrinter, OpSyntax, ParseResult, RegionStyle, Token};

const FUNCTION_TYPE: &str = "function_type";
const VISIBILITIES: [&str; 3] = ["public", "private", "nested"];
/// The attributes that have a place of their own in the custom form.
const SPELT_OUT: [&str; 5] = [SYMBOL_NAME, SYMBOL_VISIBILITY, FUNCTION_TYPE, "arg_attrs", "res_attrs"];

/// `private @name(%a: i32 {attributes}) -> (f32 {attributes}) attributes {…} { body }`, for any op with one region
/// and the properties `sym_name`, `function_type`, `arg_attrs` and `res_attrs`.
pub struct FunctionSyntax;

impl OpSyntax for FunctionSyntax {
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        let visibility = parser.eat_one_of(&VISIBILITIES).map(|which| VISIBILITIES[which]);
        let name = parser.parse_symbol_name()?;
        let signature = Signature::parse(parser)?;
        let position = parser.position();
        parser.parse_attr_dict_with_keyword(state)?;
        if let Some(name) = SPELT_OUT.iter().find(|name| state.attribute(name).is_some()) {
            return Err(
                parser.error_at(position, format_args!("'{name}' belongs in the signature, not in 'attributes'"))
            );
        }
        if let Some(visibility) = visibility {
            state.set_attribute(SYMBOL_VISIBILITY, Attribute::string(visibility));
        }
        state.set_attribute(SYMBOL_NAME, name.into());
        state.set_attribute(FUNCTION_TYPE, Attribute::of_type(signature.function_type().into()));
        signature.store_attributes(state);
        signature.parse_body(parser, state)
    }

    fn print(&self, printer: &mut OpPrinter, op: Op) {
        let ir = printer.ir();
        printer.text(" ");
        if let Some(visibility) = op.attribute(ir, SYMBOL_VISIBILITY).and_then(Attribute::as_str) {
            printer.text(visibility);
            printer.text(" ");
        }
        printer.symbol_name(op.symbol_name(ir).map_or("", |name| name.as_str()));
        if let Some(ty) = op.attribute(ir, FUNCTION_TYPE).and_then(|ty| ty.as_type()?.as_function()) {
            Signature::print(printer, op, ty);
        }
        printer.attr_dict_with_keyword(op, &SPELT_OUT);
        if !op.region(ir, 0).is_empty(ir) {
            printer.text(" ");
            printer.region(op.region(ir, 0), RegionStyle::WITHOUT_ARGUMENTS);
        }
    }
}

/// `(%a: i32 {attributes}) -> (f32 {attributes})` as written, for functions whose other parts have their own syntax.
#[doc(hidden)]
pub struct Signature {
    arguments: List<Argument>,
    results: List<(Type, Dictionary)>,
}

impl Signature {
    /// Reads the arguments and, after an arrow, the results.
    pub fn parse(parser: &mut OpParser) -> ParseResult<Self> {
        let mut are_named = None;
        let arguments = parser.collect_list(Delimiter::Paren, |parser| {
            let is_named = parser.at(Token::ValueName);
            if *are_named.get_or_insert(is_named) != is_named {
                return Err(parser.error("either all arguments have a name or none has"));
            }
            parser.parse_signature_argument()
        })?;
        let mut results = List::new();
        if parser.eat(Token::Arrow) {
            if parser.at(Token::LParen) {
                let result = |parser: &mut OpParser| Ok((parser.parse_type()?, parser.parse_optional_dictionary()?));
                results = parser.collect_list(Delimiter::Paren, result)?;
            } else {
                results.push((parser.parse_type()?, Dictionary::empty()));
            }
        }
        Ok(Self { arguments, results })
    }

    /// The types that were written.
    pub fn function_type(&self) -> FunctionType {
        let inputs: List<Type> = self.arguments.iter().map(|argument| argument.ty()).collect();
        FunctionType::new(&inputs, &self.results.iter().map(|result| result.0).collect::<List<_>>())
    }

    /// Sets `arg_attrs` and `res_attrs`, where any were written.
    pub fn store_attributes(&self, state: &mut OpState) {
        store_side(state, Side::Arguments, self.arguments.iter().map(|argument| argument.attributes()));
        store_side(state, Side::Results, self.results.iter().map(|result| result.1));
    }

    /// Reads the body into a region of `state`, which stays empty if no brace is next.
    pub fn parse_body(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult {
        let position = parser.position();
        let body = match parser.parse_optional_region(&self.arguments)? {
            Some(body) if body.is_empty(parser.ir()) => {
                return Err(parser.error_at(position, "expected non-empty function body"));
            }
            Some(body) => body,
            None => parser.rewriter().create_region(),
        };
        state.regions_mut().push(body);
        Ok(())
    }

    /// Prints the signature of the function `op`. The arguments have names if it has a body.
    pub fn print(printer: &mut OpPrinter, op: Op, ty: FunctionType) {
        let ir = printer.ir();
        let stored = |side: Side| op.attribute(ir, side.attribute_name()).and_then(Attribute::as_array);
        let entries = |all: Option<&'static [Attribute]>, position: usize| {
            all.and_then(|all| all.get(position)?.as_dictionary()).unwrap_or_default().entries()
        };
        let (of_arguments, of_results) = (stored(Side::Arguments), stored(Side::Results));
        let entry = op.region(ir, 0).entry_block(ir);
        printer.text("(");
        printer.comma_separated(ty.inputs().iter().enumerate(), |printer, (position, &ty)| match entry {
            Some(entry) => printer.signature_argument(entry.argument(ir, position), entries(of_arguments, position)),
            None => {
                printer.ty(ty);
                printer.optional_dictionary(entries(of_arguments, position));
            }
        });
        printer.text(")");
        if (0..ty.results().len()).all(|position| entries(of_results, position).is_empty()) {
            return printer.optional_arrow_types(ty.results());
        }
        printer.text(" -> (");
        printer.comma_separated(ty.results().iter().enumerate(), |printer, (position, &ty)| {
            printer.ty(ty);
            printer.optional_dictionary(entries(of_results, position));
        });
        printer.text(")");
    }
}

fn store_side(state: &mut OpState, side: Side, dictionaries: impl Iterator<Item = Dictionary> + Clone) {
    if dictionaries.clone().any(|dictionary| !dictionary.is_empty()) {
        let all: List<Attribute> = dictionaries.map(Attribute::from).collect();
        state.set_attribute(side.attribute_name(), Attribute::array(&all));
    }
}
