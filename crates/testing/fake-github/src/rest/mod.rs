//! The REST API, at `/` and under `/api/v3`.

mod actions;
mod checks;
mod collaborators;
mod comments;
mod git;
mod merging;
mod outside;
mod pulls;
mod routes;
mod view;
mod writing;

use std::hash::{DefaultHasher, Hash, Hasher};

pub(crate) use outside::{git_refs, status_page, storage};
use serde_json::{Value, json};

use crate::http::{Body, Incoming, Response, decode};
use crate::model::{Budget, Repo, Token, World};
use crate::request::Origins;
use crate::writes::{Refusal, Writer};

/// A reply, where an error is one that ends the handler early.
type Reply = Result<Response, Response>;

/// A request under `/repos/OWNER/NAME`.
struct Call<'a> {
    world: &'a mut World,
    repo: usize,
    caller: &'a Token,
    origins: &'a Origins,
    request: &'a Incoming,
    body: Value,
}

pub(crate) fn serve(
    world: &mut World,
    caller: &Token,
    origins: &Origins,
    request: &Incoming,
) -> Response {
    let response = route(world, caller, origins, request).unwrap_or_else(|refusal| refusal);
    let (Body::Bytes(bytes), 200, "GET") =
        (&response.body, response.status, request.method.as_str())
    else {
        return response;
    };
    // An ETag is tied to the token that it was issued to.
    let mut hasher = DefaultHasher::new();
    (bytes, request.header("authorization")).hash(&mut hasher);
    let tag = format!("\"{:016x}\"", hasher.finish());
    let unchanged = request.header("if-none-match").is_some_and(|sent| sent.contains(&tag));
    (if unchanged { Response::empty(304) } else { response })
        .header("etag", format!("W/{tag}"))
        .header("cache-control", "private, max-age=60, s-maxage=60")
}

fn route(world: &mut World, caller: &Token, origins: &Origins, request: &Incoming) -> Reply {
    let path = request.path.strip_prefix("/api/v3").unwrap_or(&request.path);
    let decoded = decode(path);
    let segments: Vec<&str> = decoded.trim_matches('/').split('/').collect();
    let (repo, rest) = match segments[..] {
        ["repos", owner, name, ref rest @ ..] => {
            let name = format!("{owner}/{name}");
            let index = world.position(&name).ok_or_else(not_found)?;
            if !world.repos[index].full_name.eq_ignore_ascii_case(&name) {
                return Ok(moved(&world.repos[index], origins, request, path));
            }
            (index, rest)
        }
        ["repositories", id, ref rest @ ..] => (
            world.repos.iter().position(|repo| repo.id.to_string() == id).ok_or_else(not_found)?,
            rest,
        ),
        _ => return account(world, caller, &segments),
    };
    let body = match &request.body[..] {
        [] => Value::Null,
        bytes => serde_json::from_slice(bytes)
            .map_err(|_| Response::message(400, "Problems parsing JSON"))?,
    };
    Call { world, repo, caller, origins, request, body }.route(rest)
}

fn moved(repo: &Repo, origins: &Origins, request: &Incoming, path: &str) -> Response {
    let prefix = &request.path[..request.path.len() - path.len()];
    let rest = path.splitn(5, '/').nth(4).map_or(String::new(), |rest| format!("/{rest}"));
    let query =
        if request.query.is_empty() { String::new() } else { format!("?{}", request.query) };
    let url = format!("{}{prefix}/repositories/{}{rest}{query}", origins.api, repo.id);
    let status = if request.method == "GET" { 301 } else { 307 };
    Response::json(status, &json!({ "message": "Moved Permanently", "url": url }))
        .header("location", url)
}

