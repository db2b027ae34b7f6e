//! What comes free with a full reading, and would otherwise take a request of its own.
//!
//! Whatever is in doubt here is left out, so that the request is made after all. The reactions have
//! an alias to themselves, because a refusal of that list would void the whole pull request.

use drover_facts::PrFacts;

use super::policy::faithful_text;
use crate::github::graphql::{Answer, decode};
use crate::github::reactions::{WireReaction, reaction};
use crate::github::wire;

const TRUST_FILE: &str = ".agents/trusted-github-actors.yml";

pub(super) fn add(facts: &mut PrFacts, repository: &wire::RepositoryFacts, answer: &Answer) {
    let is_sound = |alias: &str| {
        answer.problems.iter().all(|problem| problem.path.get(1).is_some_and(|key| key != alias))
    };
    let reactions = &answer.data["repository"]["reacted"]["reactions"]["nodes"];
    if is_sound("reacted")
        && let Ok(reactions) = decode::<Vec<WireReaction>>(reactions)
    {
        facts.reactions = reactions.into_iter().map(reaction).collect();
        facts.has_read_reactions = true;
    }
    if facts.repository.default_branch.as_deref() != Some(facts.trunk()) {
        return;
    }
    let files =
        [("trust", TRUST_FILE, &repository.trust), ("misnamed", "sdlc.yml", &repository.misnamed)];
    for (_, path, object) in files.into_iter().filter(|(alias, ..)| is_sound(alias)) {
        let text = match object {
            None => Some(None),
            Some(wire::PolicyBlob::Blob(blob)) => faithful_text(blob).map(|it| Some(it.to_owned())),
            Some(_) => None,
        };
        facts.trunk_files.extend(text.map(|text| (path.to_owned(), text)));
    }
}
