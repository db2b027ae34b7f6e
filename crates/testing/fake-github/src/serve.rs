//! The path of a request: latency, hooks, faults, the token, the budget, and then an API.

use std::sync::Mutex;

use crate::graphql::{self, Documents, Prepared};
use crate::http::{Delivery, Incoming, Response};
use crate::model::{Budget, Token, TokenKind, World};
use crate::request::Origins;
use crate::{Fault, Request, When, fault, lock, rest};

pub(crate) type Hook = Box<dyn FnMut(&mut World) + Send>;

#[derive(Default)]
pub(crate) struct State {
    pub(crate) world: World,
    pub(crate) log: Vec<Request>,
    pub(crate) faults: Vec<(When, Fault)>,
    pub(crate) hooks: Vec<(When, Hook)>,
    pub(crate) origins: Origins,
    documents: Documents,
}

/// Which of the two origins a request came to.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Origin {
    Api,
    Storage,
}

pub(crate) fn handle(state: &Mutex<State>, origin: Origin, incoming: &Incoming) -> Delivery {
    let latency = lock(state).world.latency;
    std::thread::sleep(latency);

    let State { world, log, faults, hooks, origins, documents } = &mut *lock(state);
    let mut request = Request {
        method: incoming.method.clone(),
        path: incoming.path.clone(),
        query: incoming.query.clone(),
        headers: incoming.headers.clone(),
        body: String::from_utf8_lossy(&incoming.body).into_owned(),
        operation: None,
        mutations: Vec::new(),
        points: 0,
        authorized: incoming.header("authorization").is_some(),
        is_write: incoming.method != "GET",
        status: None,
    };
    let is_graphql = request.is_graphql();
    let prepared = is_graphql.then(|| documents.prepare(world, &mut request));

    world.tick();
    for (when, hook) in hooks {
        if when.fires(&request) {
            hook(world);
        }
    }
    // Faults queue up: a later one counts only the requests that the earlier ones let by.
    let fault = faults.iter_mut().find_map(|(when, it)| when.fires(&request).then(|| it.clone()));
    let spent_before = world.graphql_budget.used;
    let mut serve = || match origin {
        Origin::Storage => rest::storage(world, incoming),
        Origin::Api => api(world, origins, incoming, prepared.as_ref()),
    };
    let delivery = match fault {
        Some(fault) => fault.apply(is_graphql, serve),
        None => Delivery::Whole(serve()),
    };
    request.points = world.graphql_budget.used.saturating_sub(spent_before);
    if let Delivery::Whole(response) | Delivery::CutOff(response) = &delivery {
        request.status = Some(response.status);
    }
    log.push(request);
    delivery
}

fn api(
    world: &mut World,
    origins: &Origins,
    incoming: &Incoming,
    prepared: Option<&Result<Prepared, String>>,
) -> Response {
    if incoming.path == "/api/v2/summary.json" {
        return rest::status_page(world);
    }
    if incoming.header("user-agent").is_none() {
        let page = "Request forbidden by administrative rules. Please make sure your request has \
                    a User-Agent header.";
        return Response::bytes(403, "text/html", page);
    }
    if let Some(repository) = incoming.path.strip_suffix(".git/info/refs") {
        return rest::git_refs(world, repository, incoming);
    }
    let caller = match authenticate(world, incoming) {
        Ok(caller) => caller,
        Err(message) => return Response::message(401, message),
    };
    let is_graphql = prepared.is_some();
    let budget = |world: &World| match is_graphql {
        true => world.graphql_budget.clone(),
        false => world.rest_budget.clone(),
    };
    let is_free = incoming.path.ends_with("/rate_limit");
    let response = match prepared {
        _ if budget(world).remaining() == 0 && !is_free => fault::rate_limited(is_graphql),
        Some(Ok(prepared)) => graphql::execute(world, &caller, prepared),
        Some(Err(rejection)) => Response::json_text(200, rejection.clone()),
        None => {
            let response = rest::serve(world, &caller, origins, incoming);
            world.rest_budget.used += u64::from(response.status != 304 && !is_free);
            response
        }
    };
    let response = with_budget(response, &budget(world), is_graphql)
        .header("date", world.now().format("%a, %d %b %Y %H:%M:%S GMT"));
    let response = match caller.kind {
        TokenKind::Classic => response.header("x-oauth-scopes", caller.scopes.join(", ")),
        _ => response,
    };
    match &world.enterprise_version {
        Some(version) => response.header("x-github-enterprise-version", version),
        None => response,
    }
}

fn authenticate(world: &World, incoming: &Incoming) -> Result<Token, &'static str> {
    let header = incoming.header("authorization").ok_or("Requires authentication")?;
    let (scheme, token) = header.split_once(' ').ok_or("Bad credentials")?;
    let known = ["bearer", "token"].iter().any(|known| known.eq_ignore_ascii_case(scheme));
    world.tokens.get(token).filter(|_| known).cloned().ok_or("Bad credentials")
}

pub(crate) fn with_budget(response: Response, budget: &Budget, graphql: bool) -> Response {
    response
        .header("x-ratelimit-limit", budget.limit)
        .header("x-ratelimit-remaining", budget.remaining())
        .header("x-ratelimit-used", budget.used)
        .header("x-ratelimit-reset", budget.reset_at.timestamp())
        .header("x-ratelimit-resource", if graphql { "graphql" } else { "core" })
}
