//! Every finding on the pull request, once, and whether it has been answered.

use std::cmp::Reverse;
use std::collections::HashMap;

use drover_facts::{Activity, PrFacts, Time};

use super::finding::Finding;
use super::key;
use super::part::{Kind, Part};
use super::texts::of_texts;
use super::threads::of_threads;
use crate::authorship::{is_ours, published};
use crate::marker;
use crate::policy::Policy;
use crate::reviewers::description_by;

/// Every finding, open or not, gravest first and then by place.
///
/// Summaries and notices come last, as answered rows of rank 0, so that no text is dropped.
pub fn findings(facts: &PrFacts, policy: &Policy) -> Vec<Finding> {
    let mut parts = of_threads(facts, policy);
    parts.extend(of_texts(facts, policy));
    parts.sort_by_key(|part| part.at);
    let answers = Answers::read(facts, policy);
    let mut joined: HashMap<String, Vec<Part>> = HashMap::new();
    for (key, mut part) in key::keys(&parts).into_iter().zip(parts) {
        if matches!(part.kind, Kind::Raised | Kind::Remark) {
            answers.apply(&key, &mut part);
        }
        joined.entry(key).or_default().push(part);
    }
    let mut findings: Vec<Finding> =
        joined.into_iter().filter_map(|(key, parts)| Finding::join(key, parts, facts)).collect();
    findings.sort_by_cached_key(|finding| {
        let place = (finding.path.is_none(), finding.path.clone(), finding.line);
        (finding.is_context(), Reverse(finding.severity_rank), place, finding.dedup_key.clone())
    });
    findings
}

/// The findings that [block](Finding::blocks). Where no review bot has written, this reads nothing.
pub fn blocking_findings(facts: &PrFacts, policy: &Policy) -> Vec<Finding> {
    let has_written = published(facts).any(|entry| policy.agent_behind(entry).is_some())
        || policy.agents().any(|agent| description_by(agent, facts).is_some());
    let mut blocking = if has_written { findings(facts, policy) } else { Vec::new() };
    blocking.retain(Finding::blocks);
    blocking
}

/// What our side's comments say to findings that have no thread.
#[derive(Default)]
struct Answers<'a> {
    /// Drover's answers, by the digest of what they answer.
    marked: HashMap<&'a str, Vec<&'a str>>,
    /// When a comment written by hand last cited each word that could be a key.
    cited: HashMap<&'a str, Option<Time>>,
    /// When Drover last pushed back on each grave finding, by its digest.
    disputed: HashMap<&'a str, Option<Time>>,
    /// What trusted people have written by hand.
    by_people: Vec<&'a Activity>,
}

impl<'a> Answers<'a> {
    fn read(facts: &'a PrFacts, policy: &Policy) -> Self {
        let by_people = published(facts).filter(|entry| {
            policy.trusts(entry) && !policy.is_by_bot(entry) && !marker::is_signed(&entry.body)
        });
        let mut answers = Self { by_people: by_people.collect(), ..Self::default() };
        for entry in published(facts).filter(|entry| is_ours(facts, entry)) {
            let pairs =
                marker::words(facts.number, &entry.body, marker::ANSWER).unwrap_or_default();
            for (digest, said) in pairs.into_iter().filter_map(|pair| pair.split_once(':')) {
                if said == marker::DISPUTED {
                    answers.disputed.insert(digest, entry.at);
                } else {
                    answers.disputed.remove(digest);
                    answers.marked.entry(digest).or_default().push(said);
                }
            }
            // A report of Drover's names open keys too, and so may a reviewer that shares our login.
            if !marker::is_signed(&entry.body) && policy.agent_behind(entry).is_none() {
                for word in key::cited_in(&entry.body) {
                    let at = answers.cited.entry(word).or_default();
                    *at = entry.at.max(*at);
                }
            }
        }
        answers
    }

    fn apply(&self, key: &str, part: &mut Part) {
        let said = self.marked.get(part.digest.as_str()).into_iter().flatten();
        part.said = said.map(|said| (*said).to_owned()).collect();
        part.answered =
            !part.said.is_empty() || self.cited.get(key).is_some_and(|at| *at >= part.changed_at);
        part.is_disputed = self.disputed.get(part.digest.as_str()).is_some_and(|since| {
            let mut later = self.by_people.iter().filter(|entry| entry.at >= *since);
            !later.any(|entry| key::cited_in(&entry.body).any(|cited| cited == key))
        });
    }
}
