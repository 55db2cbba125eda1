//! The text of types, attributes and locations.

mod attribute;
mod elements;
mod location;
mod tokens;
mod types;

pub use tokens::is_bare_identifier;

use std::{fmt, io};

use rustc_hash::FxHashMap;

use crate::{
    Attribute, Child, DenseElements, Dictionary, DistinctId, FunctionType, Location, Name, ParametricDef, Resource,
    Type,
};

/// How much text gathers before it goes to the sink.
const FLUSH_SIZE: usize = 1 << 16;

/// How large constants are printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AttrPrintOptions {
    /// Constants with more elements than this print as `dense_resource<__elided__>`, unless they are splats.
    pub elide_elements_above: Option<usize>,
    /// Constants with more elements than this print as a hex string, unless they are splats. The default is 100.
    pub hex_elements_above: Option<usize>,
}

impl Default for AttrPrintOptions {
    fn default() -> Self {
        Self { elide_elements_above: None, hex_elements_above: Some(100) }
    }
}

/// Lets the printer of a whole file name what an [`AttrPrinter`] prints, and learn what that is.
pub trait PrintHooks {
    /// Called before each type, attribute and location, nested ones too. An answer, with its `!` or `#`, is printed in
    /// its place.
    fn alias(&mut self, _item: Child) -> Option<&str> {
        None
    }

    /// Called after an item for which [`alias`](Self::alias) had no answer has been printed.
    fn printed(&mut self, _item: Child) {}

    /// The number in `distinct[…]`. Without an answer, the printer counts them as it meets them.
    fn distinct_number(&mut self, _id: DistinctId) -> Option<usize> {
        None
    }

    /// Called for each resource that is mentioned; gives the key to print.
    fn resource_key(&mut self, resource: Resource) -> Name {
        resource.key()
    }
}

/// Appends MLIR text to a buffer, which it may stream to a sink.
#[derive(Default)]
pub struct AttrPrinter<'a> {
    buffer: Vec<u8>,
    options: AttrPrintOptions,
    hooks: Option<&'a mut dyn PrintHooks>,
    sink: Option<&'a mut dyn io::Write>,
    /// The first failure of the sink, after which text is dropped.
    error: Option<io::Error>,
    /// The number of callers that will look back at the buffer, so that it must not be flushed.
    holds: u32,
    distinct_numbers: FxHashMap<DistinctId, usize>,
}

impl<'a> AttrPrinter<'a> {
    /// A printer with an empty buffer, no hooks and no sink.
    #[doc(hidden)]
    pub fn new(options: AttrPrintOptions) -> Self {
        Self { options, ..Self::default() }
    }

    /// Asks `hooks` for aliases, and tells it what is printed.
    #[must_use]
    #[doc(hidden)]
    pub fn with_hooks(self, hooks: &'a mut dyn PrintHooks) -> Self {
        Self { hooks: Some(hooks), ..self }
    }

    /// Streams large constants to `sink`, along with all text before them. End with [`flush`](Self::flush).
    #[must_use]
    #[doc(hidden)]
    pub fn with_sink(self, sink: &'a mut dyn io::Write) -> Self {
        Self { sink: Some(sink), ..self }
    }

    /// How it prints large constants.
    #[doc(hidden)]
    pub fn options(&self) -> AttrPrintOptions {
        self.options
    }

    /// The text that has not gone to the sink.
    #[inline]
    #[doc(hidden)]
    pub fn buffer(&self) -> &[u8] {
        &self.buffer
    }

    /// The text that has not gone to the sink, to append to or to clear.
    #[inline]
    #[doc(hidden)]
    pub fn buffer_mut(&mut self) -> &mut Vec<u8> {
        &mut self.buffer
    }

    /// The text that has not gone to the sink.
    #[doc(hidden)]
    pub fn into_bytes(self) -> Vec<u8> {
        self.buffer
    }

    /// The text that has not gone to the sink.
    #[doc(hidden)]
    pub fn into_string(self) -> String {
        String::from_utf8(self.buffer).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
    }

