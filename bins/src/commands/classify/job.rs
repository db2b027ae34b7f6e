//! Reads a pull request, gives its verdict and moves its cursor.

use std::path::Path;

use chrono::Utc;
use drover_classify::{
    CheckPolicy, Classification, Outcome, ReadinessOptions, VerdictOptions, classify, read_checks,
};
use drover_config::{AuthorComments, PrCheck};
use drover_cursor::CursorFile;
use drover_facts::{PrFacts, PrNumber, PrState, build};
use drover_forge::Scope;

use crate::context::{Context, Pull};
use crate::error::Error;
use crate::input::{self, InputError};
use crate::locate::Repo;
use crate::output;
use crate::settings::{Settings, own_job};

/// One verdict.
pub(crate) struct Job<'a> {
    pub(crate) number: PrNumber,
    /// `None` for facts from a file.
    pub(crate) repo: Option<&'a Repo>,
    pub(crate) cursor_dir: Option<&'a Path>,
    pub(crate) hold_feedback: bool,
}

/// The facts in `scope`, or all of them if the verdict needs more, with the local drift.
pub(crate) fn fetch(context: &Context, pull: &Pull, scope: Scope) -> Result<PrFacts, Error> {
    let mut facts = pull.read(scope)?;
    if !matches!(scope, Scope::Full) && may_hinge_on_policy(&facts) {
        facts = pull.read(Scope::Full)?;
    }
    let drift = context.local_drift(&pull.site.repo, &facts);
    (facts.ahead, facts.behind) = drift.map(|drift| (drift.ahead, drift.behind)).unzip();
    Ok(facts)
}

impl Job<'_> {
    /// Hands the verdict to `deliver`. If that fails, the cursor stays where it was.
    pub(crate) fn run<T>(
        &self,
        context: &Context,
        facts: &PrFacts,
        deliver: impl FnOnce(&Classification<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let options = options(context, facts);
        let folder = context.cursor_folder(self.cursor_dir, self.repo)?;
        let mut file = CursorFile::open(&folder, self.number)?;
        file.damage().inspect(|damage| output::warning(damage));

        let before = file.cursor.clone();
        let read_at = facts.read_at.unwrap_or_else(Utc::now);
        let mut answer = classify(facts, |entry| before.is_new(entry), &options, read_at);
        let held = if self.hold_feedback { answer.outranked_feedback() } else { &[] };
        file.cursor.advance(facts, held, Utc::now());
        file.save()?;

        match self.repo {
            None => answer.reason += " (mock)",
            Some(_) => answer.notes.iter().for_each(output::warning),
        }
        deliver(&answer).or_else(|undelivered| {
            // Nobody has heard of the new comments, so they are still new.
            file.cursor = before;
            file.save()?;
            Err(undelivered)
        })
    }
}

/// Whether the base's policy is unread, and could waive a check that has not passed.
fn may_hinge_on_policy(facts: &PrFacts) -> bool {
    let checks =
        read_checks(facts, &CheckPolicy::default(), &Default::default(), Utc::now()).checks;
    facts.state == PrState::Open
        && facts.policy.gap().is_some()
        && !facts.policy.is_refused()
        && checks.iter().any(|check| check.outcome != Outcome::Passed && !check.required)
}

/// A misconfigured project still gets a verdict, with a warning and the stricter defaults.
fn options(context: &Context, facts: &PrFacts) -> VerdictOptions {
    let fall_back = |mistake: &dyn std::fmt::Display| {
        output::warning(format_args!("{mistake} (using the default)"));
    };
    let root = context.environment.path("PR_CHECK_PROJECT_ROOT");
    let path = root.as_deref().unwrap_or(context.project_root()).join(drover_config::FILE_NAME);
    let text = input::text(&path).unwrap_or_else(|error| {
        if !matches!(error, InputError::NotFound) {
            fall_back(&format_args!("{}: {error}", drover_config::FILE_NAME));
        }
        String::new()
    });
    let (pr_check, mistakes) = PrCheck::parse(&text);
    mistakes.iter().for_each(|mistake| fall_back(mistake));

    let settings = Settings::of(facts, &context.environment).inspect_err(|error| fall_back(error));
    let ReadinessOptions { mut checks, review, .. } = settings.unwrap_or_default().gate;
    checks.own_job = own_job(&context.environment);
    build!(VerdictOptions {
        ignored_authors: pr_check.ignored_authors,
        ignore_pr_author: pr_check.author_comments == AuthorComments::SelfNotes,
        checks,
        review,
    })
}
