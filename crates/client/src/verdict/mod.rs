//! `pr-classify`: reads a pull request, gives its verdict and moves its cursor.

mod answer;

use std::io;
use std::path::Path;

use chrono::Utc;
use drover_classify::{
    CheckPolicy, Classification, Outcome, VerdictOptions, classify, read_checks,
};
use drover_config::{AuthorComments, FILE_NAME, PrCheck};
use drover_cursor::CursorFile;
use drover_facts::{PrFacts, PrNumber, PrState, build};
use drover_forge::Scope;
use drover_locate::{Pull, RepoClient};

pub use self::answer::VerdictAnswer;
use crate::client::Client;
use crate::error::Error;
use crate::input::{self, InputError};

/// One verdict to give.
pub struct VerdictRequest<'a> {
    /// The pull request.
    pub number: PrNumber,
    /// Its repository; `None` for facts that were saved.
    pub origin: Option<&'a RepoClient>,
    /// Where the cursor is kept, if not in the usual place.
    pub cursor_dir: Option<&'a Path>,
    /// Whether comments stay new while a graver verdict outranks them.
    pub hold_feedback: bool,
}

impl Client {
    /// The facts in `scope`, or all of them if the verdict needs more. As pr-check specifies, how far
    /// the head is behind is counted in the checkout.
    pub fn verdict_facts(&self, pull: &Pull, scope: Scope) -> Result<PrFacts, Error> {
        let mut facts = pull.read(scope)?;
        let lacks_policy = facts.policy.gap().is_some() && !facts.policy.is_refused();
        if scope != Scope::Full && lacks_policy && may_be_waived(&facts) {
            facts = pull.read(Scope::Full)?;
        }
        let drift = self.locator.local_drift(&pull.origin.repo, &facts);
        (facts.ahead, facts.behind) = drift.map(|drift| (drift.ahead, drift.behind)).unzip();
        Ok(facts)
    }

    /// Hands the verdict on `facts` to `deliver`. If that fails, the cursor stays where it was.
    pub fn classify<T>(
        &self,
        facts: PrFacts,
        request: &VerdictRequest<'_>,
        deliver: impl FnOnce(&Classification<'_>) -> io::Result<T>,
    ) -> Result<T, Error> {
        let (facts, options) = self.verdict_options(facts, request.origin);
        let folder = self.cursor_folder(request.cursor_dir, request.origin.map(|it| &it.repo))?;
        let mut file = CursorFile::open(&folder, request.number)?;
        file.damage().inspect(|damage| self.warning(damage));

        let before = file.cursor.clone();
        let read_at = facts.read_at.unwrap_or_else(Utc::now);
        let mut answer = classify(&facts, |entry| before.is_new(entry), &options, read_at);
        let held = if request.hold_feedback { answer.outranked_feedback() } else { &[] };
        file.cursor.advance(&facts, held, Utc::now());
        file.save()?;

        match request.origin {
            None => answer.reason += " (mock)",
            Some(_) => answer.notes.iter().for_each(|note| self.warning(note)),
        }
        deliver(&answer).or_else(|undelivered| {
            // Nobody has heard of the new comments, so they are still new.
            file.cursor = before;
            file.save()?;
            Err(undelivered.into())
        })
    }

    /// A misconfigured project still gets a verdict, with a warning and the stricter defaults.
    fn verdict_options(
        &self,
        facts: PrFacts,
        origin: Option<&RepoClient>,
    ) -> (PrFacts, VerdictOptions) {
        let fall_back = |mistake: &dyn std::fmt::Display| {
            self.warning(format_args!("{mistake} (using the default)"));
        };
        let root = self.variable("PR_CHECK_PROJECT_ROOT").map(Path::new);
        let path = root.unwrap_or(self.locator.project_root()).join(FILE_NAME);
        let text = input::text(&path).unwrap_or_else(|error| {
            if !matches!(error, InputError::NotFound) {
                fall_back(&format_args!("{FILE_NAME}: {error}"));
            }
            String::new()
        });
        let (pr_check, mistakes) = PrCheck::parse(&text);
        mistakes.iter().for_each(|mistake| fall_back(mistake));
        let mut options = build!(VerdictOptions {
            ignored_authors: pr_check.ignored_authors,
            ignore_pr_author: pr_check.author_comments == AuthorComments::SelfNotes,
        });
        options.checks.own_job = self.own_job();

        // A look-up can change the reading of a review agent's check, and of no other.
        let judged = self.judge_saved(facts.clone()).and_then(|saved| {
            let mut checks = saved.readiness.checks.iter();
            match origin
                .filter(|_| checks.any(|it| it.reviewer.is_some() && it.outcome != Outcome::Passed))
            {
                Some(origin) => Ok(self.gate(origin)?.judge(facts.clone())?),
                None => Ok(saved),
            }
        });
        let Ok(judgement) = judged.inspect_err(|error| fall_back(error)) else {
            return (facts, options);
        };
        judgement.policy_mistake.iter().for_each(|mistake| fall_back(mistake));
        let readiness = judgement.settings.readiness;
        (options.checks, options.review) = (readiness.checks, readiness.review);
        (judgement.facts, options)
    }
}

/// Whether a check has not passed that a policy could waive.
fn may_be_waived(facts: &PrFacts) -> bool {
    let checks =
        read_checks(facts, &CheckPolicy::default(), &Default::default(), Utc::now()).checks;
    facts.state == PrState::Open
        && checks.iter().any(|it| it.outcome != Outcome::Passed && !it.required)
}
