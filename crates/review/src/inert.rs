//! Makes copied text inert: it reads as it did, and nothing acts on it.

use std::sync::LazyLock;

use drover_facts::one_line;

use crate::markdown::Text;
use crate::registry::Pattern;

/// Invisible, and enough to keep a word from being recognised.
const JOINER: &str = "\u{2060}";

/// Each match has one group, at whose end the text is broken. Code is no shelter from these: a
/// squash copies the description as plain text, and bots look for their commands anywhere.
static ANYWHERE: LazyLock<Pattern> = LazyLock::new(|| {
    let bots = "bors|claude|coderabbit|codex|copilot|cursor|dependabot|gemini|greptile|macroscope|mergify|renovate";
    let acts = [
        &format!("(@)(?:{bots})"),
        r"^[ \t>]*(/)[a-z][a-z0-9-]*(?:[ \t]|$)",
        r"(?:^|[ \t`(])(/)(?:gemini|unhold|hold|remove-hold|merge-without)\b",
        r"\b(b)(?:ugbot run|ors (?:r[+=-]|merge|try))|\b(c)ursor review\b",
        r"(\[)(?:skip[ -](?:ci|actions)|(?:ci|actions)[ -]skip|no ci)\]",
        r"(<)!--[ \t]*(?:drover|autonomous-merge)",
    ];
    format!("(?im-u){}", acts.join("|")).into()
});
/// Mentions and HTML comments do nothing in code, which somebody may want to copy.
static IN_PROSE: LazyLock<Pattern> =
    LazyLock::new(|| "(?:^|[^A-Za-z0-9/`])(@)[A-Za-z0-9]|(<)!--".to_owned().into());
/// A keyword that closes or reopens the issue after it.
static CLOSES: LazyLock<Pattern> = LazyLock::new(|| {
    let keyword =
        r"\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|reopen(?:s|ed)?)";
    let issue = r"(?:[\w.-]+/[\w.-]+)?[#!][0-9]|gh-[0-9]|https?://[!-~]+/(?:issues|pulls?)/[0-9]";
    format!(r"(?i-u)({keyword}[*_]*:?[*_]*)[\s*_`\[(<]*(?:{issue})").into()
});
static MARKERS: LazyLock<Pattern> = LazyLock::new(|| r"<!--\s*drover[:-]".to_owned().into());
static RELEASES: LazyLock<Pattern> = LazyLock::new(|| {
    r"(?i-u)(?:^|[\s*_(])(/(?:unhold|hold[ \t]+cancel|remove-hold|merge-without))\b"
        .to_owned()
        .into()
});

/// A fixer's or a bot's words, fit to be copied into a description or a comment.
///
/// They close no issue, mention nobody, command no bot, and hold no marker or control character.
/// `fix #1` becomes `fix issue #1`; the rest is broken by an invisible character.
pub fn inert(text: &str) -> String {
    let lines = text.lines().map(|line| Vec::from_iter(line.split('\t').map(one_line)).join("\t"));
    let text = Vec::from_iter(lines).join("\n");
    let parsed = Text::new(&text);
    let ends = |pattern: &Pattern| -> Vec<usize> {
        let groups = pattern.all(&text).filter_map(|found| found.iter().skip(1).flatten().next());
        groups.map(|group| group.end()).collect()
    };
    let in_prose = ends(&IN_PROSE).into_iter().filter(|at| !parsed.is_code(*at));
    let mut breaks: Vec<_> = in_prose.chain(ends(&ANYWHERE)).map(|at| (at, JOINER)).collect();
    breaks.extend(ends(&CLOSES).into_iter().map(|at| (at, " issue")));
    breaks.sort_unstable();
    breaks.dedup();
    inserted(&text, breaks)
}

/// The caller's own words, as they are, but unable to pass for Drover's record or to lift a hold.
pub fn unprivileged(text: &str) -> String {
    let starts = MARKERS.all(text).map(|found| (found.get_match().start() + 1, JOINER));
    let text = inserted(text, starts);
    let parsed = Text::new(&text);
    let commands = RELEASES.in_prose(&parsed).filter_map(|found| found.get(1));
    inserted(&text, commands.flat_map(|command| [(command.start(), "`"), (command.end(), "`")]))
}

/// `insertions` are in order.
fn inserted<'a>(text: &str, insertions: impl IntoIterator<Item = (usize, &'a str)>) -> String {
    let (mut whole, mut next) = (String::new(), 0);
    for (at, insertion) in insertions {
        whole.extend([&text[next..at], insertion]);
        next = at;
    }
    whole + &text[next..]
}
