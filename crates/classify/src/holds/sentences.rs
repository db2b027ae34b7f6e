//! A comment as its author's own clauses, each in one plain spelling.

use std::sync::LazyLock;

use regex::Regex;

use crate::wording::pattern;

/// Applied in order to lower-case prose.
static REWRITES: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    let rewrites = [
        (r"[’‘ʼ´]", "'"),
        (r"[\p{Zs}\t]+", " "),
        // Words that are mentioned, or struck out, are not said.
        (r"(?s)~~.*?~~|<(?:del|s|strike)>.*?</(?:del|s|strike)>", " "),
        (r#"(?s)<(?:code|pre|blockquote)>.*?</(?:code|pre|blockquote)>"#, " quoted "),
        (r#"`+[^`\n]*`+|"[^"\n]*"|[“„][^”“\n]*[”“]|«[^»\n]*»|\B'\b[^\n]*?'\B"#, " quoted "),
        (r"<br */?>", "\n"),
        (r"</?[a-z][^<>\n]*>|\]\([^)\s]*\)|\B:[a-z_+]+:\B|\[[ x]\]", " "),
        (r"https?://\S*[^\s.,;:!?)]", "link"),
        // The dot of a version ends no sentence, and whoever is waited for ends no clause.
        (r"\b\.(\d)", " $1"),
        (
            r"\b(wait (?:for|on|until|till?) [^.,;:!?\n@]*)@[\w/-]+(?:(?:,| and| or)? @[\w/-]+)*",
            "$1 them",
        ),
        (r"\B@[\w/-]+", ","),
        // Slips of the fingers, in the words that matter most.
        (r"\b(?:mrege|merg|mege|megre|mergee|merege)(d?)\b", "merge$1"),
        (r"\b(?:shoud|shold|shoul|shuold)(n'?t)?\b", "should$1"),
        (r"\b(?:do no|do nto|donot|dnot|don;t) merge\b", "do not merge"),
        (r"\b(?:hit|press|click|push) (?:the )?merge(?: button)?\b", "merge"),
        (r"\b(?:can'?t|cannot)\b", "can not"),
        (r"\bwon'?t\b", "will not"),
        (r"\b(do|does|should|must|would|is|are)(?:n'?t| n't|'nt)\b", "$1 not"),
        (r"\blet'?s\b", "let us"),
        (r"\b(i|we)'d\b", "$1 would"),
        (r"\b(it|this|that)'s\b", "$1 is"),
        (r"\bi'?m\b", "i am"),
        (r"\b(we|you)'re\b", "$1 are"),
        (r"\b(?:pls|plz|kindly)\b", "please"),
        (r"\b(?:till?|untill)\b", "until"),
        (r"(?m)^-1 (on|for|to) (merg|land)", "nack $1 $2"),
        (r"\b-\b", " "),
        // A line may be wrapped in the middle of an order, or the order put back to front.
        (r"\b(not|before) ?\r?\n ?(merg|be merged)", "$1 $2"),
        (r"\b(before merging(?: this| it)?),? ((?:please )?wait [^.,;!?\r\n]+)", "$2 $1"),
        // This is about how to update the branch.
        (r"\bno merge,? (?:just |only )?(rebase|squash)\b", "$1"),
        // An order can begin where a comma was left out.
        (r" (?:and )?(please do not)\b| and (do not merge (?:this|it|yet))\b", ", $1$2"),
    ];
    rewrites.into_iter().map(|(from, to)| (pattern(from), to)).collect()
});

static SENTENCE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[^.!?\n…]+[.!?…]*"));
static CLAUSE_END: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"[,;:()\[\]|—–]| -+ | (?:but|so|though|although|however|therefore|hence) | and (?:so|please) ",
    )
});

/// One sentence. Each clause is words with one space between them.
pub(super) struct Sentence {
    pub(super) clauses: Vec<String>,
    pub(super) is_question: bool,
}

/// Leaves out code, quotations and hidden text.
pub(super) fn sentences(body: &str) -> Vec<Sentence> {
    let prose = drover_review::prose(body).to_lowercase();
    let plain =
        REWRITES.iter().fold(prose, |text, (from, to)| from.replace_all(&text, *to).into_owned());
    let sentence = |text: &str| {
        let clauses = CLAUSE_END.split(text).map(words).filter(|clause| !clause.is_empty());
        Sentence { clauses: clauses.collect(), is_question: text.contains('?') }
    };
    SENTENCE.find_iter(&plain).map(|found| sentence(found.as_str())).collect()
}

/// Drops emphasis, bullets and pictures, and keeps the marks of `/hold` and `#12`.
fn words(clause: &str) -> String {
    let words = clause.split(|it: char| !it.is_alphanumeric() && !"/#'".contains(it));
    words.filter(|word| word.contains(char::is_alphanumeric)).collect::<Vec<_>>().join(" ")
}
