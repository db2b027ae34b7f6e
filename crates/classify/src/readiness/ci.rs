//! Blockers from the checks.

use drover_facts::CheckState;

use super::assessment::Assessment;
use super::blocker::{Blocker, Code};
use crate::checks::{CheckReading, Expect, GRACE, JudgedCheck, Outcome};
use crate::wording::listed;

impl Assessment<'_> {
    pub(super) fn judge_ci(&mut self, checks: &CheckReading) {
        let (facts, now) = (self.facts, self.now);
        let with = |outcome| checks.with(outcome).collect::<Vec<_>>();
        let last_moved = |checks: &[&JudgedCheck]| checks.iter().filter_map(|it| it.since).max();

        let remedy = format!("Read pr-logs {}, fix the cause and push", self.name());
        self.hold_for(&with(Outcome::Failed), |names| {
            Blocker::work(Code::ChecksFailed, names, remedy)
        });

        let (unapproved, unpaid): (Vec<_>, Vec<_>) =
            checks.with(Outcome::Blocked).partition(|it| it.state == CheckState::ActionRequired);
        self.hold_for(&unapproved, |names| {
            let detail = format!("{names}: waiting for a maintainer to approve the run");
            Blocker::person(Code::ChecksBlocked, detail, "Approve the held runs")
        });
        self.hold_for(&unpaid, |names| {
            let detail = format!("{names}: never started, for a billing reason");
            let remedy = "Settle the account's billing, then re-run the checks";
            Blocker::person(Code::ChecksBlocked, detail, remedy).external()
        });

        let stuck = "Re-run or cancel the stuck checks, or waive them in checks.ignore";
        let pending = with(Outcome::Pending);
        self.hold_for(&pending, |names| {
            let since = last_moved(&pending).max(facts.updated_at);
            let blocker = Blocker::wait(Code::ChecksPending, names, "Wait for the checks");
            blocker.external().overdue_after(GRACE, since, now, stuck)
        });
        let unknown = with(Outcome::Unknown);
        self.hold_for(&unknown, |names| {
            let states = listed(unknown.iter().map(|check| check.state.as_str()));
            let detail = format!("{names}: no usable result ({states})");
            let blocker = Blocker::wait(Code::ChecksUnknown, detail, "Wait, or re-run the checks");
            blocker.external().overdue_after(
                GRACE,
                last_moved(&unknown).or(facts.updated_at),
                now,
                stuck,
            )
        });

        self.judge_unread_checks(checks);
        self.judge_absent_checks(checks);
    }

    fn judge_unread_checks(&mut self, checks: &CheckReading) {
        let facts = self.facts;
        let unread = Blocker::unread(Code::ChecksUnknown, "the checks", &facts.checks.rows)
            .or(Blocker::unread(Code::ChecksUnknown, "the workflow runs", &facts.checks.runs))
            .or(checks.gap.as_ref().map(|gap| {
                let blocker = Blocker::wait(Code::ChecksUnknown, gap, "Ask again");
                self.unless_overdue(blocker, checks, "Look at the head's checks on the forge")
            }));
        self.blockers.extend(unread);
        self.blockers.extend(Blocker::unread(
            Code::ChecksUnknown,
            "the base's rules",
            &facts.rules,
        ));

        let waived = checks.checks.iter().filter(|check| check.waived && check.reviewer.is_none());
        match listed(waived.map(|check| check.name.as_str())) {
            names if names.is_empty() => {}
            names => self.notes.push(format!("waived by checks.ignore: {names}")),
        }
    }

    fn judge_absent_checks(&mut self, checks: &CheckReading) {
        let facts = self.facts;
        let has_checks = !checks.checks.is_empty();
        // A review agent's check proves nothing about the code.
        let has_ci = checks.checks.iter().any(|check| check.reviewer.is_none());
        let is_ci_expected = match self.options.checks.expect {
            Expect::Auto if has_checks => facts.repository_runs_ci == Some(true),
            Expect::Auto => facts.repository_runs_ci != Some(false),
            Expect::Always => true,
            Expect::Never => false,
        };
        let (detail, remedy) = if !checks.missing.is_empty() {
            let names = listed(checks.missing.iter().map(String::as_str));
            (
                format!("required and not reported: {names}"),
                "Find out why the required checks do not start",
            )
        } else if checks.gap.is_some() || has_ci {
            return;
        } else if is_ci_expected {
            let who = if has_checks { "only review agents have" } else { "no check has" };
            (format!("{who} reported on this head"), "Start CI, or pass --allow-no-checks")
        } else if has_checks {
            return self.notes.push("there is no CI, and none is expected".to_owned());
        } else {
            return self.notes.push("there are no checks, and none are expected".to_owned());
        };
        let blocker = Blocker::wait(Code::ChecksMissing, detail, "Wait for the checks to start");
        self.blockers.push(self.unless_overdue(blocker, checks, remedy));
    }

    /// The wait, or a call for a person once neither the pull request nor any check is moving.
    pub(super) fn unless_overdue(
        &self,
        wait: Blocker,
        checks: &CheckReading,
        remedy: &str,
    ) -> Blocker {
        let last_check = checks.checks.iter().filter_map(|check| check.since).max();
        wait.external().overdue_after(
            GRACE,
            last_check.max(self.facts.updated_at),
            self.now,
            remedy,
        )
    }

    /// Adds one blocker for all of `checks`, if there are any, linked to the first by name.
    fn hold_for(&mut self, checks: &[&JudgedCheck], blocker: impl FnOnce(String) -> Blocker) {
        if let Some(first) = checks.iter().min_by_key(|check| (&check.name, &check.url)) {
            let names = listed(checks.iter().map(|check| check.name.as_str()));
            self.blockers.push(blocker(names).at(first.url.as_ref()));
        }
    }
}
