//! The phrases by which a review in prose is read, and the plain clauses that they match.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use regex_automata::meta::Regex;
use serde::Deserialize;

use crate::registry::Pattern;

/// Each is a list of patterns in `phrases.json`, which match whole words of a [`Clause`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Phrase {
    /// A verdict that nothing is wrong.
    Clean,
    /// What limits such a verdict to a part of the change.
    Hedges,
    /// A kind word, which vouches only for its own sentence.
    Praise,
    /// What the reviewer did, and its signature.
    Fillers,
    /// The reviewer says outright that something is wrong.
    Alarms,
    /// A heading under which faults are listed.
    Sections,
    /// Code is said to misbehave, which may be the story of what the change mends.
    Defects,
    /// How a reviewer singles out a point.
    Remarks,
    /// What makes such a point a proposal or a reminder.
    Wishes,
    /// How a clause that tells the result of the one before it begins.
    Outcomes,
    /// What makes a result a bad one.
    Harms,
    /// What makes it the purpose of the change.
    Benefits,
    /// Words that deny what follows them.
    Denials,
    /// Words after which a fault is only looked for, supposed or past.
    Asides,
    /// Words about what is mended, past or meant.
    Mends,
    /// Words that say so of what came before them too.
    Mended,
    /// A label with nothing under it, as `Blocking: none`.
    Nothing,
    /// A proposal.
    Advice,
    /// Words by which the reviewer itself makes light of a point.
    Trifles,
    /// What makes a `but` harmless.
    Caveats,
    /// Reports of previews, coverage, quotas and the bot's own run.
    Statuses,
    /// How a summary or an acknowledgement begins.
    Openings,
    /// References to the bot's threads.
    Pointers,
    /// Signs that a finding is in none of those threads.
    Elsewhere,
}

#[derive(Default, Deserialize)]
struct Lists {
    /// Words in capitals that stand for a pattern.
    terms: BTreeMap<String, String>,
    #[serde(flatten)]
    lists: BTreeMap<Phrase, Vec<String>>,
}

/// One list, compiled on first use.
struct AnyOf {
    source: String,
    compiled: OnceLock<Option<Regex>>,
}

impl AnyOf {
    fn find(&self, words: &str) -> Option<Range<usize>> {
        // Clauses are short, so tables for skipping ahead would cost more to build than they save.
        let lean = || Regex::config().auto_prefilter(false).onepass(false);
        let compile = || Regex::builder().configure(lean()).build(&self.source).ok();
        Some(self.compiled.get_or_init(compile).as_ref()?.find(words)?.range())
    }
}

static PATTERNS: LazyLock<BTreeMap<Phrase, AnyOf>> = LazyLock::new(|| {
    // The table of notices and findings fails if the file, or any pattern in it, does not load.
    let Lists { terms, lists } =
        serde_json::from_str(include_str!("phrases.json")).unwrap_or_default();
    let compile = |list: Vec<String>| {
        let any = terms.iter().fold(list.join("|"), |any, (term, it)| any.replace(term, it));
        AnyOf { source: format!("(?:^| )(?:{any})(?: |$)"), compiled: OnceLock::new() }
    };
    lists.into_iter().map(|(phrase, list)| (phrase, compile(list))).collect()
});

/// What holds no words of its own: a code span or quotation, a link's target, an address, a tag, a mention.
static NOISE: LazyLock<Pattern> = LazyLock::new(|| {
    r#"(`+[^`]*`+|"[^"\n]*"|“[^”\n]*”)|\]\([^)]*\)|(https?://[!-~]+)|</?[a-z][^<>]*>|@[a-z0-9-]+"#
        .to_owned()
        .into()
});

