//! The root of a query.

use super::node;
use super::scope::InRepo;
use crate::graphql::resolver::Context;
use crate::graphql::value::{Field, Value, missing};

pub(in crate::graphql) fn query<'a>(context: &'a Context<'a>, field: Field<'_>) -> Value<'a> {
    let text = |name| field.text(name).unwrap_or_default();
    let world = context.world;
    match field.name {
        "viewer" => context.user(&context.caller.login),
        "node" => node(context, text("id")),
        "nodes" => Value::list(field.texts("ids").into_iter().map(|id| node(context, id))),
        "repository" => {
            let name = format!("{}/{}", text("owner"), text("name"));
            let found = world.position(&name).map(|index| &world.repos[index]);
            found
                .filter(|repo| {
                    field.flag("followRenames") || repo.full_name.eq_ignore_ascii_case(&name)
                })
                .map(|repo| InRepo { context, repo }.repository())
                .ok_or_else(|| missing(format!("a Repository with the name '{name}'")))
                .into()
        }
        "organization" => {
            let teams = world.teams.keys().filter_map(|team| Some(team.split_once('/')?.0));
            let mut logins = world.repos.iter().map(|repo| repo.owner()).chain(teams);
            logins
                .find(|login| login.eq_ignore_ascii_case(text("login")))
                .map(|login| context.organization(login))
                .ok_or_else(|| {
                    missing(format!("an Organization with the login of '{}'", text("login")))
                })
                .into()
        }
        "rateLimit" => {
            let budget = &world.graphql_budget;
            object!("RateLimit", {
                "cost" => context.price.points,
                "nodeCount" => context.price.nodes,
                "limit" => budget.limit,
                "used" => budget.used,
                "remaining" => budget.remaining(),
                "resetAt" => budget.reset_at,
            })
        }
        _ => Value::Unmodelled,
    }
}
