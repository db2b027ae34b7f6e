//! Whether a bot's prose reports something wrong. It goes by phrases, so it can be mistaken.

use super::phrases::{Clause, Phrase};
use crate::markdown::prose;

/// What a text amounts to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Tenor {
    /// It asks for nothing.
    Notice,
    /// It asks only for what it says may be left.
    Advice,
    /// It reports a fault, or is not understood.
    Finding,
}

/// What kind of text it is, by where it stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Setting {
    /// It could be anything, so it is a finding unless it is seen to be none.
    Free,
    /// It describes the change, so it is a finding only where it is seen to be one.
    Overview,
    /// Its author is no reviewer, so a status at its top speaks for all of it.
    Service,
}

/// `has_threads` says whether the author opened threads with it, which it may only be repeating.
pub(super) fn tenor(text: &str, setting: Setting, has_threads: bool) -> Tenor {
    let paragraphs = paragraphs(&prose(text));
    let clauses = || paragraphs.iter().flat_map(|it| &it.clauses);
    let opens_with = |phrase| clauses().take(3).any(|clause| clause.has(phrase));
    if setting == Setting::Service && opens_with(Phrase::Statuses) {
        return Tenor::Notice;
    }
    let is_repetition = |paragraph: &&Paragraph| {
        has_threads
            && !paragraph.has(Phrase::Elsewhere)
            && (setting == Setting::Overview || paragraph.has(Phrase::Pointers))
    };
    let (repeated, own): (Vec<_>, Vec<_>) = paragraphs.iter().partition(is_repetition);
    let has_verdict = clauses().any(is_clean);
    let is_passed = clauses().any(|it| is_clean(it) && !it.has(Phrase::Hedges));
    // A reviewer's making light of a fault counts only where it has also passed the change.
    let is_light = |it: &Paragraph| has_verdict && it.says(Phrase::Trifles);
    // That the tests pass says nothing of the sentences after it.
    let is_status = clauses().take(3).any(|it| it.has(Phrase::Statuses) && !it.has(Phrase::Praise));
    let is_vouched = is_passed || is_status || setting != Setting::Free;
    if own.iter().any(|it| (it.reports_fault() || it.implies_fault(is_vouched)) && !is_light(it)) {
        return Tenor::Finding;
    }
    // What stands under `Bugs` is one, however it is worded and whatever another section says.
    let lists_faults = own.iter().enumerate().any(|(place, heading)| {
        let first = own[place..].iter().find(|it| !it.is_heading);
        heading.is_heading
            && heading.has(Phrase::Sections)
            && first.is_some_and(|it| !it.waves_off() && !is_light(it))
    });
    if lists_faults && setting != Setting::Service {
        return Tenor::Finding;
    }
    let is_all_harmless = clauses().any(is_kind)
        && own.iter().all(|it| it.is_heading || is_light(it) || it.is_harmless());
    let is_understood = is_passed
        || is_all_harmless
        || setting == Setting::Overview
        || !repeated.is_empty()
        || is_status
        || opens_with(Phrase::Openings)
        || paragraphs.iter().all(|it| it.is_heading && it.has(Phrase::Fillers));
    match is_understood {
        false => Tenor::Finding,
        true if own.iter().any(|it| it.says(Phrase::Advice) || is_light(it)) => Tenor::Advice,
        true => Tenor::Notice,
    }
}

fn is_clean(clause: &Clause) -> bool {
    use Phrase::{Asides, Clean, Defects, Denials};
    clause.leads_with(Clean, &[Denials]) && !clause.leads_with(Defects, &[Denials, Asides, Clean])
}

fn is_kind(clause: &Clause) -> bool {
    is_clean(clause) || (clause.has(Phrase::Praise) && !clause.has(Phrase::Denials))
}

/// A paragraph, a list item, a table row or a heading.
struct Paragraph {
    clauses: Vec<Clause>,
    is_heading: bool,
    is_row: bool,
}

impl Paragraph {
    fn has(&self, phrase: Phrase) -> bool {
        self.clauses.iter().any(|clause| clause.has(phrase))
    }

    /// Whether it has the phrase in running text, and not as in `no nits`.
    fn says(&self, phrase: Phrase) -> bool {
        let says =
            |it: &Clause| it.leads_with(phrase, &[Phrase::Clean]) && !it.has(Phrase::Nothing);
        !self.is_heading && !self.is_row && self.clauses.iter().any(says)
    }

    /// Whether it opens by saying that its section has nothing to report.
    fn waves_off(&self) -> bool {
        use Phrase::{Denials, Fillers, Mended, Mends, Nothing};
        self.clauses.first().is_some_and(|clause| {
            is_kind(clause)
                || [Fillers, Mended, Nothing].iter().any(|it| clause.has(*it))
                || clause.opens_with(Denials)
                || clause.opens_with(Mends)
        })
    }