/// The endpoints that belong to no repository.
fn account(world: &World, caller: &Token, segments: &[&str]) -> Reply {
    let team =
        |org: &str, slug: &str| world.teams.get(&format!("{org}/{slug}")).ok_or_else(not_found);
    let budget = |it: &Budget| {
        let (remaining, reset) = (it.remaining(), it.reset_at.timestamp());
        json!({ "limit": it.limit, "used": it.used, "remaining": remaining, "reset": reset })
    };
    ok(match *segments {
        ["user"] if caller.kind == crate::TokenKind::Installation => {
            return Err(Response::message(403, caller.refusal()));
        }
        ["user"] => view::user(&caller.login),
        ["rate_limit"] => json!({
            "resources": { "core": budget(&world.rest_budget), "graphql": budget(&world.graphql_budget) },
            "rate": budget(&world.rest_budget),
        }),
        ["orgs", org, "teams", slug, "members"] => {
            team(org, slug)?.iter().map(|it| view::user(it)).collect()
        }
        ["orgs", org, "teams", slug, "memberships", login] => {
            team(org, slug)?
                .iter()
                .find(|member| member.eq_ignore_ascii_case(login))
                .ok_or_else(not_found)?;
            json!({ "state": "active", "role": "member" })
        }
        _ => return Err(not_modelled(&segments.join("/"))),
    })
}

fn ok(body: Value) -> Reply {
    Ok(Response::json(200, &body))
}

fn not_found() -> Response {
    Response::message(404, "Not Found")
}

/// Not a 404, which a client could take for a true answer.
fn not_modelled(what: &str) -> Response {
    Response::message(501, &format!("The fake GitHub does not model {what}"))
}

fn number(text: &str) -> Result<u64, Response> {
    text.parse().map_err(|_| not_found())
}

impl From<Refusal> for Response {
    fn from(refusal: Refusal) -> Self {
        Self::message(refusal.status, &refusal.message)
    }
}

impl Call<'_> {
    fn repo(&self) -> &Repo {
        &self.world.repos[self.repo]
    }

    fn writer(&mut self) -> Writer<'_> {
        Writer { repo: &mut self.world.repos[self.repo], caller: self.caller }
    }

    fn url(&self, rest: &str) -> String {
        self.world.web_url(self.repo(), rest)
    }

    fn api_url(&self, rest: &str) -> String {
        format!("{}/repos/{}{rest}", self.origins.api, self.repo().full_name)
    }

    fn refusal(&self) -> Response {
        Response::message(403, self.caller.refusal())
    }

    /// A string in the request's body.
    fn text(&self, key: &str) -> Option<String> {
        self.body[key].as_str().map(Into::into)
    }

    /// Whether a query parameter is absent or equals `value`.
    fn admits(&self, name: &str, value: &str) -> bool {
        self.request.param(name).is_none_or(|wanted| wanted == value)
    }

    /// One page of a list: bare, or under `key` beside `total_count`.
    fn page<T>(&self, key: Option<&str>, items: Vec<T>, show: impl Fn(&T) -> Value) -> Reply {
        self.page_in(items, show, |page, total| match key {
            Some(key) => json!({ "total_count": total, key: page }),
            None => page,
        })
    }

    fn page_in<T>(
        &self,
        items: Vec<T>,
        show: impl Fn(&T) -> Value,
        wrap: impl Fn(Value, usize) -> Value,
    ) -> Reply {
        let param = |name| self.request.param(name).and_then(|it| it.parse::<usize>().ok());
        let size = self.world.page_size(param("per_page").unwrap_or(30).clamp(1, 100));
        let (page, last) = (param("page").unwrap_or(1).max(1), items.len().div_ceil(size));
        let shown =
            items.iter().skip((page - 1).saturating_mul(size)).take(size).map(show).collect();
        let response = Response::json(200, &wrap(shown, items.len()));
        if page >= last {
            return Ok(response);
        }
        let kept =
            self.request.query.split('&').filter(|it| !it.is_empty() && !it.starts_with("page="));
        let query: String = kept.flat_map(|pair| [pair, "&"]).collect();
        let url = format!("{}{}?{query}page=", self.origins.api, self.request.path);
        Ok(response.header(
            "link",
            format!("<{url}{}>; rel=\"next\", <{url}{last}>; rel=\"last\"", page + 1),
        ))
    }
}
