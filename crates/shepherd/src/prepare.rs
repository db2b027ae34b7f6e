//! The last look-ups before a write. Only a pull request whose turn has come pays for them.

use drover_facts::{Actor, PrFacts};
use drover_forge::ForgeError;

use crate::bots::DependencyBot;
use crate::landing::Landing;
use crate::shepherd::Shepherd;
use crate::status::Status;
use crate::step::{MergeStep, from_lasting_branch};
use crate::view::{View, Viewed};

const MISNAMED: &str = "it puts settings in sdlc.yml, which is not read, and would hold every other pull request; next: rename it to sdlc.yaml";

impl Shepherd<'_> {
    /// The same view, with the step that is really to be taken.
    pub(crate) fn prepare(&self, mut view: View) -> Viewed {
        let number = view.judgement.facts.number;
        self.find_parent(&mut view).map_err(|error| Landing::failed(number, &error))?;
        let (judgement, facts) = (&view.judgement, &view.judgement.facts);
        if matches!(view.step, MergeStep::Merge(..) | MergeStep::Enqueue(_)) {
            match self.gate.would_misname_policy(facts) {
                Ok(true) => {
                    view.step = MergeStep::Stop(Status::Blocked, MISNAMED.to_owned());
                    return Ok(view);
                }
                Err(error) if error.is_transient() => {
                    return Err(Box::new(Landing::failed(number, &error)));
                }
                _ => {}
            }
        }
        let step = match &view.step {
            MergeStep::Merge(..) | MergeStep::Enqueue(_)
                if !facts.is_fork && !facts.has_no_branch =>
            {
                self.forge.branch(&facts.head_ref).map(|branch| {
                    let lasting = judgement.lasts(&facts.head_ref, branch.as_ref())?;
                    let is_safe = branch.is_some_and(|it| it.is_default || it.resists_deletion);
                    Some(from_lasting_branch(&view.step, facts, &self.options, &lasting, is_safe))
                })
            }
            step if step.is_update() => self.other_update(facts),
            _ => Ok(None),
        };
        if let Some(step) = step.map_err(|error| Landing::failed(number, &error))? {
            view.step = step;
        }
        Ok(view)
    }

    /// Has it take in the base first, if it turns out to stand on a squashed pull request.
    fn find_parent(&self, view: &mut View) -> Result<(), ForgeError> {
        let facts = &mut view.judgement.facts;
        let meets_base = matches!(
            view.step,
            MergeStep::UpdateBranch(_) | MergeStep::Merge(..) | MergeStep::Enqueue(_)
        );
        if meets_base
            && self.find_squashed_parent(facts)?
            && let Some(head) = facts.head_sha.clone()
            && let Some(parent) = facts.stack.seen().squashed.first().cloned()
        {
            view.step = MergeStep::TakeIn(head, parent);
        }
        Ok(())
    }

    /// What is done in place of an update of ours, if anything is.
    fn other_update(&self, facts: &PrFacts) -> Result<Option<MergeStep>, ForgeError> {
        let blocked = |why: &str| {
            Ok(Some(MergeStep::Stop(Status::Blocked, format!("behind {}, {why}", facts.base_ref))))
        };
        if facts.has_no_branch {
            return blocked(
                "and it has no branch to update (AGit); next: its author must merge the base in and push again",
            );
        }
        if let Some(bot) = DependencyBot::of(facts)
            && DependencyBot::owns(&self.forge.pull_commits(facts)?)
        {
            let is_caller_a_bot = self.viewer().is_some_and(|it| it.is_bot);
            return Ok(Some(match bot.obstacle(facts, is_caller_a_bot, self.gate.clock().now()) {
                Some((status, detail)) => MergeStep::Stop(status, detail),
                None => MergeStep::AskBot(bot),
            }));
        }
        let has_workflows = facts.checks.rows.seen().iter().any(|check| check.run_id.is_some());
        if has_workflows && self.viewer().is_some_and(Actor::is_ci_job) {
            return blocked(
                "and an update by the job's own token would start no workflow; next: update it by hand, or use an app's or a person's token",
            );
        }
        Ok(None)
    }

    /// Not every token may ask whose it is.
    pub(crate) fn viewer(&self) -> Option<&Actor> {
        self.viewer.get_or_init(|| self.forge.viewer().ok()).as_ref()
    }
}
