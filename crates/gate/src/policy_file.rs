//! Where a policy really is: behind a symbolic link, or under the wrong name.

use drover_config::{FILE_NAME, Mistake, has_drover_settings};
use drover_facts::{PrFacts, decode_text};
use drover_forge::ForgeError;

use crate::lookups::Lookups;

/// The name that the policy file is often given by mistake.
pub const MISNAMED: &str = "sdlc.yml";
const MOST_LINKS: usize = 4;

/// Puts the text that a linked `sdlc.yaml` leads to in its place, for the base and for the head.
/// Gives every path on the way, since a change to any of them changes the policy.
pub(crate) fn follow_links(facts: &mut PrFacts, lookups: Option<&Lookups<'_>>) -> Vec<String> {
    let mut paths = vec![FILE_NAME.to_owned()];
    let Some(lookups) = lookups else { return paths };
    let (ours, theirs) = (facts.policy.seen().clone(), facts.head_policy.seen().clone());
    let is_same_link = ours.as_ref().map(|it| &it.text) == theirs.as_ref();
    if let Some(mut file) = ours {
        match follow(file.text.clone(), &mut paths, |path| lookups.trunk_file(facts, path)) {
            Ok(text) => file.text = text,
            Err(error) => {
                error.mark(&mut facts.policy);
                file.text.clear();
            }
        }
        *facts.policy.seen_mut() = Some(file);
    }
    let Some((text, head)) = theirs.zip(facts.head_sha.clone()) else { return paths };
    if is_same_link && paths[1..].iter().all(|path| lookups.changes(facts, path) == Ok(false)) {
        *facts.head_policy.seen_mut() = facts.policy.seen().as_ref().map(|it| it.text.clone());
        return paths;
    }
    match follow(text, &mut paths, |path| lookups.forge.file_at(&head, path)) {
        Ok(text) => *facts.head_policy.seen_mut() = Some(text),
        Err(error) => error.mark(&mut facts.head_policy),
    }
    paths
}

/// The text of the trunk's policy, given that of its `sdlc.yaml`.
pub(crate) fn behind_links(
    text: Option<String>,
    facts: &PrFacts,
    lookups: &Lookups<'_>,
) -> Result<Option<String>, ForgeError> {
    text.map(|text| follow(text, &mut Vec::new(), |path| lookups.trunk_file(facts, path)))
        .transpose()
}

/// A link that leads nowhere stays as it is, and is then no valid policy.
fn follow(
    mut text: String,
    paths: &mut Vec<String>,
    read: impl Fn(&str) -> Result<Option<Vec<u8>>, ForgeError>,
) -> Result<String, ForgeError> {
    let mut place = FILE_NAME.to_owned();
    for _ in 0..MOST_LINKS {
        let Some(target) = target_of(&place, &text) else { break };
        paths.push(target.clone());
        let Some(bytes) = read(&target)? else { break };
        let unusable = |error| ForgeError::Unusable(format!("in {target}, {error}"));
        (text, place) = (decode_text(&bytes).map_err(unusable)?, target);
    }
    Ok(text)
}

/// A forge gives a link as a file that holds only a path, which no policy could be.
fn target_of(link: &str, text: &str) -> Option<String> {
    if text.starts_with(['/', '-', '~'])
        || text.contains([':', '\n', '#', '{', '['])
        || text.trim().is_empty()
    {
        return None;
    }
    let mut parts: Vec<_> = link.split('/').collect();
    parts.pop();
    for part in text.split('/').filter(|part| !matches!(*part, "" | ".")) {
        match part {
            ".." => _ = parts.pop()?,
            part => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// Whether the pull request deletes `sdlc.yml`, or takes our settings out of it.
pub(crate) fn clears_misnamed(facts: &PrFacts, lookups: Option<&Lookups<'_>>) -> bool {
    let Some((lookups, head)) = lookups.zip(facts.head_sha.as_ref()) else { return false };
    let is_foreign = |bytes: Vec<u8>| decode_text(&bytes).is_ok_and(|it| !has_drover_settings(&it));
    lookups.changes(facts, MISNAMED) == Ok(true)
        && lookups.forge.file_at(head, MISNAMED).is_ok_and(|file| file.is_none_or(is_foreign))
}

/// Whether its merge would leave our settings in `sdlc.yml` alone, and so hold every other.
pub(crate) fn brings_misnamed(facts: &PrFacts, lookups: &Lookups<'_>) -> Result<bool, ForgeError> {
    let Some(head) = &facts.head_sha else { return Ok(false) };
    let on_base = facts.policy.seen().as_ref().is_some_and(|it| has_drover_settings(&it.text));
    let on_head = facts.head_policy.seen().as_ref().is_some_and(|it| has_drover_settings(it));
    // GitHub, which gives a merge state, has a quota. There a typical pull request is not asked.
    let words = format!("{} {} {}", facts.title, facts.head_ref, facts.body).to_lowercase();
    let is_worth_asking = on_base
        || facts.merge_state_status.is_none()
        || ["sdlc", "drover", "polic"].iter().any(|word| words.contains(*word));
    if on_head || !is_worth_asking {
        return Ok(false);
    }
    let text = lookups.forge.file_at(head, MISNAMED)?.and_then(|it| decode_text(&it).ok());
    Ok(text.is_some_and(|it| has_drover_settings(&it))
        && lookups.changes(facts, MISNAMED)?
        && (!on_base || lookups.changes(facts, FILE_NAME)?))
}

/// It is a mistake if `sdlc.yml` has settings of ours, and `sdlc.yaml` has none.
pub(crate) fn check_name(
    facts: &mut PrFacts,
    lookups: Option<&Lookups<'_>>,
) -> Result<(), Mistake> {
    let has_settings = facts.policy.seen().as_ref().is_some_and(|it| has_drover_settings(&it.text));
    if has_settings || facts.policy.gap().is_some() {
        return Ok(());
    }
    let text = match facts.trunk_files.get(MISNAMED) {
        Some(text) => text.clone(),
        None => match lookups.map_or(Ok(None), |lookups| lookups.trunk_file(facts, MISNAMED)) {
            Ok(bytes) => bytes.and_then(|bytes| decode_text(&bytes).ok()),
            Err(error) => {
                error.mark(&mut facts.policy);
                None
            }
        },
    };
    let Some(text) = text.filter(|text| has_drover_settings(text)) else { return Ok(()) };
    facts.trunk_files.insert(MISNAMED.to_owned(), Some(text));
    Err(Mistake::misnamed())
}
