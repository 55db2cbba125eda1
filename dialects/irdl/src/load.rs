//! Loading dialects at run time, from the concise language or from the `irdl` dialect.

use terrace_interfaces::Inliner;
use terrace_ir::{Context, Diagnostic, DialectDef, Ir, Location, Name, Op, OpState, Rewriter, verify};
use terrace_irdl::{InlineUnlessBound, Natives, Scrutiny, load_syntax, parse_dialects};
use terrace_irdl_syntax::{Definition, Dialect, Field, is_concise};
use terrace_text::Source;

use crate::lower::lower;
use crate::raise::raise;
use crate::{irdl, optimize};

type Result<T> = std::result::Result<T, Diagnostic>;

/// The text of a file that defines dialects, in the concise language or in the `irdl` dialect.
#[derive(Clone, Copy)]
pub struct IrdlFile<'a> {
    name: Name,
    text: &'a str,
    optimizes: bool,
}

impl<'a> IrdlFile<'a> {
    /// `name` is what errors call the file.
    pub fn new(name: &str, text: &'a str) -> Self {
        Self { name: Name::new(name), text, optimizes: true }
    }

    /// Sets whether constraints are optimised, which they are by default. They accept the same either way.
    #[must_use]
    pub fn with_optimization(self, optimizes: bool) -> Self {
        Self { optimizes, ..self }
    }

    /// The definitions as a module of `ir`, whose context must know the `builtin` and `irdl` dialects.
    pub fn to_ir(self, ir: &mut Ir) -> Result<Op> {
        if is_concise(self.text) { self.lowered(ir, &parse_dialects(self.name, self.text)?) } else { self.parsed(ir) }
    }

    /// Adds the dialects to `context`, and returns them. If one fails to load, none is added.
    pub fn load(self, context: &mut Context, natives: Natives) -> Result<Vec<&'static DialectDef>> {
        let mut ir = scratch(context);
        if !is_concise(self.text) {
            let module = self.parsed(&mut ir)?;
            return register(context, self.name, raise_all(&ir, module)?, natives, Scrutiny::Basic);
        }
        let mut dialects = parse_dialects(self.name, self.text)?;
        // What cannot be lowered has a mistake, which the loader describes in the author's own terms.
        if self.optimizes
            && let Ok(optimized) = self.lowered(&mut ir, &dialects).and_then(|module| raise_all(&ir, module))
        {
            dialects.iter_mut().zip(optimized).for_each(|(written, optimized)| adopt_constraints(written, optimized));
        }
        register(context, self.name, dialects, natives, Scrutiny::Full)
    }

    fn parsed(self, ir: &mut Ir) -> Result<Op> {
        let module = terrace_text::parse(ir, Source::new(self.text, &self.name))?;
        self.finished(ir, module)
    }

    fn lowered(self, ir: &mut Ir, dialects: &[Dialect]) -> Result<Op> {
        let start = Location::file(self.name, 1, 1);
        let def = ir
            .context()
            .op_def("builtin.module")
            .ok_or_else(|| Diagnostic::error(start, "the builtin dialect is not registered"))?;
        let mut rw = Rewriter::new(ir);
        rw.set_current_location(start);
        let module = rw.create(&OpState::new(def));
        let body = rw.add_region(module);
        let block = rw.append_block(body, &[]);
        rw.position_at_end(block);
        for dialect in dialects {
            lower(&mut rw, self.name, dialect);
        }
        self.finished(ir, module)
    }

    fn finished(self, ir: &mut Ir, module: Op) -> Result<Op> {
        verify(ir, module)?;
        if self.optimizes {
            optimize(&mut Rewriter::new(ir), module);
        }
        Ok(module)
    }
}

/// Adds the dialects that the `irdl.dialect` ops in `root` define to `context`, and returns them.
pub fn load_from_ir(context: &mut Context, ir: &Ir, root: Op, natives: Natives) -> Result<Vec<&'static DialectDef>> {
    verify(ir, root)?;
    let file = root.location(ir).file_position().map_or(Name::new("irdl"), |position| position.0);
    register(context, file, raise_all(ir, root)?, natives, Scrutiny::Basic)
}

fn scratch(context: &Context) -> Ir {
    let mut context = context.clone();
    context.register(&irdl::DIALECT);
    Ir::new(context)
}

fn raise_all(ir: &Ir, root: Op) -> Result<Vec<Dialect>> {
    root.walk(ir).filter_map(|op| op.cast(ir)).map(|dialect| raise(ir, dialect)).collect()
}

fn register(
    context: &mut Context,
    file: Name,
    dialects: Vec<Dialect>,
    natives: Natives,
    scrutiny: Scrutiny,
) -> Result<Vec<&'static DialectDef>> {
    let mut taken = context.dialect_names();
    for name in dialects.iter().map(|dialect| &dialect.name) {
        if taken.contains(&Name::new(&name.text)) {
            let location = Location::file(file, name.position.line, name.position.column);
            return Err(Diagnostic::error(location, format!("a dialect named '{}' is already loaded", name.text)));
        }
        taken.push(Name::new(&name.text));
    }
    let loaded = load_syntax(file, dialects, natives, &|name| context.dialect(name), scrutiny)?;
    for &dialect in &loaded {
        context.register(dialect);
        if context.dialect_interface::<dyn Inliner>(dialect.name()).is_none() {
            context.attach::<dyn Inliner>(&dialect.name(), &InlineUnlessBound);
        }
    }
    Ok(loaded)
}

/// Takes the optimised constraints, and keeps the author's for messages.
fn adopt_constraints(written: &mut Dialect, mut optimized: Dialect) {
    fn definitions(dialect: &mut Dialect) -> impl Iterator<Item = &mut Definition> {
        [&mut dialect.types, &mut dialect.attributes, &mut dialect.ops].into_iter().flatten()
    }
    fn fields(definition: &mut Definition) -> impl Iterator<Item = &mut Field> {
        [&mut definition.variables, &mut definition.operands, &mut definition.results, &mut definition.properties]
            .into_iter()
            .flatten()
    }
    for (written, optimized) in definitions(written).zip(definitions(&mut optimized)) {
        debug_assert_eq!(written.variables.len(), optimized.variables.len(), "only variables are shared");
        for (field, better) in fields(written).zip(fields(optimized)) {
            field.written = Some(std::mem::replace(&mut field.constraint, better.constraint.clone()));
        }
    }
}
