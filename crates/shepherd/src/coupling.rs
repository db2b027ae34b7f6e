//! Paths, such as migrations, whose pull requests must not be tested side by side.

use drover_facts::PrFacts;
use drover_forge::ForgeError;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{MergeForge, Shepherd, Status, Step};

/// `drover.merge.coupled`: patterns as in `.gitignore`, but for `!`. Two pull requests are coupled
/// when one pattern matches a path of each.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<String>")]
#[schemars(with = "Vec<String>")]
pub struct CoupledPaths(Vec<(String, GlobSet)>);

impl TryFrom<Vec<String>> for CoupledPaths {
    type Error = String;

    fn try_from(patterns: Vec<String>) -> Result<Self, String> {
        let compile = |pattern: String| {
            let path = pattern.trim().replace('\\', "/");
            let path = path.trim_end_matches('/');
            let anywhere = if path.contains('/') { "" } else { "**/" };
            let path = path.trim_start_matches("./").trim_start_matches('/');
            if path.is_empty() || path.starts_with('!') {
                return Err(format!("{pattern:?} names no path; write one such as migrations/"));
            }
            let mut globs = GlobSetBuilder::new();
            for glob in [format!("{anywhere}{path}"), format!("{anywhere}{path}/**")] {
                let glob = GlobBuilder::new(&glob).literal_separator(true).build();
                globs.add(glob.map_err(|error| format!("{pattern:?}: {}", error.kind()))?);
            }
            globs.build().map(|globs| (pattern, globs)).map_err(|error| error.to_string())
        };
        patterns.into_iter().map(compile).collect::<Result<_, _>>().map(Self)
    }
}

impl CoupledPaths {
    /// The patterns that match any of these paths.
    pub fn touched_by(&self, paths: &[String]) -> Vec<&str> {
        let touched = self.0.iter().filter(|(_, globs)| paths.iter().any(|it| globs.is_match(it)));
        touched.map(|(pattern, _)| pattern.as_str()).collect()
    }
}

impl<F: MergeForge + ?Sized> Shepherd<'_, F> {
    /// Why a pull request must let the queue empty first. It asks the forge, so that it also sees
    /// what others have enqueued.
    pub(crate) fn coupled_in_queue(
        &self,
        facts: &PrFacts,
        coupled: &CoupledPaths,
    ) -> Result<Option<Step>, ForgeError> {
        if coupled.0.is_empty() {
            return Ok(None);
        }
        let ours = coupled.touched_by(&self.forge.changed_paths(facts.number)?);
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
            let theirs = coupled.touched_by(&self.forge.changed_paths(other)?);
            if let Some(shared) = ours.iter().find(|pattern| theirs.contains(pattern)) {
                let detail = format!("#{other} is in the merge queue and also touches {shared}");
                return Ok(Some(Step::Stop(Status::Waiting, detail)));
            }
        }
        Ok(None)
    }
}
