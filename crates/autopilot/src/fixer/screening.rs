//! The preflight of a head, before an agent reads it or its code is run.

use drover_facts::PrFacts;
use drover_review::{ChangedFile, Policy, RiskKind, Strictness, preflight};

use super::guards::list;
use crate::brief::Brief;
use crate::stop::{Guard, Stop};

/// Those of a head's changed `paths` that are agent instructions, hooks, scripts or workflows.
pub fn risky_paths(paths: &[String]) -> Vec<String> {
    let files: Vec<_> =
        paths.iter().map(|it| ChangedFile { path: it.clone(), ..Default::default() }).collect();
    preflight(&PrFacts::default(), &Policy::default(), &files.into(), &Strictness::default())
        .into_iter()
        .filter(|risk| risk.id == RiskKind::HighRiskFiles)
        .flat_map(|risk| risk.subjects)
        .collect()
}

/// Stops a head whose `diff` adds what the preflight blocks, such as an instruction override, and
/// a stranger's that changes a risky path.
pub(super) fn screen(
    facts: &PrFacts,
    brief: &Brief,
    paths: &[String],
    diff: &str,
) -> Result<(), Stop> {
    let is_strangers = facts.is_fork || !brief.trusted_author;
    let added =
        diff.lines().filter_map(|line| line.strip_prefix('+')).flat_map(|line| [line, "\n"]);
    let files = vec![ChangedFile { added: added.collect(), ..Default::default() }];
    // The brief has settled the trust, which the facts alone may not show.
    let mut author = PrFacts::default();
    if !is_strangers {
        author.author.clone_from(&facts.author);
        author.author_association = Some(drover_facts::Association::Member);
    }
    let strictness = Strictness { spares_trusted_scripts: true, ..Strictness::default() };
    let risks = preflight(&author, &Policy::default(), &files.into(), &strictness);
    let what = match list(risky_paths(paths)).filter(|_| is_strangers) {
        Some(paths) => format!("comes from a fork or an untrusted author and changes {paths}"),
        None if risks.iter().any(|risk| risk.id == RiskKind::SuspiciousText && risk.blocks) => {
            "adds suspicious text, which pr-feedback --preflight locates".to_owned()
        }
        None => return Ok(()),
    };
    let head = &brief.head_sha;
    let detail = format!("the head {what}; read those changes, then pass --trust-head {head}");
    Err(Stop::new(Guard::UntrustedHead, detail))
}
