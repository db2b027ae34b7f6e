//! Dependency bots, which stop looking after a branch once somebody else has committed to it.

use std::time::Duration;

use drover_facts::{PrFacts, Time};
use drover_forge::PullCommit;
use drover_review::find_note;

use crate::status::Status;

/// The bots that take a command in a comment. Each is mentioned by its login.
const COMMANDED: [&str; 2] = ["dependabot", "depfu"];
/// Renovate takes no command. It runs under any account, and is known by this box in its description.
const EMPTY_BOX: &str = "[ ] <!-- rebase-check -->";
const TICKED_BOX: &str = "[x] <!-- rebase-check -->";
/// How long a bot that has been asked keeps the front of the lane.
const PATIENCE: Duration = Duration::from_mins(30);

/// The bot that opened a pull request.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct DependencyBot(&'static str);

const RENOVATE: DependencyBot = DependencyBot("renovate");

impl DependencyBot {
    pub(crate) fn of(facts: &PrFacts) -> Option<Self> {
        let is_by = |login| facts.author.as_ref().is_some_and(|it| it.is_bot && it.is_named(login));
        let commanded = COMMANDED.into_iter().find(|login| is_by(login)).map(Self);
        commanded.or((has_box(facts) || is_by(RENOVATE.0)).then_some(RENOVATE))
    }

    /// Whether the branch is still the bot's own. If not, its rebase would drop the others' work.
    pub(crate) fn owns(commits: &[PullCommit]) -> bool {
        commits.iter().all(|it| it.parents.len() < 2 && it.author == commits[0].author)
    }

    pub(crate) fn name(self) -> &'static str {
        self.0
    }

    /// The comment that asks it, or that records that it was asked.
    pub(crate) fn comment(self) -> String {
        match self {
            RENOVATE => {
                "This is behind its base, so Renovate's rebase box has been ticked.".to_owned()
            }
            Self(login) => format!("@{login} rebase"),
        }
    }

    /// The description with the box ticked, where that is still to be done.
    pub(crate) fn description(self, facts: &PrFacts) -> Option<String> {
        (self == RENOVATE && facts.body.contains(EMPTY_BOX))
            .then(|| facts.body.replacen(EMPTY_BOX, TICKED_BOX, 1))
    }

    /// Why it is not to be asked now, if it is not.
    pub(crate) fn obstacle(
        self,
        facts: &PrFacts,
        is_caller_a_bot: bool,
        now: Time,
    ) -> Option<(Status, String)> {
        let (Self(name), base) = (self, &facts.base_ref);
        let asked = find_note(facts, &topic(facts)).map(|note| note.at.unwrap_or(now));
        let problem = match asked {
            Some(at) if now < at + PATIENCE => {
                return Some((
                    Status::Waiting,
                    format!("behind {base}, and {name} has been asked to rebase it"),
                ));
            }
            Some(_) => "was asked to rebase it and has not",
            None if self == RENOVATE && !has_box(facts) => {
                "has left no rebase box in the description"
            }
            None if self.0 == "dependabot" && is_caller_a_bot => {
                "takes no command from a bot's token"
            }
            None => return None,
        };
        let cure = "have it rebased by hand, or pass --allow-behind";
        Some((Status::Blocked, format!("behind {base}, and {name} {problem}; next: {cure}")))
    }
}

/// Names the one request for this head and this tip of the base.
pub(crate) fn topic(facts: &PrFacts) -> String {
    let [head, base] = [&facts.head_sha, &facts.base_sha].map(|it| it.clone().unwrap_or_default());
    format!("rebase-{}-{}", head.short(), base.short())
}

fn has_box(facts: &PrFacts) -> bool {
    [EMPTY_BOX, TICKED_BOX].iter().any(|it| facts.body.contains(it))
}
