//! What a pull request really stands on: its stack down to the first lasting branch, and the parents
//! that were squashed from under it.

use drover_config::FILE_NAME;
use drover_facts::{PolicyFile, PrFacts, PrState, Sha, SquashedParent, build, decode_text};
use drover_forge::{Branch, Forge, ForgeError, Scope};

use crate::lasting::{Lasting, LastingNames};
use crate::lookups::Lookups;
use crate::policy::Policies;
use crate::policy_file::behind_links;

/// Drops the layers from the highest lasting one down, and says whether there were any.
fn cut_stack(facts: &mut PrFacts, names: &LastingNames) -> bool {
    let stack = facts.stack.seen_mut();
    let highest = stack.below.iter().rposition(|layer| {
        let branch = Branch { merged_pulls: layer.merged_pulls, ..Branch::default() };
        Lasting::of(&layer.head_ref, Ok(Some(&branch)), Ok(names)).is_some()
    });
    highest.filter(|_| stack.native.is_none()).map(|place| stack.below.drain(..=place)).is_some()
}

impl Lookups<'_> {
    /// Settles what it stands on, before any policy is applied.
    pub(crate) fn find_footing(&self, facts: &mut PrFacts, policies: &Policies) {
        let names = |facts: &PrFacts| {
            let text = facts.policy.seen().as_ref().map(|file| file.text.clone());
            let settings = policies.parse(behind_links(text, facts, self).ok().flatten().as_ref());
            settings.unwrap_or_default().merge.lasting
        };
        if cut_stack(facts, &names(facts)) {
            self.read_policy(facts);
        }
        self.weigh_base(facts, &names(facts));
    }

    /// `merge.lasting` as it stands on the default branch.
    pub(crate) fn lasting_names(&self, policies: &Policies) -> Result<LastingNames, ForgeError> {
        let facts = build!(PrFacts { base_ref: self.forge.default_branch()? });
        let text = behind_links(self.policy_text(&facts)?, &facts, self)?;
        let settings = policies.parse(text.as_ref());
        settings.map(|it| it.merge.lasting).map_err(|it| ForgeError::Unusable(it.to_string()))
    }

    fn policy_text(&self, facts: &PrFacts) -> Result<Option<String>, ForgeError> {
        let text = self.trunk_file(facts, FILE_NAME)?.map(|bytes| decode_text(&bytes)).transpose();
        text.map_err(|error| {
            ForgeError::Unusable(format!("{FILE_NAME} on {}: {error}", facts.trunk()))
        })
    }

    /// Replaces the files that came with the reading by the policy of its present trunk.
    fn read_policy(&self, facts: &mut PrFacts) {
        facts.trunk_files.clear();
        facts.policy = None.into();
        let branch = facts.trunk().to_owned();
        match self.policy_text(facts) {
            Ok(text) => facts.policy = text.map(|text| build!(PolicyFile { branch, text })).into(),
            Err(error) => error.mark(&mut facts.policy),
        }
    }

    /// Adds what the commits that the head lacks mean for it. One that lacks none costs nothing.
    fn weigh_base(&self, facts: &mut PrFacts, names: &LastingNames) {
        let (PrState::Open, Some(head), Some(base), None | Some(1..)) =
            (facts.state, facts.head_sha.clone(), facts.base_sha.clone(), facts.behind)
        else {
            return;
        };
        match squashed_parents(self.forge, facts, &head, &base) {
            // The caller may know of one that was never its base.
            Ok(parents) if parents.is_empty() => {}
            Ok(parents) => facts.stack.seen_mut().squashed = parents,
            Err(error) => error.mark(&mut facts.stack),
        }
        // Each release leaves a merge commit on the base, which brings the branch nothing new.
        if !facts.is_fork
            && names.has(&facts.head_ref)
            && let Ok(lacked) = self.forge.commits_between(&base, &head)
            && lacked.iter().all(|commit| commit.parents.len() > 1)
        {
            facts.behind = Some(0);
        }
    }
}

/// The merged pull requests that it stood on, whose change is in the base without their commits,
/// and which it has not taken in since. The nearest comes first.
fn squashed_parents(
    forge: &dyn Forge,
    facts: &PrFacts,
    head: &Sha,
    base: &Sha,
) -> Result<Vec<SquashedParent>, ForgeError> {
    let (mut parents, mut has_arrived) = (Vec::new(), false);
    for (branch, _) in facts.former_bases().filter(|(branch, _)| *branch != facts.base_ref) {
        let mut merged = forge.merged_pulls(Some(branch), head)?;
        // A name that is used again and again has a long past, of which only the end can matter.
        merged.sort_by_key(|pull| std::cmp::Reverse(pull.number));
        for pull in merged.into_iter().take(3) {
            let merge = forge.pull_request(pull.number, Scope::Conversation)?.merge_commit_sha;
            let holds_merge = |tip| merge.as_ref().map(|it| forge.contains(tip, it)).transpose();
            if holds_merge(head)? == Some(true) {
                break;
            }
            // One that went into a lower layer arrives when that layer does.
            has_arrived |= holds_merge(base)?.unwrap_or(pull.base_ref == facts.base_ref);
            if !forge.contains(base, &pull.head)? {
                parents.push(build!(SquashedParent { number: pull.number, head: pull.head }));
            }
        }
    }
    Ok(if has_arrived { parents } else { Vec::new() })
}
