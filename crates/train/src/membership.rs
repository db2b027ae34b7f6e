//! Who rides in a batch.

use drover_classify::{Code, Needs, Readiness};
use drover_facts::{MergeMethod, PrFacts, PrState};
use drover_gate::Judgement;
use drover_review::is_ci_config;

use crate::search::Member;
use crate::verdict::has_passed;

/// Why a pull request that is ready goes through the lane instead.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Alone {
    #[error("its base has a merge queue")]
    Queue,
    #[error("it is from a fork, and a branch of ours would hand its code our secrets")]
    Fork,
    #[error("it changes {0}, which would change the test of the others")]
    ChangesCi(String),
    #[error(
        "it holds the commits of a pull request that was squashed, and must take in the base first"
    )]
    SquashedParent,
    #[error("it changes nothing")]
    Empty,
    #[error("#{0} also touches {1}")]
    Coupled(drover_facts::PrNumber, String),
    #[error("there is no other to share a run with")]
    Single,
    #[error("its base demands an up-to-date head and forbids merge commits")]
    NoMergeCommits,
    #[error(
        "its base demands an up-to-date head, and Gitea could not be told that a batch has merged \
         it; turn on \"Manually merged\" in the repository's settings"
    )]
    NoManualMerge,
}

/// The member that it would be, if the gate passes it but for being behind. Git is asked about
/// conflicts, so the forge need not have made up its mind.
pub(crate) fn candidate(Judgement { facts, readiness, .. }: &Judgement) -> Option<Member> {
    let mut codes = readiness.blockers.iter().map(|blocker| blocker.code);
    let is_fit = facts.state == PrState::Open
        && codes.all(|code| matches!(code, Code::Behind | Code::MergeabilityUnknown))
        && has_passed(readiness)
        && facts.stack.seen().squashed.is_empty();
    Some(Member { number: facts.number, head: facts.head_sha.clone().filter(|_| is_fit)? })
}

/// Whether the forge has been undecided for so long that the gate asks for a person. Git can tell.
pub(crate) fn is_forge_stuck(readiness: &Readiness) -> bool {
    readiness
        .blockers
        .iter()
        .any(|it| it.code == Code::MergeabilityUnknown && it.needs != Needs::Wait)
}

/// What keeps a candidate out of every batch, as far as its facts tell.
pub(crate) fn by_facts(facts: &PrFacts, is_strict: bool) -> Option<Alone> {
    let by_rules = facts.rules.seen().merge_methods.iter();
    let allows_merge = by_rules
        .chain([&facts.repository.merge_methods])
        .all(|it| it.contains(&MergeMethod::Merge));
    let reasons = [
        (facts.has_merge_queue, Alone::Queue),
        (facts.is_fork, Alone::Fork),
        (is_strict && !allows_merge, Alone::NoMergeCommits),
        (is_strict && facts.repository.cannot_record_merges, Alone::NoManualMerge),
    ];
    reasons.into_iter().find_map(|(applies, reason)| applies.then_some(reason))
}

/// The same, by the paths that it changes.
pub(crate) fn by_paths(paths: &[String]) -> Option<Alone> {
    let ci = paths.iter().find(|path| is_ci_config(path)).cloned();
    ci.map(Alone::ChangesCi).or(paths.is_empty().then_some(Alone::Empty))
}

/// Whether the base takes only a head that is up to date. Members are judged with behind allowed.
pub(crate) fn is_strict(Judgement { facts, readiness, .. }: &Judgement) -> bool {
    facts.rules.seen().requires_up_to_date || readiness.has(Code::Behind)
}
