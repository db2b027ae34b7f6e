//! A ready pull request to tell stories with.

use drover_autopilot::authority::{
    Assessment, Decision, EligibilityReport, Evidence, Grants, InvalidAssessment, Withheld,
    authorise,
};
use drover_classify::{Readiness, ReadinessOptions, assess};
use drover_facts::{Activity, Actor, Check, MergeState, Mergeable, PrFacts, PrNumber, Time, build};
use drover_forge::{ChangeTotals, FileChange};
use drover_gate::{Authority, Eligibility, Judgement, Settings};
use serde_json::Value;

pub(crate) const HEAD: &str = "1234567890123456789012345678901234567890";
pub(crate) const ASSESSMENT: &str = include_str!("assessment.json");

pub(crate) struct Case {
    pub(crate) facts: PrFacts,
    pub(crate) options: ReadinessOptions,
    pub(crate) policy: Eligibility,
    pub(crate) evidence: Evidence,
    pub(crate) grants: Grants,
}

pub(crate) fn now() -> Time {
    "2026-03-20T12:00:00Z".parse().unwrap()
}

pub(crate) fn policy(yaml: &str) -> Result<Eligibility, String> {
    drover_config::drover_block(&format!("drover: {{{yaml}}}")).map_err(|it| it.to_string())
}

/// The sample assessment with these keys changed.
pub(crate) fn assessment(changes: Value) -> Result<Assessment, InvalidAssessment> {
    let mut file: Value = serde_json::from_str(ASSESSMENT).unwrap();
    file.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    Assessment::parse(&file.to_string())
}

/// The comment that a hold asks for, as `login` would fill it in.
pub(crate) fn filled(hold: &Withheld, login: &str) -> String {
    let template = hold.decision_comment.as_ref().unwrap();
    let template = template.replace("YOUR-LOGIN", login).replace("WHAT YOU CHECKED", "Read it all");
    template.replace("HOW IT WOULD BE UNDONE", "Revert")
}

impl Case {
    /// It is green, and adds a line to each of `paths` in one commit.
    pub(crate) fn changing(paths: &[&str]) -> Self {
        let facts = build!(PrFacts {
            number: PrNumber(38),
            base_ref: "main".into(),
            head_ref: "feature".into(),
            head_sha: Some(HEAD.into()),
            head_committed_at: Some(now()),
            read_at: Some(now()),
            mergeable: Mergeable::Mergeable,
            merge_state_status: Some(MergeState::Clean),
            behind: Some(0),
        });
        let totals = ChangeTotals {
            head: HEAD.into(),
            base_ref: "main".into(),
            files: paths.len() as u64,
            commits: 1,
            ..Default::default()
        };
        let file =
            |path: &&str| FileChange { path: path.to_string(), additions: 1, ..Default::default() };
        let files = paths.iter().map(file).collect();
        let mut case = Self {
            facts,
            options: ReadinessOptions::default(),
            policy: Eligibility::default(),
            evidence: Evidence { totals: Some(totals), files, ..Default::default() },
            grants: Grants::default(),
        };
        case.check("build", "success");
        case
    }

    pub(crate) fn under(self, yaml: &str) -> Self {
        Self { policy: policy(yaml).unwrap(), ..self }
    }

    pub(crate) fn check(&mut self, name: &str, state: &str) {
        let check = build!(Check { name: name.into(), state: state.into() });
        self.facts.checks.rows.seen_mut().push(check);
    }

    pub(crate) fn totals(&mut self) -> &mut ChangeTotals {
        self.evidence.totals.as_mut().unwrap()
    }

    /// A comment from somebody who may write.
    pub(crate) fn comment(&mut self, login: &str, body: &str) -> &mut Activity {
        self.evidence.writers.insert(login.into(), Ok(true));
        let all = self.facts.activity.seen_mut();
        let (id, author) = (all.len().to_string(), Some(Actor::person(login)));
        all.push_mut(build!(Activity { id, author, at: Some(now()), body: body.into() }))
    }

    pub(crate) fn readiness(&self) -> Readiness {
        assess(&self.facts, &self.options, now())
    }

    pub(crate) fn judgement(&self) -> Judgement {
        let mut settings = Settings { readiness: self.options.clone(), ..Default::default() };
        settings.merge.eligibility = self.policy.clone();
        let (facts, readiness) = (self.facts.clone(), self.readiness());
        Judgement { policy_mistake: None, facts, settings, readiness, at: now() }
    }

    pub(crate) fn decide(&self, authority: Authority) -> Decision {
        authorise(authority, &self.judgement(), &self.evidence, &self.grants)
    }

    pub(crate) fn merges(&self, authority: Authority) -> bool {
        matches!(self.decide(authority), Decision::Merge(_))
    }

    #[track_caller]
    pub(crate) fn withheld(&self, authority: Authority) -> Withheld {
        match self.decide(authority) {
            Decision::Withhold(hold) => hold,
            merge => panic!("{merge:?}"),
        }
    }

    #[track_caller]
    pub(crate) fn report(&self) -> EligibilityReport {
        self.decide(Authority::Auto).report().unwrap().clone()
    }
}
