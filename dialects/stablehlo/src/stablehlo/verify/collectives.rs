//! The ops that exchange data with other processes or with the host.

use terrace_ir::{Attribute, DYNAMIC};

use super::regions::reduces;
use super::subject::*;
use crate::stablehlo::TokenType;

/// The entries of the table `name`, which must be a matrix.
fn table(op: Subject, name: &str) -> Check<Vec<i64>> {
    const MOST_PROCESSES: usize = 1 << 24;
    let table = op.attribute(name).and_then(Attribute::as_dense);
    let table = table.filter(|table| table.ty().rank() == Some(2) && table.len() <= MOST_PROCESSES);
    Ok(table.ok_or(format!("needs a matrix of processes as '{name}'"))?.iter().filter_map(Attribute::as_i64).collect())
}

/// Checks that the groups hold each process once. An entry of -1 pads a smaller group.
fn groups(op: Subject) -> Check {
    let mut ids = table(op, "replica_groups")?;
    ids.retain(|&id| id != -1);
    ids.sort_unstable();
    ensure!(ids.iter().copied().eq(0..ids.len() as i64), "needs each process from 0 on once in 'replica_groups'");
    let channel = op.fields("channel_handle").first().and_then(|handle| handle.as_i64()).unwrap_or_default();
    ensure!(channel > 0 || op.attribute("use_global_device_ids").is_none(), "needs a channel to use global device ids");
    Ok(())
}

/// Checks the groups, and that each result is like its operand but for the dimensions that `resized` name.
fn exchanges(op: Subject, resized: &[&str]) -> Check {
    groups(op)?;
    ensure!(op.operands().len() == op.results().len(), "needs a result for each operand");
    op.operands().into_iter().zip(op.results()).try_for_each(|(operand, result)| {
        let mut sizes = shape(operand).to_vec();
        for name in resized {
            let size = sizes.get_mut(op.int(name).unwrap_or_default() as usize);
            *size.ok_or_else(|| format!("has a '{name}' that {operand:?} lacks"))? = DYNAMIC;
        }
        let widens = !op.state.regions().is_empty();
        ensure!(widens || operand.element_type() == result.element_type(), "changes the elements of {operand:?}");
        has_shape("a result", result, &sizes)
    })
}

pub(super) fn all_gather(op: Subject) -> Check {
    exchanges(op, &["all_gather_dim"])
}

pub(super) fn all_to_all(op: Subject) -> Check {
    exchanges(op, &["split_dimension", "concat_dimension"])
}

pub(super) fn all_reduce(op: Subject) -> Check {
    exchanges(op, &[])?;
    let (arguments, returned) = op.signature(0)?;
    all_compatible("region arguments", &arguments, &returned.repeat(2))?;
    op.results().into_iter().try_for_each(|result| all_compatible("region results", &returned, &[scalar(result)]))
}

pub(super) fn reduce_scatter(op: Subject) -> Check {
    exchanges(op, &["scatter_dimension"])?;
    reduces(op, 0, &[op.operand(0)], &[scalar(op.operand(0))], &[])
}

pub(super) fn recv(op: Subject) -> Check {
    let results = op.results();
    let is_ordered = results
        .split_last()
        .is_some_and(|(&last, data)| TokenType::cast(last).is_some() && data.iter().all(|ty| ty.is_tensor()));
    ensure!(is_ordered, "needs tensors and then one token as its results, not {results:?}");
    Ok(())
}
