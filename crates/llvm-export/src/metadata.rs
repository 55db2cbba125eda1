//! Metadata nodes, and the line tables that locations become.

use std::fmt::Write;
use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use terrace_ir::{Location, Name};

use crate::spelling::quoted;

#[derive(Default)]
pub struct Metadata {
    /// Each node once, numbered by its position.
    nodes: IndexSet<String>,
    named: IndexMap<&'static str, Vec<String>>,
    unit: Option<String>,
}

/// The debug information of a function.
pub struct Subprogram {
    pub node: String,
    file: Name,
}

impl Metadata {
    /// The reference to the node that `text` spells.
    pub fn node(&mut self, text: String) -> String {
        format!("!{}", self.nodes.insert_full(text).0)
    }

    /// Adds a node to the list `!name`.
    pub fn list(&mut self, name: &'static str, text: String) -> String {
        let node = self.node(text);
        let listed = self.named.entry(name).or_default();
        if !listed.contains(&node) {
            listed.push(node.clone());
        }
        node
    }

    fn file(&mut self, path: Name) -> String {
        let path = Path::new(path.as_str());
        let (directory, name) = path.parent().zip(path.file_name()).unwrap_or((Path::new(""), path.as_os_str()));
        let [name, directory] = [name, directory.as_os_str()].map(|part| quoted(part.as_encoded_bytes()));
        self.node(format!("!DIFile(filename: {name}, directory: {directory})"))
    }

    fn unit(&mut self, file: &str) -> String {
        if self.unit.is_none() {
            let fields = "language: DW_LANG_C, producer: \"Terrace\", isOptimized: true, emissionKind: LineTablesOnly";
            self.unit = Some(self.list("llvm.dbg.cu", format!("distinct !DICompileUnit(file: {file}, {fields})")));
            self.list("llvm.module.flags", "!{i32 2, !\"Debug Info Version\", i32 3}".into());
        }
        self.unit.clone().unwrap_or_default()
    }

    /// Describes the function `name`, if it has a place in a file.
    pub fn subprogram(&mut self, name: &str, location: Location) -> Option<Subprogram> {
        let (path, line, _) = location.file_position()?;
        let (name, file, ty) = (quoted(name), self.file(path), self.node("!DISubroutineType(types: !{})".into()));
        let unit = self.unit(&file);
        let node = self.node(format!(
            "distinct !DISubprogram(name: {name}, scope: {file}, file: {file}, line: {line}, type: {ty}, \
             scopeLine: {line}, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: {unit})"
        ));
        Some(Subprogram { node, file: path })
    }

    /// An instruction's location, which is on line 0 if it has no place in a file.
    pub fn location(&mut self, function: &Subprogram, location: Location) -> String {
        let (path, line, column) = location.file_position().unwrap_or((function.file, 0, 0));
        let mut scope = function.node.clone();
        if path != function.file {
            let file = self.file(path);
            scope = self.node(format!("!DILexicalBlockFile(scope: {scope}, file: {file}, discriminator: 0)"));
        }
        // LLVM has 16 bits for a column, and 0 means that it is unknown.
        let column = u16::try_from(column).unwrap_or(0);
        self.node(format!("!DILocation(line: {line}, column: {column}, scope: {scope})"))
    }

    pub fn write(&self, out: &mut String) {
        for (name, nodes) in &self.named {
            _ = writeln!(out, "!{name} = !{{{}}}", nodes.join(", "));
        }
        for (number, node) in self.nodes.iter().enumerate() {
            _ = writeln!(out, "!{number} = {node}");
        }
    }
}
