//! Paths, such as migrations, whose pull requests must not be tested side by side.

use drover_facts::PrFacts;
use drover_forge::ForgeError;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::Deserialize;

use crate::{MergeForge, Shepherd};

/// `drover.merge.coupled`: patterns as in `.gitignore`. Two pull requests are coupled when one
/// pattern matches a path of each.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct CoupledPaths(Vec<(String, GlobSet)>);

impl TryFrom<Vec<String>> for CoupledPaths {
    type Error = String;

    fn try_from(patterns: Vec<String>) -> Result<Self, String> {
        let compile = |pattern: String| {
            let path = pattern.trim().replace('\\', "/");
            let path = path.trim_end_matches('/');
            let anywhere = if path.contains('/') { "" } else { "**/" };
            let path = path.trim_start_matches("./").trim_start_matches('/');
            let mut globs = GlobSetBuilder::new();
            for glob in [format!("{anywhere}{path}"), format!("{anywhere}{path}/**")] {
                globs.add(GlobBuilder::new(&glob).literal_separator(true).build()?);
            }
            Ok((pattern, globs.build()?))
        };
        let compiled: Result<_, globset::Error> = patterns.into_iter().map(compile).collect();
        compiled.map(Self).map_err(|error| error.to_string())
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
    ) -> Result<Option<String>, ForgeError> {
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
        for other in queued {
            let other = other?;
            let theirs = coupled.touched_by(&self.forge.changed_paths(other)?);
            if let Some(shared) = ours.iter().find(|pattern| theirs.contains(pattern)) {
                return Ok(Some(format!(
                    "#{other} is in the merge queue and also touches {shared}"
                )));
            }
        }
        Ok(None)
    }
}
