//! Users, bots, teams and organisations.

use crate::graphql::resolver::Context;
use crate::graphql::value::{Field, Value};
use crate::model::Time;
use crate::model::{App, GHOST, bot_name};

impl<'a> Context<'a> {
    /// A user, a bot, a team for `org/slug`, or null for a deleted account.
    pub(in crate::graphql) fn actor(&'a self, login: &'a str) -> Value<'a> {
        match bot_name(login) {
            _ if login == GHOST => Value::NULL,
            _ if login.contains('/') => self.team(login),
            Some(name) => self.account("Bot", format!("BOT_0_{login}"), name),
            None => self.user(login),
        }
    }

    /// An account where the schema allows only a `User`. A bot then keeps its `[bot]`.
    pub(super) fn user(&'a self, login: &'a str) -> Value<'a> {
        self.account("User", format!("U_0_{login}"), login)
            .with(object!("User", { "isViewer" => login == self.caller.login, }))
    }

    pub(super) fn organization(&'a self, login: &'a str) -> Value<'a> {
        self.account("Organization", format!("O_0_{login}"), login).with(
            object!("Organization", |field| {
                "team" => {
                    let name = format!("{login}/{}", field.text("slug").unwrap_or_default());
                    self.world.teams.get_key_value(&name).map(|(name, _)| self.team(name))
                },
            }),
        )
    }

    fn team(&'a self, name: &'a str) -> Value<'a> {
        let (organization, slug) = name.split_once('/').unwrap_or_default();
        object!("Team", |field| {
            "id" => format!("T_0_{name}"),
            "name" | "slug" => slug,
            "combinedSlug" => name,
            "organization" => self.organization(organization),
            "members" => {
                let members = self.world.teams.get(name).into_iter().flatten();
                let wanted =
                    members.filter(|login| login.contains(field.text("query").unwrap_or("")));
                self.page("TeamMember", field, wanted, move |login| self.user(login))
            },
        })
    }

    fn account(&'a self, kind: &'static str, id: String, login: &'a str) -> Value<'a> {
        let path = move || format!("{}/{login}", if kind == "Bot" { "/apps" } else { "" });
        object!(kind, {
            "id" => &id,
            "databaseId" => App::id_for(login),
            "login" => login,
            "resourcePath" => path(),
            "url" => format!("https://{}{}", self.world.host, path()),
            "avatarUrl" => format!("https://avatars.example.com/{login}"),
        })
    }

    /// The fields of anything that can be reacted to.
    pub(super) fn reactable(
        &'a self,
        reactions: &'a [(String, String, Time)],
        field: Field<'_>,
    ) -> Value<'a> {
        const CONTENTS: [&str; 8] =
            ["THUMBS_UP", "THUMBS_DOWN", "LAUGH", "HOORAY", "CONFUSED", "HEART", "ROCKET", "EYES"];
        match field.name {
            "reactions" => {
                let wanted =
                    reactions.iter().filter(|(_, content, _)| field.admits("content", content));
                self.page("Reaction", field, wanted, move |(login, content, at)| {
                    object!("Reaction", {
                        "content" => content,
                        "createdAt" => *at,
                        "user" => self.user(login),
                    })
                })
            }
            "reactionGroups" => Value::list(CONTENTS.map(|content| {
                let logins =
                    move || reactions.iter().filter(move |it| it.1 == content).map(|it| &it.0);
                object!("ReactionGroup", |field| {
                    "content" => content,
                    "createdAt" => reactions.iter().find(|it| it.1 == content).map(|it| it.2),
                    "viewerHasReacted" => logins().any(|login| *login == self.caller.login),
                    "users" => self.page("ReactingUser", field, logins(), move |it| self.user(it)),
                    "reactors" => self.page("Reactor", field, logins(), move |it| self.actor(it)),
                })
            })),
            _ => Value::Unmodelled,
        }
    }
}
