//! `sdlc.yaml` against the repository's rules.

use drover_classify::{CheckPolicy, is_reported};
use drover_facts::{counted, listed};
use drover_gate::Settings;
use drover_shepherd::{NoMethod, method};

use crate::diagnosis::{Diagnosis, Topic};
use crate::survey::Survey;

impl Survey {
    /// How these settings fit the default branch's rules.
    pub(crate) fn fit(&self, settings: &Settings) -> Vec<Diagnosis> {
        let mut found = self.rules(&settings.readiness.checks);
        let (base, rules) = (&self.access.base, self.access.base.rules.seen());
        if settings.readiness.allow_behind && rules.requires_up_to_date {
            found.push(Topic::Rules.note(format!(
                "merge.allow_behind has no effect, since {} demands an up-to-date head; remove it",
                base.base_ref
            )));
        }
        found.push(match method(base, settings.merge.method) {
            Ok(method) => Topic::Method.ok(format!("pull requests merge by {}", method.as_str())),
            Err(NoMethod::NotAllowed { wanted, allowed }) => Topic::Method.mend(format!(
                "merge.method is {}, which is not allowed on {}; set it to {}, or allow it on the forge",
                wanted.as_str(), base.base_ref, allowed.as_str()
            )),
            Err(none) => Topic::Method.mend(none),
        });
        found
    }

    fn rules(&self, checks: &CheckPolicy) -> Vec<Diagnosis> {
        let (base, rules) = (&self.access.base, self.access.base.rules.seen());
        let branch = &base.base_ref;
        if let Some(gap) = base.rules.gap() {
            return vec![Topic::Rules.mend(format!("those of {branch} could not be read: {gap}"))];
        }
        let names = rules.required_checks.iter().map(|check| &check.name);
        let demands = [
            (!rules.required_checks.is_empty()).then(|| format!("the checks {}", listed(names, 5))),
            (rules.required_approvals > 0).then(|| counted(rules.required_approvals, "approval")),
            rules.requires_up_to_date.then(|| "an up-to-date head".to_owned()),
        ];
        let demands: Vec<_> =
            demands.into_iter().flatten().chain(rules.other_rules.clone()).collect();
        let mut found = vec![Topic::Rules.ok(match demands.is_empty() {
            true => format!(
                "{branch} demands nothing that Drover can see, so its gate may be the only one"
            ),
            false => format!("{branch} demands {}", demands.join("; ")),
        })];
        let rows: Vec<_> =
            self.recent.iter().flatten().flat_map(|facts| facts.checks.rows.seen()).collect();
        for required in &rules.required_checks {
            let name = &required.name;
            if checks.ignores(name) {
                found.push(Topic::Rules.mend(format!("checks.ignore names {name}, which {branch} requires and so cannot be waived; take it out of one of them")));
            } else if !rows.is_empty() && !rows.iter().any(|row| is_reported(required, row)) {
                found.push(Topic::Rules.mend(format!("{branch} requires {name}, which reported on no recent pull request; nothing merges without it, so check its name")));
            }
        }
        if rules.requires_up_to_date && base.repository.cannot_record_merges {
            found.push(Topic::Rules.note("pr-train will land one at a time; turn on \"Manually merged\" in the repository's settings"));
        }
        found
    }
}
