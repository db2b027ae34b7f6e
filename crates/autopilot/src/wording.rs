//! Words for comments and reports.

use drover_facts::one_line;

const LONGEST_SPAN: usize = 100;

/// A code span that the text cannot leave. Bots look for commands and markers in the raw body, code
/// or not, so `@` and `<` give way to their look-alikes.
pub(crate) fn code(text: &str) -> String {
    let text = one_line(text);
    let mut letters = text.trim().chars().map(|letter| match letter {
        '`' => '\'',
        '@' => '＠',
        '<' => '‹',
        other => other,
    });
    let shown: String = letters.by_ref().take(LONGEST_SPAN).collect();
    let is_cut = letters.next().is_some() || shown.is_empty();
    format!("`{shown}{}`", if is_cut { "…" } else { "" })
}
