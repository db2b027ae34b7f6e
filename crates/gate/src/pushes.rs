//! Who has pushed since a label was put on, and which of those pushes were our own updates.

use drover_facts::{PrFacts, Push, Sha, Time};
use drover_forge::{ForgeError, PullCommit};

use drover_review::find_note;

use crate::lookups::Lookups;

/// The topic of the note by which Drover owns to the update that made `head`. A person may share its
/// account, and a merge made by hand may hold anything.
pub fn update_topic(head: &Sha) -> String {
    format!("update-{head}")
}

impl Lookups<'_> {
    pub(crate) fn add_pushes(&self, facts: &mut PrFacts, since: Time) {
        match self.pushes(facts, since) {
            Ok(pushes) => facts.pushes = pushes.into(),
            Err(error) => error.mark(&mut facts.pushes),
        }
    }

    fn pushes(&self, facts: &PrFacts, since: Time) -> Result<Vec<Push>, ForgeError> {
        let mut pushes = self.forge.pushes(facts)?;
        if pushes.iter().skip(1).all(|push| push.at < since) {
            return Ok(pushes);
        }
        let (us, commits) = (self.forge.viewer()?, self.forge.pull_commits(facts)?);
        let mut before = Sha::default();
        for push in &mut pushes {
            let is_ours = push.by.as_ref().is_some_and(|by| by.is_same(&us));
            push.is_our_update = is_ours
                && find_note(facts, &update_topic(&push.head)).is_some()
                && is_update(&before, &push.head, &commits);
            before.clone_from(&push.head);
        }
        Ok(pushes)
    }
}

/// Whether `after` merges the base into `before`, as a push that raced with our update would not.
fn is_update(before: &Sha, after: &Sha, own: &[PullCommit]) -> bool {
    let parents = own.iter().find(|commit| commit.sha == *after).map(|commit| &commit.parents[..]);
    matches!(parents, Some([first, second]) if first == before && own.iter().all(|it| it.sha != *second))
}
