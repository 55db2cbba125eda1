//! The module, and the functions, globals and aliases in it.

use std::fmt::Write;

use terrace_dialects_llvm::llvm::{self, Linkage, LinkageAttr, UnnamedAddr, Visibility};
use terrace_interfaces::Side;
use terrace_ir::{Attribute, Diagnostic, Op, TypedOp};

use crate::attributes::{convention, of_function};
use crate::body::Body;
use crate::spelling::{address_space, identifier, listed, quoted, words};
use crate::{Exporter, Spelt, refusal, unknown};

/// The properties that change what a symbol means, and that are not translated.
const REFUSED: [&str; 3] = ["reqd_work_group_size", "intel_reqd_sub_group_size", "target_specific_attrs"];

impl Exporter<'_> {
    pub(crate) fn module(mut self) -> Result<String, Diagnostic> {
        let (ir, module) = (self.ir, self.module);
        let (mut variables, mut functions, mut hooks) = (String::new(), String::new(), [Vec::new(), Vec::new()]);
        for op in module.regions(ir).into_iter().flat_map(|region| region.ops(ir)) {
            let refuse = |reason: String| refusal(ir, op, &reason);
            if let Some(name) = REFUSED.iter().find(|name| op.attribute(ir, name).is_some()) {
                return Err(refuse(format!("'{name}' is not supported")));
            }
            match op.def(ir).tag() {
                llvm::Func::TAG => self.function(llvm::Func::wrap(op), &mut functions)?,
                llvm::Global::TAG | llvm::Alias::TAG => {
                    let initial = self.initializer(op.region(ir, 0))?;
                    variables += &(self.variable(op, initial).map_err(refuse)? + "\n");
                }
                llvm::MlirGlobalCtors::TAG => self.hooks(op, "ctors", &mut hooks[0]).map_err(refuse)?,
                llvm::MlirGlobalDtors::TAG => self.hooks(op, "dtors", &mut hooks[1]).map_err(refuse)?,
                _ => variables += &self.other_item(op).map_err(refuse)?,
            }
        }
        for (name, entries) in ["ctors", "dtors"].into_iter().zip(hooks).filter(|list| !list.1.is_empty()) {
            let (count, entries) = (entries.len(), entries.join(", "));
            _ = writeln!(
                variables,
                "@llvm.global_{name} = appending global [{count} x {{ i32, ptr, ptr }}] [{entries}]"
            );
        }

        let mut head = String::new();
        for (attribute, keyword) in [("llvm.data_layout", "datalayout"), ("llvm.target_triple", "triple")] {
            if let Some(text) = module.attribute(ir, attribute).and_then(Attribute::as_str) {
                _ = writeln!(head, "target {keyword} = {}", quoted(text));
            }
        }
        for line in module.attribute(ir, "llvm.module_asm").and_then(Attribute::as_array).unwrap_or_default() {
            _ = writeln!(head, "module asm {}", quoted(line.as_bytes().unwrap_or_default()));
        }
        for (name, (_, definition)) in &self.structures {
            _ = writeln!(head, "{} = type {definition}", identifier('%', name));
        }
        let mut metadata = String::new();
        self.metadata.write(&mut metadata);
        let parts = [head.trim_end(), variables.trim_end(), functions.trim_end(), metadata.trim_end()];
        Ok(parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n") + "\n")
    }

    fn name_of(&self, op: Op) -> String {
        identifier('@', op.symbol_name(self.ir).map_or("", |name| name.as_str()))
    }

    fn keyword(&self, op: Op, property: &str, keyword: &'static str) -> &'static str {
        if op.def(self.ir).property_slot(property).and_then(|slot| op.property(self.ir, slot)).is_some() {
            keyword
        } else {
            ""
        }
    }

    /// The linkage unless it is external, `dso_local` and the visibility.
    fn linkage(&self, op: Op) -> String {
        let linkage = op.attribute(self.ir, "linkage").and_then(LinkageAttr::cast).map(LinkageAttr::value);
        let visibility = op.attribute(self.ir, "visibility_").and_then(Visibility::from_attribute);
        let is_local = matches!(linkage, Some(Linkage::Private | Linkage::Internal));
        words(&[
            linkage.filter(|&linkage| linkage != Linkage::External).map_or("", Linkage::keyword),
            self.keyword(op, "dso_local", "dso_local"),
            visibility.filter(|&given| given != Visibility::Default && !is_local).map_or("", Visibility::keyword),
        ])
    }

    fn unnamed_address(&self, op: Op) -> &'static str {
        let given = op.attribute(self.ir, "unnamed_addr").and_then(UnnamedAddr::from_attribute);
        given.filter(|&given| given != UnnamedAddr::Default).map_or("", UnnamedAddr::keyword)
    }

    /// The section, the comdat and the alignment, where they are given.
    fn placement(&self, op: Op) -> Vec<String> {
        let given = |name: &str| op.attribute(self.ir, name);
        let section = given("section").and_then(Attribute::as_str).map(|name| format!("section {}", quoted(name)));
        let group = given("comdat").and_then(|path| path.as_symbol_ref()?.last());
        let alignment = given("alignment").and_then(Attribute::as_i64).filter(|&bytes| bytes > 0);
        let group = group.map(|name| format!("comdat({})", identifier('$', name)));
        [section, group, alignment.map(|bytes| format!("align {bytes}"))].into_iter().flatten().collect()
    }

    /// A global or an alias. `initial` is what its region returns, if it has one.
    fn variable(&mut self, op: Op, mut initial: String) -> Spelt {
        let (ir, mut linkage) = (self.ir, self.linkage(op));
        let Some(global) = op.cast::<llvm::Global>(ir) else {
            let (sharing, ty) =
                (self.keyword(op, "thread_local_", "thread_local"), llvm::Alias::wrap(op).alias_type(ir));
            let head = words(&[&self.name_of(op), "=", &linkage, sharing, self.unnamed_address(op), "alias"]);
            // LLVM takes a constant expression here without its type.
            let starts =
                [" getelementptr ", " addrspacecast ", " inttoptr ", " bitcast "].map(|word| initial.find(word));
            let start = starts.into_iter().flatten().min().filter(|&start| !initial[..start].contains('@'));
            let target = &initial[start.map_or(0, |start| start + 1)..];
            return Ok(format!("{head} {}, {target}", self.ty(ty)?));
        };
        let ty = global.global_type(ir);
        match (global.value(ir), global.linkage(ir)) {
            _ if !initial.is_empty() => {}
            (Some(value), _) => initial = self.typed_constant(value, ty)?,
            (None, Linkage::External) => (initial, linkage) = (self.ty(ty)?, words(&["external", &linkage])),
            (None, Linkage::ExternWeak) => initial = self.ty(ty)?,
            (None, Linkage::Common) => initial = self.ty(ty)? + " zeroinitializer",
            (None, _) => initial = self.ty(ty)? + " undef",
        }
        let definition = words(&[
            &self.name_of(op),
            "=",
            &linkage,
            self.keyword(op, "thread_local_", "thread_local"),
            self.unnamed_address(op),
            &address_space(global.addr_space(ir)),
            self.keyword(op, "externally_initialized", "externally_initialized"),
            if global.constant(ir) { "constant" } else { "global" },
            &initial,
        ]);
        Ok(self.placement(op).iter().fold(definition, |line, clause| line + ", " + clause))
    }

    /// Adds the entries of a list of constructors or destructors.
    fn hooks(&mut self, op: Op, kind: &str, entries: &mut Vec<String>) -> Spelt<()> {
        let list = |name: &str| op.attribute(self.ir, name).and_then(Attribute::as_array).unwrap_or_default().iter();
        for ((&function, priority), &data) in list(kind).zip(list("priorities")).zip(list("data")) {
            let pointers = listed([function, data].map(|value| self.typed_constant(value, llvm::pointer_type())))?;
            entries.push(format!("{{ i32, ptr, ptr }} {{ i32 {}, {pointers} }}", priority.as_i64().unwrap_or(0)));
        }
        Ok(())
    }

    /// The lines for an op that is no function and no variable.
    fn other_item(&mut self, op: Op) -> Spelt {
        let ir = self.ir;
        if let Some(function) = op.cast::<llvm::IFunc>(ir) {
            let head = words(&[&self.name_of(op), "=", &self.linkage(op), self.unnamed_address(op), "ifunc"]);
            let types = self.types(&[function.i_func_type(ir), function.resolver_type(ir)])?;
            return Ok(format!("{head} {types} {}\n", identifier('@', &function.resolver(ir))));
        }
        if let Some(groups) = op.cast::<llvm::Comdat>(ir) {
            let selectors = groups.body(ir).ops(ir).filter_map(|op| op.cast::<llvm::ComdatSelector>(ir));
            let line = |one: llvm::ComdatSelector| {
                format!("{} = comdat {}\n", identifier('$', one.sym_name(ir)), one.comdat(ir).keyword())
            };
            return Ok(selectors.map(line).collect());
        }
        if let Some(linker) = op.cast::<llvm::LinkerOptions>(ir) {
            let options = linker.options(ir).iter().filter_map(|option| option.as_bytes());
            let options = listed(options.map(|option| Ok(format!("!{}", quoted(option)))))?;
            self.metadata.list("llvm.linker.options", format!("!{{{options}}}"));
            return Ok(String::new());
        }
        for &flag in op.cast::<llvm::ModuleFlags>(ir).ok_or_else(|| unknown(ir, op))?.flags(ir) {
            let flag = llvm::MlirModuleFlagAttr::cast(flag).ok_or_else(|| format!("{flag} is no module flag"))?;
            let value = match (flag.value().as_i64(), flag.value().as_bytes()) {
                (Some(number), _) => format!("i32 {number}"),
                (_, Some(text)) => format!("!{}", quoted(text)),
                _ => return Err(format!("the flag '{}' is no number and no string", flag.key())),
            };
            let (behavior, key) = (flag.behavior() as i64, quoted(flag.key()));
            self.metadata.list("llvm.module.flags", format!("!{{i32 {behavior}, !{key}, {value}}}"));
        }
        Ok(String::new())
    }

    fn function(&mut self, function: llvm::Func, out: &mut String) -> Result<(), Diagnostic> {
        let (ir, op) = (self.ir, *function);
        let has_body = !function.body(ir).is_empty(ir);
        let head = self.signature(function, has_body).map_err(|reason| refusal(ir, op, &reason))?;
        if !has_body {
            _ = writeln!(out, "declare {head}\n");
            return Ok(());
        }
        let location = op.walk(ir).map(|inner| inner.location(ir)).find(|place| place.file_position().is_some());
        let subprogram = location.and_then(|location| self.metadata.subprogram(function.sym_name(ir), location));
        let attached = subprogram.as_ref().map_or(String::new(), |subprogram| format!(" !dbg {}", subprogram.node));
        _ = writeln!(out, "define {head}{attached} {{");
        Body::new(self, function, subprogram)?.write(out)?;
        *out += "}\n\n";
        Ok(())
    }

    fn signature(&mut self, function: llvm::Func, names_arguments: bool) -> Spelt {
        let (ir, op, signature) = (self.ir, *function, function.signature(self.ir));
        let arguments = signature.input_types().into_iter().enumerate().map(|(position, ty)| {
            let name = if names_arguments { format!("%a{position}") } else { String::new() };
            Ok(words(&[&self.ty(ty)?, &self.parameter_attributes(op, Side::Arguments, position)?, &name]))
        });
        let arguments = listed(arguments.chain(signature.var_arg().then(|| Ok("...".into()))))?;
        let collector = function.garbage_collector(ir).map(|name| format!("gc {}", quoted(name)));
        let personality = function.personality(ir).map(|name| format!("personality ptr {}", identifier('@', &name)));
        Ok(words(&[
            &self.linkage(op),
            &convention(ir, op),
            &self.parameter_attributes(op, Side::Results, 0)?,
            &self.ty(signature.return_type())?,
            &format!("{}({arguments})", self.name_of(op)),
            self.unnamed_address(op),
            &of_function(ir, op)?,
            &self.placement(op).join(" "),
            &collector.unwrap_or_default(),
            &personality.unwrap_or_default(),
        ]))
    }
}
