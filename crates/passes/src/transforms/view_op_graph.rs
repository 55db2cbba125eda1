//! `--view-op-graph`

use rustc_hash::FxHashMap;
use terrace_ir::{Attribute, Block, Diagnostic, Ir, Op, Rewriter, Value, ValueOwner};

use crate::{Options, Pass, PassContext};

/// Constants with more elements are not spelled out.
const MAX_ELEMENTS: usize = 16;

pub(super) struct ViewOpGraph {
    max_label_length: usize,
    shows_attributes: bool,
    shows_control_flow: bool,
    shows_data_flow: bool,
    shows_types: bool,
}

impl ViewOpGraph {
    pub fn new(options: &mut Options) -> Self {
        Self {
            max_label_length: options.get("max-label-len", 20, "How many characters of a type or attribute are shown"),
            shows_attributes: options.get("print-attrs", true, "Show attributes"),
            shows_control_flow: options.get("print-control-flow-edges", false, "Draw dashed edges for control flow"),
            shows_data_flow: options.get("print-data-flow-edges", true, "Draw an edge for each operand"),
            shows_types: options.get("print-result-types", true, "Show the types of results and arguments"),
        }
    }

    fn shorten(&self, text: String) -> String {
        match text.char_indices().nth(self.max_label_length) {
            Some((end, _)) => format!("{}...", &text[..end]),
            None => text,
        }
    }

    fn attribute_text(&self, attribute: Attribute) -> String {
        match attribute.as_dense().filter(|dense| !dense.is_splat() && dense.len() > MAX_ELEMENTS) {
            Some(_) => "dense<...>".into(),
            None => self.shorten(attribute.to_string()),
        }
    }

    fn label(&self, ir: &Ir, title: String, values: &[Value], op: Option<Op>) -> String {
        let types = values.iter().filter(|_| self.shows_types).map(|value| self.shorten(value.ty(ir).to_string()));
        let attributes = op.filter(|_| self.shows_attributes).into_iter().flat_map(|op| op.attributes(ir));
        let attributes = attributes.map(|(name, value)| format!("{name} = {}", self.attribute_text(value)));
        let lines = std::iter::once(title).chain(types).chain(attributes);
        lines.map(|line| escape(&line)).collect::<Vec<_>>().join("\\n")
    }
}

/// `text` for a quoted label, in which Graphviz would otherwise act on quotes, backslashes and entities.
fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace(char::is_control, " ")
}

impl Pass for ViewOpGraph {
    fn run(&self, rw: &mut Rewriter, op: Op, cx: &mut PassContext) -> Result<(), Diagnostic> {
        let numbers = op.walk(rw).zip(0..).collect();
        let mut graph = Graph { ir: rw, style: self, numbers, blocks: FxHashMap::default(), text: String::new() };
        graph.line(0, "digraph G {");
        graph.op(op, 1);
        op.walk(rw).for_each(|op| graph.edges(op));
        graph.line(0, "}");
        cx.log(&graph.text);
        Ok(())
    }
}

struct Graph<'a> {
    ir: &'a Ir,
    style: &'a ViewOpGraph,
    numbers: FxHashMap<Op, usize>,
    blocks: FxHashMap<Block, usize>,
    text: String,
}

impl Graph<'_> {
    fn line(&mut self, depth: usize, text: &str) {
        self.text.extend(std::iter::repeat_n("  ", depth).chain([text, "\n"]));
    }

    /// A box for `op`, in a cluster with its blocks if it has any.
    fn op(&mut self, op: Op, depth: usize) {
        let (ir, number) = (self.ir, self.numbers[&op]);
        let label = self.style.label(ir, op.name(ir).to_string(), &op.results(ir), Some(op));
        let node = format!("op{number} [shape = box, label = \"{label}\"];");
        if op.region_count(ir) == 0 {
            return self.line(depth, &node);
        }
        self.line(depth, &format!("subgraph cluster_op{number} {{"));
        self.line(depth + 1, &node);
        op.regions(ir).iter().flat_map(|region| region.blocks(ir)).for_each(|block| self.block(block, depth + 1));
        self.line(depth, "}");
    }

    fn block(&mut self, block: Block, depth: usize) {
        let number = self.blocks.len();
        self.blocks.insert(block, number);
        self.line(depth, &format!("subgraph cluster_block{number} {{"));
        for (position, argument) in block.arguments(self.ir).into_iter().enumerate() {
            let label = self.style.label(self.ir, format!("arg{position}"), &[argument], None);
            self.line(depth + 1, &format!("block{number}_arg{position} [label = \"{label}\"];"));
        }
        block.ops(self.ir).for_each(|op| self.op(op, depth + 1));
        self.line(depth, "}");
    }

    /// `None` for a value from outside the graph.
    fn node_of(&self, value: Value) -> Option<String> {
        Some(match value.owner(self.ir) {
            ValueOwner::Op(op) => format!("op{}", self.numbers.get(&op)?),
            ValueOwner::Block(block) => format!("block{}_arg{}", self.blocks.get(&block)?, value.position(self.ir)),
        })
    }

    fn edges(&mut self, op: Op) {
        let (ir, style, number) = (self.ir, self.style, self.numbers[&op]);
        for (position, operand) in op.iter_operands(ir).enumerate().filter(|_| style.shows_data_flow) {
            if let Some(source) = self.node_of(operand) {
                self.line(1, &format!("{source} -> op{number} [label = \"{position}\"];"));
            }
        }
        let following = op.next(ir).into_iter().chain(op.successors(ir).into_iter().filter_map(|to| to.first_op(ir)));
        for next in following.filter(|_| style.shows_control_flow) {
            if let Some(target) = self.numbers.get(&next) {
                self.line(1, &format!("op{number} -> op{target} [style = dashed];"));
            }
        }
    }
}
