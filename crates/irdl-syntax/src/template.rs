//! Expanding templates into the definitions that start from them.

use crate::{Definition, Expr, ExprKind, SyntaxError, Text};

/// How many expression nodes a definition may have, which keeps templates of templates from exploding.
const MAX_NODES: usize = 20_000;

pub(crate) struct Template {
    pub parameters: Vec<Text>,
    pub body: Definition,
}

impl Template {
    /// Adds the template's clauses, with the arguments of `call`, to `definition`. If that is a template too,
    /// `open` are its parameters, which stay to be filled in.
    pub fn apply(&self, call: &Expr, definition: &mut Definition, open: &[Text]) -> Result<(), SyntaxError> {
        let arguments = call.children();
        if arguments.len() != self.parameters.len() {
            let (name, count) = (&self.body.name.text, self.parameters.len());
            return Err(call
                .position
                .error(format!("template '{name}' takes {count} arguments, not {}", arguments.len())));
        }
        let mut body = self.body.clone();
        let argument_for =
            |name: &str| Some(&arguments[self.parameters.iter().position(|parameter| parameter.text == name)?]);
        let spelt = |argument: &Expr| argument.as_word().map_or_else(|| argument.to_string(), str::to_owned);
        body.fill_in(&|name| {
            let argument = argument_for(name)?;
            let is_open = open.iter().any(|parameter| argument.head() == Some(&parameter.text));
            Some(if is_open { format!("{{{argument}}}") } else { spelt(argument) })
        });
        for hook in [&mut body.syntax, &mut body.verifier].into_iter().flatten() {
            if let Some(argument) = argument_for(&hook.text) {
                hook.text = spelt(argument);
            }
        }
        body.expressions_mut().for_each(|expression| self.substitute(expression, arguments));
        definition.absorb(body);
        let text_size: usize = definition.texts_mut().map(|text| 1 + text.text.len() / 16).sum();
        if text_size + definition.expressions_mut().map(|expression| expression.node_count()).sum::<usize>() > MAX_NODES
        {
            return Err(call.position.error("this template makes the definition too large"));
        }
        Ok(())
    }

    fn substitute(&self, expression: &mut Expr, arguments: &[Expr]) {
        if let ExprKind::Name(_, name, own_arguments) = &expression.kind
            && own_arguments.is_empty()
            && let Some(position) = self.parameters.iter().position(|parameter| parameter.text == *name)
        {
            *expression = arguments[position].clone();
        } else {
            expression.children_mut().iter_mut().for_each(|child| self.substitute(child, arguments));
        }
    }
}

impl Definition {
    /// Replaces `{op}` in its strings.
    pub(crate) fn fill_in_name(&mut self) {
        let name = self.name.text.clone();
        self.fill_in(&|placeholder| (placeholder == "op").then(|| name.clone()));
    }

    /// Replaces each `{name}` in its strings that `value` knows, all at once.
    fn fill_in(&mut self, value: &dyn Fn(&str) -> Option<String>) {
        for text in self.texts_mut().filter(|text| text.text.contains('{')) {
            let mut pieces = text.text.split('{');
            let mut filled = pieces.next().unwrap_or_default().to_owned();
            for piece in pieces {
                match piece.split_once('}').and_then(|(name, rest)| Some((value(name)?, rest))) {
                    Some((replacement, rest)) => filled.extend([&replacement, rest]),
                    None => filled.extend(["{", piece]),
                }
            }
            text.text = filled;
        }
    }

    fn texts_mut(&mut self) -> impl Iterator<Item = &mut Text> {
        [&mut self.summary, &mut self.description, &mut self.format].into_iter().flatten().chain(&mut self.examples)
    }

    fn expressions_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let Self {
            variables, operands, results, properties, regions, traits, interfaces, effects, requirements, ..
        } = self;
        let fields = [variables, operands, results, properties, regions].into_iter().flatten();
        let in_fields = fields.flat_map(|field| std::iter::once(&mut field.constraint).chain(&mut field.default));
        in_fields.chain([traits, interfaces, effects, requirements].into_iter().flatten())
    }

    fn absorb(&mut self, other: Self) {
        macro_rules! merge {
            (joined: $($list:ident),*; replaced: $($single:ident),*) => {
                $(self.$list.extend(other.$list);)*
                $(self.$single = other.$single.or(self.$single.take());)*
            };
        }
        merge!(
            joined: examples, variables, operands, results, properties, regions, successors, traits, interfaces,
                effects, requirements, result_names;
            replaced: summary, description, format, syntax, verifier, default_dialect, rust_name
        );
    }
}
