//! Paths, such as migrations, whose pull requests must not be tested side by side.

use drover_facts::PrFacts;
use drover_forge::{Forge, ForgeError};
use drover_gate::CoupledPaths;

use crate::{Shepherd, Status, Step};

impl<F: Forge + ?Sized> Shepherd<'_, F> {
    fn changed_paths(&self, number: drover_facts::PrNumber) -> Result<Vec<String>, ForgeError> {
        let files = self.forge.file_changes(number)?;
        Ok(files.iter().flat_map(|file| file.names().map(str::to_owned)).collect())
    }

    /// Why a pull request must let the queue empty first. It asks the forge, so that it also sees
    /// what others have enqueued.
    pub(crate) fn coupled_in_queue(
        &self,
        facts: &PrFacts,
        coupled: &CoupledPaths,
    ) -> Result<Option<Step>, ForgeError> {
        if coupled.is_empty() {
            return Ok(None);
        }
        let ours = coupled.touched_by(&self.changed_paths(facts.number)?);
        if ours.is_empty() {
            return Ok(None);
        }
        let mut queued = Vec::new();
        self.forge.read_each(
            &self.forge.open_pulls(Some(&facts.base_ref))?,
            &mut |number, other| {
                queued.extend(other.map(|it| it.queue_entry.map(|_| number)).transpose());
            },
        );
        for other in queued.into_iter().filter(|other| *other != Ok(facts.number)) {
            let other = other?;
            let theirs = coupled.touched_by(&self.changed_paths(other)?);
            if let Some(shared) = ours.iter().find(|pattern| theirs.contains(pattern)) {
                let detail = format!("#{other} is in the merge queue and also touches {shared}");
                return Ok(Some(Step::Stop(Status::Waiting, detail)));
            }
        }
        Ok(None)
    }
}