const SPELLINGS: [(&str, &str); 19] = [
    ("’", "'"),
    ("can't", "can not"),
    ("cannot", "can not"),
    ("won't", "will not"),
    ("n't", " not"),
    ("there's", "there is"),
    ("it's", "it is"),
    ("'ve", " have"),
    ("'ll", " will"),
    ("'re", " are"),
    ("'m", " am"),
    ("—", "; "),
    (", and the ", "; the "),
    (", and it ", "; it "),
    (", and this ", "; this "),
    ("apart from", "except"),
    ("aside from", "except"),
    ("that said", "however"),
    ("[critical]", "critical: "),
];
const CONTRASTS: [&str; 6] = ["but", "however", "though", "although", "except", "unfortunately"];
const CONSEQUENCES: [&str; 4] = ["so", "because", "meaning", "which"];

/// Words in lower case, `:` and `%`, each with one space on either side.
pub(super) struct Clause {
    words: String,
    /// Whether it goes against what came before it.
    pub(super) is_contrast: bool,
    pub(super) opens_sentence: bool,
}

impl Clause {
    /// The clauses of one paragraph.
    pub(super) fn all(paragraph: &str) -> Vec<Self> {
        let text = paragraph.to_lowercase();
        let (mut plain, mut next) = (String::new(), 0);
        for found in NOISE.all(&text) {
            let stand_in = found.get(1).map(|_| " code ").or(found.get(2).map(|_| " url "));
            plain.extend([&text[next..found.get_match().start()], stand_in.unwrap_or(" ")]);
            next = found.get_match().end();
        }
        plain += &text[next..];
        let plain = SPELLINGS.iter().fold(plain, |plain, (short, long)| plain.replace(short, long));
        let plain = plain.replace(['*', '_'], " ").replace(':', " : ").replace('%', " % ");
        let plain = plain.replace(".\n", ";").replace(". ", ";");

        let mut clauses: Vec<Self> = Vec::new();
        for sentence in plain.split([';', '!', '?']).map(without_condition) {
            let words = sentence.split(|it: char| !it.is_alphanumeric() && !":%".contains(it));
            for (place, word) in words.filter(|word| !word.is_empty()).enumerate() {
                let is_contrast = CONTRASTS.contains(&word);
                if place == 0 || is_contrast || CONSEQUENCES.contains(&word) {
                    clauses.push(Self {
                        words: " ".to_owned(),
                        is_contrast,
                        opens_sentence: place == 0,
                    });
                }
                if let Some(clause) = clauses.last_mut().filter(|_| !is_contrast) {
                    clause.words.extend([word, " "]);
                }
            }
        }
        clauses
    }

    /// Whether it draws a consequence from the clause before it.
    pub(super) fn is_sequel(&self) -> bool {
        !self.opens_sentence && !self.is_contrast
    }

    pub(super) fn has(&self, phrase: Phrase) -> bool {
        self.place(phrase).is_some()
    }

    pub(super) fn opens_with(&self, phrase: Phrase) -> bool {
        self.place(phrase) == Some(0)
    }

    /// Whether it has the phrase, and none of the `earlier` ones before it.
    pub(super) fn leads_with(&self, phrase: Phrase, earlier: &[Phrase]) -> bool {
        self.place(phrase).is_some_and(|at| {
            earlier.iter().all(|other| self.place(*other).is_none_or(|other| other >= at))
        })
    }

    /// The clause without its first match of the phrase.
    pub(super) fn less(&self, phrase: Phrase) -> Self {
        let found = PATTERNS.get(&phrase).and_then(|pattern| pattern.find(&self.words));
        let mut words = self.words.clone();
        words.replace_range(found.unwrap_or(0..1), " ");
        Self { words, ..*self }
    }

    fn place(&self, phrase: Phrase) -> Option<usize> {
        Some(PATTERNS.get(&phrase)?.find(&self.words)?.start)
    }
}

/// In `if A, B`, only B is asserted.
fn without_condition(sentence: &str) -> &str {
    let is_conditional = ["if ", "when "].iter().any(|it| sentence.trim_start().starts_with(it));
    sentence.split_once(", ").filter(|_| is_conditional).map_or(sentence, |(_, rest)| rest)
}
