//! The passes that can be asked for by name.

use std::sync::Arc;

use terrace_interfaces::PatternSet;
use terrace_ir::{Op, Rewriter};

use super::pipeline::Step;
use super::{Anchor, OptionInfo, Options, Pass, PassContext, Pipeline, PipelineError, ScheduledPass};
use crate::{FrozenPatterns, GreedyConfig, apply_patterns_greedily, did_you_mean};

enum Built {
    Pass(Box<dyn Pass>),
    /// The text of passes to add.
    Pipeline(String),
}

type Build = Arc<dyn Fn(&mut Options) -> Built + Send + Sync>;

/// A registered pass, or a name for several.
#[derive(Clone)]
pub struct PassInfo {
    name: &'static str,
    summary: &'static str,
    title: Option<&'static str>,
    anchor: Anchor,
    build: Build,
}

impl PassInfo {
    /// Its name in a pipeline, and its flag.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it does, in one line.
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    /// The ops that it runs on.
    pub fn anchor(&self) -> Anchor {
        self.anchor
    }

    /// Restricts it to the ops called `op_name`. As a flag, it then runs on each of those in the module.
    pub fn on(&mut self, op_name: &'static str) -> &mut Self {
        self.anchor = Anchor::Op(op_name);
        self
    }

    /// Restricts it to functions, of any dialect.
    pub fn on_functions(&mut self) -> &mut Self {
        self.anchor = Anchor::Function;
        self
    }

    /// Sets what IR dumps and timing reports call it, in place of its name in camel case.
    pub fn titled(&mut self, title: &'static str) -> &mut Self {
        self.title = Some(title);
        self
    }

    /// Whether it is a name for several passes.
    pub fn is_pipeline(&self) -> bool {
        matches!((self.build)(&mut Options::none()), Built::Pipeline(_))
    }

    /// Its options, with their defaults.
    pub fn options(&self) -> Vec<OptionInfo> {
        let mut options = Options::none();
        (self.build)(&mut options);
        options.declared()
    }

    pub(super) fn add_to(
        &self,
        pipeline: &mut Pipeline,
        options: &str,
        registry: &PassRegistry,
    ) -> Result<(), PipelineError> {
        let mut options = Options::parse(options, registry)?;
        let built = (self.build)(&mut options);
        let options = options.finish(self.name)?;
        match built {
            Built::Pipeline(text) => pipeline.append(&text, registry),
            Built::Pass(pass) => {
                let mut pass = ScheduledPass::new(self.name, pass);
                (pass.title, pass.anchor, pass.options) = (self.title, self.anchor, options);
                pipeline.steps.push(Step::Pass(pass));
                Ok(())
            }
        }
    }
}

/// Passes by name.
#[derive(Clone, Default)]
pub struct PassRegistry {
    /// Sorted by name.
    passes: Vec<PassInfo>,
}

impl PassRegistry {
    /// A registry with no passes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Registers a pass that has no options, in place of any other of that name.
    pub fn add(
        &mut self,
        name: &'static str,
        summary: &'static str,
        pass: impl Pass + Clone + 'static,
    ) -> &mut PassInfo {
        self.add_with_options(name, summary, move |_| pass.clone())
    }

    /// Registers a pass that `build` makes from its options.
    pub fn add_with_options<P: Pass + 'static>(
        &mut self,
        name: &'static str,
        summary: &'static str,
        build: impl Fn(&mut Options) -> P + Send + Sync + 'static,
    ) -> &mut PassInfo {
        self.insert(name, summary, Arc::new(move |options| Built::Pass(Box::new(build(options)))))
    }

    /// Registers a pass that applies the patterns of `populate` until none matches.
    pub fn add_patterns(
        &mut self,
        name: &'static str,
        summary: &'static str,
        populate: fn(&mut PatternSet),
    ) -> &mut PassInfo {
        self.add_with_options(name, summary, move |_| {
            let patterns = FrozenPatterns::from_fn(populate);
            move |rw: &mut Rewriter, op: Op, _: &mut PassContext| {
                apply_patterns_greedily(rw, op, &patterns, &GreedyConfig::default()).map(drop)
            }
        })
    }

    /// Registers a name for the passes whose text `build` returns, such as `inline,func.func(cse)`.
    pub fn add_pipeline(
        &mut self,
        name: &'static str,
        summary: &'static str,
        build: impl Fn(&mut Options) -> String + Send + Sync + 'static,
    ) -> &mut PassInfo {
        self.insert(name, summary, Arc::new(move |options| Built::Pipeline(build(options))))
    }

    fn insert(&mut self, name: &'static str, summary: &'static str, build: Build) -> &mut PassInfo {
        self.passes.retain(|info| info.name != name);
        let position = self.passes.partition_point(|info| info.name < name);
        self.passes.insert_mut(position, PassInfo { name, summary, title: None, anchor: Anchor::Any, build })
    }

    /// All passes, sorted by name.
    pub fn passes(&self) -> &[PassInfo] {
        &self.passes
    }

    /// The pass called `name`. The error suggests a similar one.
    pub fn find(&self, name: &str) -> Result<&PassInfo, PipelineError> {
        self.passes.iter().find(|info| info.name == name).ok_or_else(|| {
            let suggestion = did_you_mean(name, self.passes.iter().map(PassInfo::name));
            PipelineError::new(format!("there is no pass '{name}'{suggestion}"))
        })
    }
}

impl Pipeline {
    /// Adds a registered pass as the flag `--name="options"` does: nested, if it runs on another op than this pipeline.
    pub fn add_by_name(&mut self, name: &str, options: &str, registry: &PassRegistry) -> Result<(), PipelineError> {
        let info = registry.find(name)?;
        let pipeline = match (info.anchor, self.anchor()) {
            (Anchor::Op(needed), Some(own)) if own != needed => self.nest(needed),
            (Anchor::Function, Some(own)) if own == "builtin.module" => self.nest("any"),
            _ => self,
        };
        info.add_to(pipeline, options, registry)
    }
}
