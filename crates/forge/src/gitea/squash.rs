//! A squash's message, which Gitea's page composes and its API leaves empty.

use std::collections::HashSet;

use drover_facts::{PrFacts, Sha, one_line};

use super::{Gitea, wire};
use crate::{ForgeError, PullCommit};

const TEMPLATE: &str = ".gitea/default_merge_message/SQUASH_TEMPLATE.md";
const TRAILER: &str = "Co-authored-by:";
/// How far back on the base an earlier squash is looked for.
const NEWEST: usize = 50;

impl Gitea {
    /// What follows the title: the description, unless the repository's template leaves it out,
    /// and the co-authors.
    pub(super) fn squash_body(
        &self,
        pr: &PrFacts,
        head: &Sha,
        base: &Sha,
    ) -> Result<String, ForgeError> {
        // With no `ref`, this is the default branch's.
        let template = self.http.send(&self.get(&["raw", TEMPLATE]))?;
        let keeps = template.status == 404
            || String::from_utf8_lossy(&template.success()?.body)
                .contains("PullRequestDescription");
        let description = if keeps { pr.body.trim().replace("\r\n", "\n") } else { String::new() };
        // Git reads trailers only in the last paragraph, so ours continue the description's own.
        let own = description.rsplit("\n\n").next().filter(|last| last.lines().all(is_trailer));
        let trailers = trailers(pr, own.unwrap_or_default(), &self.commits_between(head, base)?);
        let gap = if own.is_some() { "\n" } else { "\n\n" };
        Ok(format!("{description}{gap}{}", trailers.join("\n")).trim().to_owned())
    }

    /// The squash that an interrupted merge put on the base, without closing the pull request.
    pub(super) fn earlier_squash(&self, pull: &wire::Pull) -> Result<Option<Sha>, ForgeError> {
        let subject = format!("{} (#{})", pull.title, pull.number);
        let gained = self.newest_commits(&pull.base.sha, &pull.head.sha, NEWEST)?;
        Ok(gained
            .into_iter()
            .find(|it| it.message.lines().next() == Some(&subject))
            .map(|it| it.sha))
    }
}

/// Everybody who wrote a commit or is credited in one, but for the squash's own author.
fn trailers(pr: &PrFacts, description: &str, commits: &[PullCommit]) -> Vec<String> {
    let is_own = |it: &&PullCommit| {
        pr.author
            .as_ref()
            .zip(it.author.login.as_ref())
            .is_some_and(|(own, login)| own.is_named(login))
    };
    let mut credited: HashSet<String> = credits(description).map(address).collect();
    credited.extend(commits.iter().filter(is_own).map(|it| it.author.email.to_lowercase()));
    // Whoever only merged the base in wrote none of it.
    let written = commits.iter().filter(|commit| commit.parents.len() < 2);
    let people = written.flat_map(|PullCommit { author, message, .. }| {
        std::iter::once(format!("{} <{}>", author.name, author.email))
            .chain(credits(message).map(str::to_owned))
    });
    people
        .filter(|person| credited.insert(address(person)))
        .map(|person| format!("{TRAILER} {}", one_line(&person)))
        .collect()
}

fn is_trailer(line: &str) -> bool {
    line.split_once(": ").is_some_and(|(key, _)| key.contains('-') && !key.contains(' '))
}

fn credits(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().filter_map(|line| line.split_at_checked(TRAILER.len()));
    lines.filter(|(key, _)| key.eq_ignore_ascii_case(TRAILER)).map(|(_, person)| person.trim())
}

fn address(person: &str) -> String {
    person.rsplit('<').next().unwrap_or(person).trim_end_matches('>').to_lowercase()
}
