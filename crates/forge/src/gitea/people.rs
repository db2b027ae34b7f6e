//! Who we are, and what ties an author to the repository.

use drover_facts::{Activity, Actor, Association};

use super::{Gitea, wire};
use crate::ForgeError;
use crate::http::Request;

impl Gitea {
    pub(crate) fn viewer(&self) -> Result<Actor, ForgeError> {
        if let Some(known) = self.viewer.get() {
            return known.clone();
        }
        let user = self.read::<wire::User>(&Request::get(self.http.url(["user"])));
        let nobody = || ForgeError::Malformed("the token has no account".to_owned());
        match user.and_then(|user| wire::actor(Some(&user)).ok_or_else(nobody)) {
            Err(error) if error.is_transient() => Err(error),
            lasting => self.viewer.get_or_init(|| lasting).clone(),
        }
    }

    /// Gives each author an association, asking only while someone is unaccounted for.
    pub(super) fn associate(
        &self,
        owner: &wire::User,
        activity: &mut [Activity],
    ) -> Result<(), ForgeError> {
        if tie(activity, std::slice::from_ref(owner), &Association::Owner) {
            return Ok(());
        }
        let collaborators = self.list(|| self.get(&["collaborators"])).whole()?;
        if tie(activity, &collaborators, &Association::Collaborator) {
            return Ok(());
        }
        // These include a team's members. A person's permission is shown only to admins.
        let assignable: Option<Vec<wire::User>> = self.read(&self.get(&["assignees"]))?;
        tie(activity, &assignable.unwrap_or_default(), &Association::Member);
        for entry in activity.iter_mut().filter(|entry| entry.author.is_some()) {
            entry.association.get_or_insert(Association::None);
        }
        Ok(())
    }
}

/// Gives `association` to those of `users` who have none yet; true if no author is left without.
fn tie(activity: &mut [Activity], users: &[wire::User], association: &Association) -> bool {
    let mut is_complete = true;
    for entry in activity.iter_mut().filter(|entry| entry.association.is_none()) {
        let Some(author) = &entry.author else { continue };
        if users.iter().any(|user| user.login == author.login) {
            entry.association = Some(association.clone());
        } else {
            is_complete = false;
        }
    }
    is_complete
}
