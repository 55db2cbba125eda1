//! `--scf-pipeline`

use terrace_ir::{Diagnostic, Ir, Op, Rewriter};
use terrace_passes::{Options, Pass, PassContext};

use super::{For, PipelineOptions, Schedule, pipeline_loops};

/// Pipelines the loops whose ops have a stage attribute.
pub(crate) struct PipelineLoops {
    stage_attribute: String,
    order_attribute: String,
    peels_epilogue: bool,
    supports_dynamic_loops: bool,
}

impl PipelineLoops {
    pub fn new(options: &mut Options) -> Self {
        Self {
            stage_attribute: options.get(
                "stage-attr",
                "__test_pipelining_stage__".into(),
                "The attribute that holds an op's stage",
            ),
            order_attribute: options.get(
                "order-attr",
                "__test_pipelining_op_order__".into(),
                "The attribute by which the kernel's ops are sorted; by default an op's position",
            ),
            peels_epilogue: options.get(
                "peel-epilogue",
                true,
                "Finish after the loop, rather than predicate its early stages",
            ),
            supports_dynamic_loops: options.get(
                "dynamic-loops",
                true,
                "Pipeline loops that may be too short, with predicates",
            ),
        }
    }

    fn schedule(&self, ir: &Ir, op: For) -> Result<Option<Schedule>, Diagnostic> {
        let mut entries = Vec::new();
        for (position, task) in op.body(ir).ops(ir).enumerate() {
            if let Some(stage) = number(ir, task, &self.stage_attribute)? {
                entries.push((number(ir, task, &self.order_attribute)?.unwrap_or(position), task, stage));
            }
        }
        entries.sort_by_key(|entry| entry.0);
        Ok((!entries.is_empty()).then(|| entries.into_iter().map(|(_, task, stage)| (task, stage)).collect()))
    }
}

fn number(ir: &Ir, op: Op, name: &str) -> Result<Option<usize>, Diagnostic> {
    let Some(value) = op.discardable(ir).get(name) else { return Ok(None) };
    let number = value.as_i64().and_then(|number| number.try_into().ok());
    number.map(Some).ok_or_else(|| op.error(ir, format!("needs a natural number for '{name}', not {value}")))
}

impl Pass for PipelineLoops {
    fn run(&self, rw: &mut Rewriter, root: Op, cx: &mut PassContext) -> Result<(), Diagnostic> {
        let unschedule = |rw: &mut Rewriter, op: Op, _| {
            rw.set_discardable(op, op.discardable(rw).without(&self.stage_attribute).without(&self.order_attribute));
        };
        let options = PipelineOptions {
            peels_epilogue: self.peels_epilogue,
            supports_dynamic_loops: self.supports_dynamic_loops,
            annotate: &unschedule,
            ..PipelineOptions::default()
        };
        cx.count("num-pipelined", pipeline_loops(rw, root, |ir, op| self.schedule(ir, op), &options)?);
        Ok(())
    }
}
