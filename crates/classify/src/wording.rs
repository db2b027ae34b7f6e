//! Small pieces of English.

/// More than this many names make a line that nobody reads.
const MAX_NAMES: usize = 5;

/// `1 commit`, `2 commits`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The names, sorted and each once, so that the order in which they were read does not show.
pub(crate) fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names: Vec<&str> = names.into_iter().collect();
    names.sort_unstable();
    names.dedup();
    match names.split_at_checked(MAX_NAMES) {
        Some((shown, rest @ [_, ..])) => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