    /// Sends the buffer to the sink, if there is one and enough has gathered.
    #[inline]
    #[doc(hidden)]
    pub fn flush_if_full(&mut self) {
        if self.buffer.len() >= FLUSH_SIZE && self.holds == 0 {
            self.drain();
        }
    }

    /// Sends the buffer to the sink, if there is one, and reports the sink's first failure.
    #[doc(hidden)]
    pub fn flush(&mut self) -> io::Result<()> {
        self.drain();
        self.error.take().map_or(Ok(()), Err)
    }

    fn drain(&mut self) {
        let Some(sink) = &mut self.sink else { return };
        if self.error.is_none() {
            self.error = sink.write_all(&self.buffer).err();
        }
        self.buffer.clear();
    }

    /// Prints the alias of `item`, or else whatever `print` does.
    #[inline]
    fn aliased(&mut self, item: Child, print: impl FnOnce(&mut Self)) {
        if let Some(alias) = self.hooks.as_mut().and_then(|hooks| hooks.alias(item)) {
            return self.buffer.extend_from_slice(alias.as_bytes());
        }
        print(self);
        if let Some(hooks) = &mut self.hooks {
            hooks.printed(item);
        }
    }

    /// Prints an item in full, as in the definition of its alias. Its parts may still print as aliases.
    #[doc(hidden)]
    pub fn alias_definition(&mut self, item: Child) {
        match item {
            Child::Type(ty) => self.spell_type(ty),
            Child::Attribute(attr) => self.spell_attribute(attr, attribute::TypeSuffix::Always),
            Child::Location(location) => self.enclosed("loc(", ")", |p| p.spell_location(location)),
        }
    }

    /// `#dialect.body` if the body is a name and perhaps something in angle brackets; `#dialect<body>` otherwise.
    fn dialect_item(&mut self, sigil: &str, dialect: Name, body: impl FnOnce(&mut Self)) {
        self.text(sigil);
        self.text(&dialect);
        self.text(".");
        let start = self.buffer.len();
        self.holds += 1;
        body(self);
        self.holds -= 1;
        let body = &self.buffer[start..];
        let name = body.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_')).count();
        if !(body.first().is_some_and(u8::is_ascii_alphabetic) && matches!(body[name..], [] | [b'<', .., b'>'])) {
            self.buffer[start - 1] = b'<';
            self.text(">");
        }
    }

    fn instance(&mut self, def: &ParametricDef, parameters: &[Attribute]) {
        self.dialect_item(if def.is_type() { "!" } else { "#" }, def.dialect(), |p| {
            p.text(&def.mnemonic());
            p.parameters(def, parameters);
        });
    }

    fn parameters(&mut self, def: &ParametricDef, parameters: &[Attribute]) {
        match def.behavior() {
            Some(behavior) => behavior.print(parameters, self),
            None if parameters.is_empty() => {}
            None => self.enclosed("<", ">", |p| p.comma_separated(parameters, |p, &attr| p.attr(attr))),
        }
    }

    /// Prints what follows the mnemonic, and returns whether that is anything.
    fn stripped_instance(&mut self, (def, parameters): (&ParametricDef, &[Attribute])) -> bool {
        let start = self.buffer.len();
        self.holds += 1;
        self.parameters(def, parameters);
        self.holds -= 1;
        self.buffer.len() > start
    }
}

impl fmt::Write for AttrPrinter<'_> {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.text(text);
        Ok(())
    }
}

/// Makes `Display` and `Debug` print MLIR text, without aliases.
macro_rules! formats_as_text {
    ($($type:ty => $print:ident),*) => {$(
        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let mut printer = AttrPrinter::default();
                printer.$print((*self).into());
                f.pad(&printer.into_string())
            }
        }

        impl fmt::Debug for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    )*};
}

formats_as_text! {
    Type => ty, FunctionType => ty, Attribute => attr, Dictionary => attr, DenseElements => attr, Location => location
}
