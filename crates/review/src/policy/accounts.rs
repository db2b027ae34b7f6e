//! What a policy says of an account: its agent, whether it is a bot, and whether it is trusted.

use drover_facts::{Activity, ActivityKind, Actor, Association, Check, PrFacts};

use super::Policy;
use crate::registry::Definition;

impl Policy {
    /// Whether a bot or a stranger takes part, without which trust lists change nothing.
    pub fn hears_outsiders(&self, facts: &PrFacts) -> bool {
        facts.activity.seen().iter().any(|entry| self.is_by_bot(entry) || !self.trusts(entry))
            || (facts.author_association.is_some() && !self.trusts_author(facts))
    }

    /// The review agent that this check belongs to; `None` for validation CI.
    pub fn reviewer_of_check(&self, check: &Check) -> Option<&str> {
        self.registry.iter().find(|agent| agent.reports(check)).map(|agent| agent.name())
    }

    /// The review agent that posts from this account.
    pub fn reviewer_of_account(&self, account: &Actor) -> Option<&str> {
        self.agent_of(account).map(Definition::name)
    }

    /// Whether these words may become work for a fixer.
    pub fn trusts(&self, entry: &Activity) -> bool {
        let Some(author) = &entry.author else { return false };
        !self.is_chatter(entry)
            && (self.trusts_account(author, entry.association.as_ref())
                || (entry.by_viewer && !self.is_bot(author)))
    }

    /// Whether the pull request itself comes from a trusted account.
    pub fn trusts_author(&self, facts: &PrFacts) -> bool {
        let association = facts.author_association.as_ref();
        facts.author.as_ref().is_some_and(|author| self.trusts_account(author, association))
    }

    fn trusts_account(&self, account: &Actor, association: Option<&Association>) -> bool {
        use Association::{Collaborator, Member, Owner};
        let login = Actor::normalise(&account.login);
        if self.is_bot(account) {
            !self.trust.metadata_bots.contains(&login)
                && (self.agent_of(account).is_some() || self.trust.bots.contains(&login))
        } else {
            matches!(association, Some(Owner | Member | Collaborator))
                || self.trust.users.contains(&login)
        }
    }

    /// Whether it is a bot's status report, which is nobody's work.
    pub(crate) fn is_chatter(&self, entry: &Activity) -> bool {
        let Some(author) = entry.author.as_ref().filter(|author| self.is_bot(author)) else {
            return false;
        };
        let login = Actor::normalise(&author.login);
        self.trust.metadata_bots.contains(&login)
            || (entry.kind == ActivityKind::Comment
                && self.agent_of(author).is_some_and(|agent| agent.shared_account)
                && !self.trust.bots.contains(&login))
    }

    /// Whether the forge or a definition says that the account is a program.
    pub fn is_bot(&self, account: &Actor) -> bool {
        self.is_bot_account(account) || self.agent_of(account).is_some()
    }

    pub(crate) fn is_by_bot(&self, entry: &Activity) -> bool {
        entry.author.as_ref().is_some_and(|author| self.is_bot(author))
    }

    pub(crate) fn agent_of(&self, account: &Actor) -> Option<&Definition> {
        let login = Actor::normalise(&account.login);
        let is_bot = self.is_bot_account(account);
        self.agents().find(|agent| agent.posts_as(&login, is_bot))
    }

    pub(crate) fn agent_behind(&self, entry: &Activity) -> Option<&Definition> {
        self.agent_of(entry.author.as_ref()?)
    }

    fn is_bot_account(&self, account: &Actor) -> bool {
        account.is_bot || self.machine_users.iter().any(|login| account.is_named(login))
    }
}
