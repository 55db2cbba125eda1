//! Rewrite patterns, and sets of them.

use std::sync::Arc;

use terrace_ir::{Name, Op, PatternRoot, Rewriter, Rewritten, interface};

type Rewrite = dyn Fn(Op, &mut Rewriter) -> Option<Rewritten> + Send + Sync;

/// A named rewrite of one op. It starts with the insertion point before that op and with that op's location, and
/// returns `None` only if it changed nothing.
#[derive(Clone)]
pub struct Pattern {
    name: &'static str,
    root: Option<Name>,
    benefit: u16,
    rewrite: Arc<Rewrite>,
}

impl Pattern {
    /// A pattern for the ops called `root`, or for all ops.
    pub fn new(
        name: &'static str,
        root: Option<Name>,
        rewrite: impl Fn(Op, &mut Rewriter) -> Option<Rewritten> + Send + Sync + 'static,
    ) -> Self {
        Self { name, root, benefit: 1, rewrite: Arc::new(rewrite) }
    }

    /// What traces and errors call it.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The name of the ops that it matches; `None` for all.
    pub fn root(&self) -> Option<Name> {
        self.root
    }

    /// Patterns are tried by falling benefit, and then in the order they were added. The default is 1.
    pub fn benefit(&self) -> u16 {
        self.benefit
    }

    /// Sets the benefit.
    pub fn set_benefit(&mut self, benefit: u16) -> &mut Self {
        self.benefit = benefit;
        self
    }

    /// Sets the name, which a closure lacks.
    pub fn set_name(&mut self, name: &'static str) -> &mut Self {
        self.name = name;
        self
    }

    /// Tries it on `op`, which must have the name of its root, as one step of `rw`.
    #[inline]
    pub fn apply(&self, rw: &mut Rewriter, op: Op) -> Option<Rewritten> {
        rw.focus(op);
        rw.step_on(self.name, op, |rw| (self.rewrite)(op, rw))
    }
}

/// Patterns for a driver to apply.
#[derive(Clone, Default)]
pub struct PatternSet {
    patterns: Vec<Pattern>,
}

impl PatternSet {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a function as a pattern. Its first parameter gives the root op, and its name the pattern's.
    pub fn add<T: PatternRoot, F>(&mut self, rewrite: F) -> &mut Pattern
    where
        F: Fn(T, &mut Rewriter) -> Option<Rewritten> + Send + Sync + 'static,
    {
        let rewrite = move |op, rw: &mut Rewriter| rewrite(T::from_root(op), rw);
        self.add_function(std::any::type_name::<F>(), T::ROOT, Box::new(rewrite))
    }

    /// Adds a function of any op as a pattern for the ops called `root`, so that several kinds can share it.
    pub fn add_for<F>(&mut self, root: &str, rewrite: F) -> &mut Pattern
    where
        F: Fn(Op, &mut Rewriter) -> Option<Rewritten> + Send + Sync + 'static,
    {
        self.add_function(std::any::type_name::<F>(), Some(root), Box::new(rewrite))
    }

    fn add_function(&mut self, path: &'static str, root: Option<&str>, rewrite: Box<Rewrite>) -> &mut Pattern {
        self.push(Pattern { name: function_name(path), root: root.map(Name::new), benefit: 1, rewrite: rewrite.into() })
    }

    /// Adds a pattern.
    pub fn push(&mut self, pattern: Pattern) -> &mut Pattern {
        self.patterns.push_mut(pattern)
    }

    /// The patterns, in the order they were added.
    pub fn patterns(&self) -> &[Pattern] {
        &self.patterns
    }
}

/// `sub_of_add` from `some_crate::arith::sub_of_add<T>::{{closure}}`.
pub fn function_name(path: &'static str) -> &'static str {
    let path = path.split('<').next().unwrap_or(path);
    path.rsplit("::").find(|segment| !segment.starts_with('{')).unwrap_or(path)
}

/// A dialect with patterns that bring IR into its canonical form.
pub trait Canonicalize: Send + Sync {
    /// Adds them.
    fn populate(&self, patterns: &mut PatternSet);
}
interface!(Canonicalize);

impl<F: Fn(&mut PatternSet) + Send + Sync> Canonicalize for F {
    fn populate(&self, patterns: &mut PatternSet) {
        self(patterns);
    }
}
