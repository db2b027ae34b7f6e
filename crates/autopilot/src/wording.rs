//! Words for comments and reports.

use drover_facts::one_line;
use drover_review::inert;

const LONGEST_SPAN: usize = 100;

/// A code span that the text cannot leave, and in which it cannot act.
pub(crate) fn code(text: &str) -> String {
    let text = one_line(text).replace('`', "'").replace('@', "＠").replace('<', "‹");
    let mut letters = text.trim().chars();
    let shown: String = letters.by_ref().take(LONGEST_SPAN).collect();
    let is_cut = letters.next().is_some() || shown.is_empty();
    inert(&format!("`{shown}{}`", if is_cut { "…" } else { "" }))
}
