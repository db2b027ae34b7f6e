//! Blockers from people who said stop, and from what must merge first.

use drover_facts::{Change, PrState};

use super::assessment::Assessment;
use super::blocker::{Blocker, Code};
use super::reviews::APPROVAL_GRACE;
use crate::dependencies::{Dependency, dependencies};
use crate::holds::standing_holds;

impl Assessment<'_> {
    pub(super) fn judge_holds(&mut self) {
        let (facts, policy) = (self.facts, &self.options.holds);
        self.blockers.extend(Blocker::unread(Code::Incomplete, "the labels", &facts.labels));
        for label in facts.labels.seen().iter().filter(|label| policy.holds_label(label)) {
            let by = facts.last(&Change::Labeled(label.clone())).and_then(|it| it.by.as_ref());
            let detail = match by {
                Some(person) => format!("{} labelled it `{label}`", person.login),
                None => format!("it is labelled `{label}`"),
            };
            self.blockers.push(Blocker::person(
                Code::Held,
                detail,
                format!("Remove the label `{label}`"),
            ));
        }
        if let Some(mark) = policy.mark_in_title(&facts.title) {
            let detail = format!("its title is marked `{mark}`");
            self.blockers.push(Blocker::person(
                Code::Held,
                detail,
                format!("Take `{mark}` out of the title"),
            ));
        }
        for hold in standing_holds(facts, &self.options.review) {
            let name = hold.author_name();
            let remedy = format!(
                "Ask {name} to approve or comment /unhold; another person with write access may comment /unhold too"
            );
            let blocker = Blocker::person(Code::Held, format!("{name} said not to merge"), remedy);
            self.blockers.push(blocker.at(hold.url.as_ref()));
        }
        if let Some(armed) = &facts.auto_merge {
            let who = armed.by.as_ref().map_or("somebody", |it| it.login.as_str());
            self.notes.push(format!(
                "{who} has armed auto-merge, so the forge may merge it whatever holds it here"
            ));
        }
    }

    pub(super) fn judge_dependencies(&mut self) {
        let blockers: Vec<_> =
            dependencies(self.facts).iter().filter_map(|it| self.await_merge(it)).collect();
        self.blockers.extend(blockers);
    }

    fn await_merge(&self, dependency: &Dependency) -> Option<Blocker> {
        let (facts, name) = (self.facts, dependency.to_string());
        let person = |what: &str, remedy: &str| {
            let remedy = format!("{remedy}, or take it off the Depends-On line");
            Blocker::person(Code::DependsOn, format!("it depends on {name}, {what}"), remedy)
        };
        let wait = |what: &str, remedy: String| {
            Blocker::wait_for_others(
                Code::DependsOn,
                format!("it depends on {name}, {what}"),
                remedy,
            )
        };
        if matches!(dependency, Dependency::Elsewhere(_)) {
            return Some(person("which is no pull request on this forge", "Correct the address"));
        }
        let Some(found) = facts.dependencies.iter().find(|it| it.name == name) else {
            return Some(wait("which was not looked up", "Ask again".to_owned()));
        };
        Some(match found.state.known() {
            None => Blocker::unread(Code::DependsOn, &name, &found.state)?.for_others(),
            Some(Some(PrState::Merged)) => return None,
            Some(Some(PrState::Open)) => {
                let overdue = format!("Get {name} merged, or take it off the Depends-On line");
                let blocker = wait("which is open", format!("Merge {name} first")).external();
                blocker.overdue_after(APPROVAL_GRACE, facts.updated_at, self.now, &overdue)
            }
            Some(Some(_)) => person("which was closed without a merge", &format!("Reopen {name}")),
            Some(None) => {
                person("which is no pull request that the token can see", "Correct the number")
            }
        })
    }
}
