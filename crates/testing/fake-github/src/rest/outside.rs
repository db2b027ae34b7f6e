//! The two services beside the API: log storage and the status page.

use serde_json::{Value, json};

use crate::http::{Body, Incoming, Response};
use crate::model::{Log, World, stamp};

const COMPONENTS: [(&str, &str); 6] = [
    ("8l4ygp009s5s", "Git Operations"),
    ("4230lsnqdsld", "Webhooks"),
    ("brv1bkgrwx7q", "API Requests"),
    ("hhtssxt0f5v2", "Pull Requests"),
    ("br0l2tvcx85d", "Actions"),
    ("vg70hn9s2tyj", "Pages"),
];

/// Serves a job's log from its signed address, and refuses a forwarded token.
pub(crate) fn storage(world: &World, request: &Incoming) -> Response {
    let error = |status, code: &str| {
        let body =
            format!("<?xml version=\"1.0\" encoding=\"utf-8\"?><Error><Code>{code}</Code></Error>");
        Response::bytes(status, "application/xml", body)
    };
    if request.header("authorization").is_some() {
        return error(401, "InvalidAuthenticationInfo");
    }
    let id = request.path.strip_prefix("/job-logs/").and_then(|id| id.parse().ok());
    let job = id.and_then(|id| world.repos.iter().find_map(|repo| repo.find_check(id)));
    let body = match job.map(|(.., job)| &job.log) {
        Some(Log::Text(bytes)) => Body::Bytes(bytes.clone()),
        Some(Log::Generated { line, bytes, tail }) => {
            let times = bytes.checked_div(line.len() as u64).unwrap_or(0);
            Body::Repeated { line: line.clone(), times, tail: tail.clone() }
        }
        _ => return error(404, "BlobNotFound"),
    };
    Response { body, ..Response::bytes(200, "text/plain", "") }
}

/// The summary of the status page, with an open incident for each outage.
pub(crate) fn status_page(world: &World) -> Response {
    let component = |name: &str| {
        let id = COMPONENTS.iter().find(|it| it.1 == name).map_or(name, |it| it.0);
        let status = world.outages.get(name).map_or("operational", String::as_str);
        json!({ "id": id, "name": name, "status": status })
    };
    let impact = |status: &str| match status {
        "major_outage" => (3, "critical", "Major Service Outage"),
        "partial_outage" => (2, "major", "Partial System Outage"),
        _ => (1, "minor", "Minor Service Outage"),
    };
    let worst = world.outages.values().map(|status| impact(status)).max();
    let (_, indicator, description) = worst.unwrap_or((0, "none", "All Systems Operational"));
    let incidents = world.outages.iter().map(|(name, status)| {
        json!({
            "name": format!("Incident with {name}"),
            "status": "investigating",
            "impact": impact(status).1,
            "created_at": stamp(world.now()),
            "resolved_at": null,
            "components": [component(name)],
        })
    });
    let listed = COMPONENTS.map(|(_, name)| name);
    let others = world.outages.keys().map(String::as_str).filter(|name| !listed.contains(name));
    Response::json(
        200,
        &json!({
            "page": { "name": "GitHub", "url": "https://www.githubstatus.com" },
            "status": { "indicator": indicator, "description": description },
            "components": listed.into_iter().chain(others).map(component).collect::<Value>(),
            "incidents": incidents.collect::<Value>(),
            "scheduled_maintenances": [],
        }),
    )
}

/// The first request of a push, which takes a token as its password. No more of git is served.
pub(crate) fn git_refs(world: &World, path: &str, request: &Incoming) -> Response {
    use base64::prelude::{BASE64_STANDARD, Engine};

    let login = request
        .header("authorization")
        .and_then(|it| BASE64_STANDARD.decode(it.strip_prefix("Basic ")?).ok());
    let login = String::from_utf8(login.unwrap_or_default()).unwrap_or_default();
    let Some(caller) = login.split_once(':').and_then(|(_, token)| world.tokens.get(token)) else {
        return Response::bytes(401, "text/plain", "Invalid username or token.");
    };
    let is_push = request.param("service").as_deref() == Some("git-receive-pack");
    match world
        .position(path.trim_start_matches('/'))
        .filter(|_| is_push)
        .map(|index| &world.repos[index])
    {
        None => Response::bytes(404, "text/plain", "Repository not found."),
        Some(repo) if repo.can_write() && !caller.is_read_only => {
            Response::bytes(200, "application/x-git-receive-pack-advertisement", "0000")
        }
        Some(_) => Response::bytes(403, "text/plain", "Write access to repository not granted."),
    }
}
