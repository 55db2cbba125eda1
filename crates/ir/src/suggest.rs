//! Suggestions for misspelt names.

/// Longer names are not compared, since the time that takes grows with the product of their lengths.
const LONGEST_NAME: usize = 100;

/// "; did you mean 'x'?" for the candidate nearest to `name`, or nothing if none is near.
pub fn did_you_mean(name: &str, candidates: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let tolerance = (name.len() / 4).clamp(1, 3);
    let near = candidates.into_iter().filter_map(|candidate| {
        let candidate = candidate.as_ref();
        let comparable = name.len() <= LONGEST_NAME && name.len().abs_diff(candidate.len()) <= tolerance;
        let distance = comparable.then(|| strsim::osa_distance(name, candidate))?;
        (1..=tolerance).contains(&distance).then(|| (distance, candidate.to_owned()))
    });
    near.min().map_or_else(String::new, |(_, nearest)| format!("; did you mean '{nearest}'?"))
}
