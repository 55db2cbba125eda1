//! The best classes of a classifier.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use terrace_interpreter::ScalarType;
use terrace_runtime::Tensor;

use crate::driver::Stop;

/// How many classes to list, and what they are called.
pub(super) struct Ranking {
    count: usize,
    labels: Option<Vec<String>>,
}

impl Ranking {
    /// `labels` has a line for each class.
    pub fn new(count: usize, labels: Option<&Path>) -> Result<Self, Stop> {
        let read = |path: &Path| fs::read(path).map_err(|error| Stop::io("read", &path.display().to_string(), &error));
        let lines = |text: Vec<u8>| String::from_utf8_lossy(&text).trim_end().lines().map(String::from).collect();
        Ok(Self { count, labels: labels.map(read).transpose()?.map(lines) })
    }

    /// A table for each row of the only result, whose last dimension has a score for each class.
    pub fn describe(&self, results: &[Tensor]) -> Result<String, Stop> {
        let (scores, classes) = scores(results).ok_or_else(|| {
            let types: Vec<String> = results.iter().map(|result| result.ty().to_string()).collect();
            Stop::Error(format!(
                "'--top' needs one result with a float for each class, but there is ({})",
                types.join(", ")
            ))
        })?;
        if let Some(labels) = self.labels.as_ref().filter(|labels| labels.len() != classes) {
            return Err(Stop::Error(format!(
                "the result has {classes} classes, but there are {} labels",
                labels.len()
            )));
        }
        Ok(scores.chunks(classes).map(|row| self.table(row)).collect::<Vec<_>>().join("\n"))
    }

    fn table(&self, scores: &[f64]) -> String {
        let (shares, mut order, mut text) = (probabilities(scores), Vec::from_iter(0..scores.len()), String::new());
        let rank = |class: usize| if scores[class].is_nan() { f64::NEG_INFINITY } else { scores[class] };
        order.sort_by(|&a, &b| rank(b).total_cmp(&rank(a)));
        for class in order.into_iter().take(self.count) {
            let label = self.labels.as_ref().map(|labels| format!("  {}", labels[class])).unwrap_or_default();
            _ = writeln!(text, "{:6.2}%  {class:4}{label}", 100.0 * shares[class]);
        }
        text
    }
}

/// All scores, and the number of classes.
fn scores(results: &[Tensor]) -> Option<(Vec<f64>, usize)> {
    let [result] = results else { return None };
    let (element, classes) = (ScalarType::from(result.element()), *result.shape().last().filter(|&&size| size > 0)?);
    let scores =
        result.bytes().chunks_exact(element.size()).map(|bytes| Some(element.read(bytes).as_float()?.to_f64()));
    Some((scores.collect::<Option<_>>()?, classes as usize))
}

/// The scores themselves if they are probabilities, or else their softmax.
fn probabilities(scores: &[f64]) -> Vec<f64> {
    const TOLERANCE: f64 = 0.01;
    if scores.iter().all(|&score| score >= 0.0) && (scores.iter().sum::<f64>() - 1.0).abs() < TOLERANCE {
        return scores.into();
    }
    let best = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let total: f64 = scores.iter().map(|score| (score - best).exp()).sum();
    scores.iter().map(|score| (score - best).exp() / total).collect()
}