    fn is_harmless(&self) -> bool {
        use Phrase::{Fillers, Mends, Nothing, Openings, Statuses};
        self.clauses.iter().all(|clause| {
            !clause.opens_sentence
                || is_kind(clause)
                || [Fillers, Mends, Nothing, Openings, Statuses].iter().any(|it| clause.has(*it))
        })
    }

    /// Whether a sentence that names no fault singles out a point, or traces a result that is not
    /// seen to be wanted. Where the text `is_vouched` for, the result must be seen to be bad.
    fn implies_fault(&self, is_vouched: bool) -> bool {
        use Phrase::{Benefits, Caveats, Clean, Denials, Harms, Mended, Mends, Nothing};
        use Phrase::{Openings, Outcomes, Remarks, Trifles, Wishes};
        if self.is_heading || self.is_row {
            return false;
        }
        let mut is_story = false;
        self.clauses.chunk_by(|_, next| !next.opens_sentence).any(|sentence| {
            let has = |phrases: &[Phrase]| {
                sentence.iter().any(|clause| phrases.iter().any(|it| clause.has(*it)))
            };
            is_story = is_story || has(&[Mends, Mended]);
            let is_pointed = has(&[Remarks])
                && !has(&[Benefits, Caveats, Mends, Mended, Nothing, Trifles, Wishes])
                && !sentence.iter().any(|it| is_kind(&it.less(Clean)));
            let is_meant = is_story || has(&[Benefits]) || sentence.iter().any(is_kind);
            let is_doubtful = !is_vouched && !has(&[Openings, Caveats]);
            let is_bad =
                |it: &Clause| it.has(Outcomes) && (is_doubtful || it.leads_with(Harms, &[Denials]));
            is_pointed || (!is_meant && sentence.iter().any(is_bad))
        })
    }

    fn reports_fault(&self) -> bool {
        use Phrase::{Alarms, Asides, Caveats, Clean, Defects, Denials, Mended, Mends};
        // Once a paragraph speaks of a mend, its defects are the ones mended, until a `but`.
        let mut is_story = false;
        // What follows from a clean verdict, in the same sentence, is its reason.
        let mut is_reason = false;
        let mut follows_kindness = false;
        self.clauses.iter().any(|whole| {
            let clause = whole.less(Phrase::Statuses);
            is_story = (is_story && !clause.is_contrast)
                || clause.leads_with(Mends, &[Defects])
                || clause.has(Mended);
            is_reason = (is_reason && clause.is_sequel()) || is_clean(&clause);
            let is_reservation = clause.is_contrast
                && (follows_kindness || clause.opens_sentence)
                && !(is_kind(&clause) || clause.has(Caveats) || whole.has(Phrase::Statuses));
            follows_kindness = is_kind(whole);
            let is_fault = is_reservation || clause.leads_with(Defects, &[Denials, Asides]);
            let is_excused = is_story || is_reason || self.is_heading || self.is_row;
            let is_alarm = clause.leads_with(Alarms, &[Denials, Asides, Mends, Clean]);
            (is_alarm || (is_fault && !is_excused)) && !clause.has(Phrase::Nothing)
        })
    }
}

fn paragraphs(text: &str) -> Vec<Paragraph> {
    let mut blocks: Vec<String> = Vec::new();
    let mut is_open = false;
    for line in text.lines().map(|line| line.trim_start_matches(['>', ' ', '\t']).trim_end()) {
        let is_item = line.trim_start_matches(|it: char| it.is_ascii_digit()).starts_with(". ")
            || ["- ", "* ", "+ "].iter().any(|mark| line.starts_with(mark));
        let stands_alone = is_heading(line) || line.starts_with('|');
        // A ticked box is a step of the bot's own work.
        let is_gap = line.is_empty() || line.starts_with("[!") || line.starts_with("- [x]");
        match blocks.last_mut().filter(|_| is_open && !is_item && !stands_alone) {
            _ if is_gap => {}
            Some(block) => block.extend(["\n", line]),
            None => blocks.push(line.to_owned()),
        }
        is_open = !is_gap && !stands_alone;
    }
    let paragraphs = blocks.iter().map(|block| Paragraph {
        clauses: Clause::all(block),
        is_heading: is_heading(block),
        is_row: block.starts_with('|'),
    });
    paragraphs.filter(|paragraph| !paragraph.clauses.is_empty()).collect()
}

fn is_heading(line: &str) -> bool {
    line.starts_with("<h")
        || (line.starts_with('#') && line.trim_start_matches('#').starts_with(' '))
}
