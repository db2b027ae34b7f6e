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
        "search" => search(context, field),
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

/// A search for pull requests by qualifiers alone.
fn search<'a>(context: &'a Context<'a>, field: Field<'_>) -> Value<'a> {
    let repos = context.world.repos.iter();
    let mut found: Vec<_> =
        repos.flat_map(|repo| repo.pulls.values().map(move |pull| (repo, pull))).collect();
    for term in field.text("query").unwrap_or_default().split_whitespace() {
        match term.split_once(':') {
            Some(("is", "pr")) => {}
            Some(("is", "open")) => found.retain(|(_, pull)| pull.state == crate::PrState::Open),
            Some(("archived", "false")) => found.retain(|(repo, _)| !repo.archived),
            Some(("user" | "org", owner)) => {
                found.retain(|(repo, _)| repo.owner().eq_ignore_ascii_case(owner))
            }
            Some(("author", login)) => {
                let login = login
                    .strip_prefix("app/")
                    .map_or(login.to_owned(), |app| format!("{app}[bot]"));
                found.retain(|(_, pull)| pull.author.eq_ignore_ascii_case(&login));
            }
            _ => return Value::Unmodelled,
        }
    }
    let count = found.len();
    let node = move |(repo, pull)| InRepo { context, repo }.at(pull).pull_request();
    let page = context.page("SearchResultItem", field, found.into_iter().take(1000), node);
    page.with(object!("SearchResultItemConnection", { "issueCount" => count, }))
}
