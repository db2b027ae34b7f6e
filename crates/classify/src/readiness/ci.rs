//! Blockers from the checks.

use drover_facts::CheckState;

use super::assessment::Assessment;
use super::blocker::{Blocker, Code};
use crate::checks::{
    BaseFault, CheckReading, Evidence, Expect, GRACE, JudgedCheck, Outcome, evidence,
    is_ci_expected,
};
use crate::wording::listed;

const OTHER_BASE: &str = "its checks ran before its base was changed";

impl Assessment<'_> {
    pub(super) fn judge_ci(&mut self, checks: &CheckReading) {
        let (facts, now) = (self.facts, self.now);
        let with = |outcome| checks.with(outcome).collect::<Vec<_>>();
        let last_moved = |checks: &[&JudgedCheck]| checks.iter().filter_map(|it| it.since).max();

        let remedy = format!("Read pr-logs {}, fix the cause and push", self.name());
        let mut failed = with(Outcome::Failed);
        failed.retain(|check| !check.is_bases);
        self.hold_for(&failed, |names| Blocker::work(Code::ChecksFailed, names, remedy));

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

        self.judge_base(checks);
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

    fn judge_base(&mut self, checks: &CheckReading) {
        let base = &self.facts.base_ref;
        let red = checks.base_faults.iter().filter_map(|(name, fault)| match fault {
            BaseFault::Red { url, since } => Some((name.as_str(), url, *since)),
            BaseFault::Mended => None,
        });
        let Some((_, url, since)) = red.clone().min() else { return };
        let detail = format!("{}: red on {base} too", listed(red.map(|(name, ..)| name)));
        let remedy = format!("Mend {base}; this pull request then needs only an update");
        let blocker = Blocker::wait_for_others(Code::BaseRed, detail, &remedy).external();
        self.blockers.push(blocker.at(url.as_ref()).overdue_after(GRACE, since, self.now, &remedy));
    }

    /// Why the head's runs say nothing of today's base, if they do not.
    pub(super) fn stale_runs(&self, checks: &CheckReading) -> Option<String> {
        let mended = checks.base_faults.iter().filter(|(_, fault)| *fault == BaseFault::Mended);
        match listed(mended.map(|(name, _)| name.as_str())) {
            names if !names.is_empty() => {
                Some(format!("{names} failed with a base that has since been mended"))
            }
            _ => (self.lacking_evidence(checks)? == Evidence::OtherBase)
                .then(|| OTHER_BASE.to_owned()),
        }
    }

    /// What there is in place of a job that ran and passed, where one is expected.
    fn lacking_evidence(&self, checks: &CheckReading) -> Option<Evidence> {
        let (facts, options) = (self.facts, self.options);
        let found = evidence(facts, checks, &options.review);
        let is_expected = is_ci_expected(facts, options.checks.expect, &found, &options.review);
        (found != Evidence::Ran && is_expected).then_some(found)
    }

    fn judge_absent_checks(&mut self, checks: &CheckReading) {
        let wait =
            |detail| Blocker::wait(Code::ChecksMissing, detail, "Wait for the checks to start");
        if !checks.missing.is_empty() {
            let names = listed(checks.missing.iter().map(String::as_str));
            let mut blocker = wait(format!("required and not reported: {names}"));
            blocker.is_for_lack_of_ci = checks.checks.is_empty();
            let remedy = "Find out why the required checks do not start";
            return self.blockers.push(self.unless_overdue(blocker, checks, remedy));
        }
        // A job that has yet to pass holds it already.
        let is_open =
            |it: &JudgedCheck| it.outcome != Outcome::Passed && !it.waived && it.reviewer.is_none();
        if checks.gap.is_some() || checks.checks.iter().any(is_open) {
            return;
        }
        let names = || listed(checks.checks.iter().map(|check| check.name.as_str()));
        let start = "Start CI, or pass --allow-no-checks";
        let mut blocker = match self.lacking_evidence(checks) {
            None | Some(Evidence::Ran) => return self.note_evidence(checks),
            Some(Evidence::Absent) if checks.checks.is_empty() => {
                wait("no check has reported on this head".to_owned())
            }
            Some(Evidence::Absent) => {
                wait(format!("no CI has reported on this head, only {}", names()))
            }
            Some(Evidence::UsualAbsent(usual)) => wait(format!(
                "the usual CI ({}) has not reported on this head, only {}",
                usual.join(", "),
                names()
            )),
            Some(Evidence::NonePassed) => {
                Blocker::wait(Code::ChecksMissing, "every job was skipped or waived", start)
            }
            // The update that it needs starts new runs.
            Some(Evidence::OtherBase) if self.has(Code::Behind) => return,
            Some(Evidence::OtherBase) => {
                let remedy = "Start new runs with a push, or by closing and reopening it; a re-run tests the old base";
                Blocker::wait(Code::ChecksMissing, OTHER_BASE, remedy)
            }
        };
        blocker.is_for_lack_of_ci = true;
        self.blockers.push(self.unless_overdue(blocker, checks, start));
    }

    fn note_evidence(&mut self, checks: &CheckReading) {
        let (facts, options) = (self.facts, self.options);
        let note = match evidence(facts, checks, &options.review) {
            Evidence::Ran if options.checks.expect == Expect::Never => return,
            // Unread, the timeline may hide a change of base.
            Evidence::Ran => {
                return self.blockers.extend(Blocker::unread(
                    Code::Incomplete,
                    "the timeline",
                    &facts.timeline,
                ));
            }
            Evidence::Absent if checks.checks.is_empty() => {
                "there are no checks, and none are expected"
            }
            Evidence::Absent => "there is no CI, and none is expected",
            _ => "CI has not tested it against this base, and is not expected to",
        };
        self.notes.push(note.to_owned());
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
