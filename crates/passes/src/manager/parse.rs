//! The text of a pipeline, as in `builtin.module(func.func(cse,canonicalize{top-down=false}))`.

use super::{PassRegistry, Pipeline, PipelineError};

const DEEPEST_NESTING: usize = 100;

/// The parts of `text` between the separators that stand outside all quotes and brackets.
pub(super) fn split_outside_brackets(text: &str, separates: fn(char) -> bool) -> Result<Vec<&str>, PipelineError> {
    let (mut parts, mut start, mut closers) = (Vec::new(), 0, Vec::new());
    for (at, c) in text.char_indices() {
        match c {
            _ if closers.last() == Some(&c) => drop(closers.pop()),
            _ if matches!(closers.last(), Some('"' | '\'')) => {}
            '"' | '\'' => closers.push(c),
            '{' => closers.push('}'),
            '(' => closers.push(')'),
            '}' | ')' => return Err(PipelineError::new(format!("unexpected '{c}' after '{}'", &text[..at]))),
            _ if closers.is_empty() && separates(c) => {
                parts.push(&text[start..at]);
                start = at + c.len_utf8();
            }
            _ => {}
        }
    }
    parts.push(&text[start..]);
    closers.last().map_or(Ok(parts), |closer| Err(PipelineError::new(format!("missing '{closer}' in '{text}'"))))
}

/// `text` without the quotes or braces around all of it.
pub(super) fn unquote(text: &str) -> &str {
    let inside = |(open, close)| {
        let inner = text.strip_prefix(open)?.strip_suffix(close)?;
        (open != '{' || split_outside_brackets(inner, |_| false).is_ok()).then_some(inner)
    };
    [('{', '}'), ('"', '"'), ('\'', '\'')].into_iter().find_map(inside).unwrap_or(text)
}

/// The name before a bracket and what stands inside, if `element` is of that form.
fn bracketed(element: &str, open: char, close: char) -> Option<(&str, &str)> {
    let (name, rest) = element.split_at(element.find(['(', '{'])?);
    Some((name.trim(), rest.strip_prefix(open)?.strip_suffix(close)?))
}

impl Pipeline {
    /// The pipeline that `text` spells. It starts with the op that it runs on, as in `builtin.module(cse)`.
    pub fn parse(text: &str, registry: &PassRegistry) -> Result<Self, PipelineError> {
        let text = text.trim();
        let is_one_element = split_outside_brackets(text, |c| c == ',')?.len() == 1;
        let Some((anchor, elements)) = bracketed(text, '(', ')').filter(|_| is_one_element) else {
            let advice = format!("a pipeline starts with the op that it runs on, as in 'builtin.module({text})'");
            return Err(PipelineError::new(advice));
        };
        let mut pipeline = Self::new(anchor);
        pipeline.append(elements, registry)?;
        Ok(pipeline)
    }

    /// Adds the passes and nested pipelines that `text` lists, as in `inline,func.func(cse)`.
    pub fn append(&mut self, text: &str, registry: &PassRegistry) -> Result<(), PipelineError> {
        self.append_at_depth(text, registry, 0)
    }

    fn append_at_depth(&mut self, text: &str, registry: &PassRegistry, depth: usize) -> Result<(), PipelineError> {
        if depth > DEEPEST_NESTING {
            return Err(PipelineError::new(format!("pipelines may nest at most {DEEPEST_NESTING} deep")));
        }
        if text.trim().is_empty() {
            return Ok(());
        }
        for element in split_outside_brackets(text, |c| c == ',')?.into_iter().map(str::trim) {
            if let Some((anchor, elements)) = bracketed(element, '(', ')') {
                self.nest(anchor).append_at_depth(elements, registry, depth + 1)?;
                continue;
            }
            let (name, options) = bracketed(element, '{', '}').unwrap_or((element, ""));
            let info = registry.find(name)?;
            if let Some(needed) = info.anchor().op_name().filter(|&needed| self.anchor().is_some_and(|op| op != needed))
            {
                let advice = format!("pass '{name}' runs on '{needed}': nest it, as in '{needed}({element})'");
                return Err(PipelineError::new(advice));
            }
            info.add_to(self, options, registry)?;
        }
        Ok(())
    }
}
