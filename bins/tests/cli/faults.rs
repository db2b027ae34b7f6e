//! Every binary under every fault. Retries take real seconds, so the binaries run side by side.

mod limits;
mod local;
mod scene;

use std::collections::HashSet;
use std::sync::Mutex;
use std::thread;

use drover_fake_github::{Fault, Request, When};

use self::scene::{JOBS, Job, Scene};

/// No binary needs more to find out that the forge is down.
const MOST_REQUESTS: usize = 40;
const SCENES_AT_ONCE: usize = 8;

/// How long a fault goes on.
#[derive(Debug, Clone, Copy)]
enum Span {
    /// Each binary's first request.
    Once,
    /// The first request of each kind that a binary makes, writes included.
    OnceAKind,
    /// Every request. Each binary must then say this.
    Lasting(&'static str),
}

/// The slowest come first.
fn faults() -> Vec<(Fault, Span)> {
    use Span::{Lasting, Once, OnceAKind};
    let page = |status| Fault::Raw {
        status,
        headers: vec![("content-type".into(), "text/html".into())],
        body: "<html><body>\u{1b}[2JPlease sign in to the network</body></html>".into(),
    };
    let secondary = |status, retry_after| Fault::SecondaryLimit { status, retry_after };
    vec![
        (Fault::Hang, Lasting("timed out")),
        (Fault::Hang, Once),
        (Fault::BadGateway, Lasting("HTTP 502")),
        (Fault::BadGateway, OnceAKind),
        (page(200), Lasting("not JSON")),
        (page(200), OnceAKind),
        (Fault::CutOff, Lasting("cut off")),
        (Fault::CutOff, OnceAKind),
        (Fault::Drop, Lasting("no usable reply")),
        (Fault::Drop, OnceAKind),
        (Fault::RateLimited(0), OnceAKind),
        (secondary(403, Some(1)), Once),
        (Fault::RateLimited(3600), Lasting("rate limited")),
        (secondary(403, None), Lasting("rate limited")),
        (Fault::message(401, "Bad credentials"), Lasting("rejected the token")),
    ]
}

fn when(span: Span) -> When {
    let struck = Mutex::new(HashSet::new());
    let strikes = move |request: &Request| {
        let kind = match span {
            Span::Lasting(_) => return true,
            Span::Once => String::new(),
            Span::OnceAKind => request.name(),
        };
        let token = request.header("authorization").map(str::to_owned);
        token.is_some() && struck.lock().unwrap().insert((token, kind))
    };
    When::matching(strikes).always()
}

#[test]
fn a_passing_fault_is_ridden_out_and_a_lasting_one_is_explained() {
    let (rows, complaints) = (Mutex::new(faults().into_iter()), Mutex::new(Vec::new()));
    let next = || rows.lock().unwrap().next();
    let play = || {
        while let Some((fault, span)) = next() {
            let scene = Scene::new();
            scene.hosted.github.fault(when(span), fault.clone());
            let mut found = scene.each(|job| judge(&scene, job, span));
            if !matches!(span, Span::Lasting(_)) && !scene.has_each_write_once() {
                found.push("a write is missing or doubled".to_owned());
            }
            let found = found.iter().map(|complaint| format!("{fault:?}, {span:?}: {complaint}"));
            complaints.lock().unwrap().extend(found);
        }
    };
    thread::scope(|scope| (0..SCENES_AT_ONCE).for_each(|_| _ = scope.spawn(play)));
    let complaints = complaints.into_inner().unwrap();
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

fn judge(scene: &Scene, job: &Job, span: Span) -> Result<(), String> {
    let run = scene.run(job, "")?;
    let requests = scene.requests_of(job);
    let is_right = match span {
        Span::Lasting(words) => job.explains(&run, words) && requests <= MOST_REQUESTS,
        _ => job.is_done(&run) && requests > 1,
    };
    is_right.then_some(()).ok_or_else(|| format!("after {requests} requests: {run:?}"))
}

#[test]
fn a_list_that_never_ends_is_given_up_and_is_never_green() {
    let scene = Scene::new();
    let endless = Fault::rewrite(r#""hasNextPage":false"#, r#""hasNextPage":true"#);
    scene.hosted.github.fault(When::graphql().always(), endless);
    let complaints = scene.each(|job| {
        let (run, requests) = (scene.run(job, "")?, scene.requests_of(job));
        let is_green = run.stdout.contains("ready-gates-clean");
        let is_right = !is_green && (1..=4 * MOST_REQUESTS).contains(&requests);
        is_right.then_some(()).ok_or_else(|| format!("after {requests} requests: {run:?}"))
    });
    assert_eq!(complaints, [""; 0]);
    assert!(scene.hosted.repo(|repo| repo.pulls[&2].merge_commit.is_none()));
}

#[test]
fn a_token_that_a_proxy_echoes_is_not_shown() {
    let scene = Scene::new();
    for job in JOBS {
        let token = job.token();
        let echo = Fault::message(400, &format!("no route for Bearer {token}"));
        let is_own =
            move |it: &Request| it.header("authorization").is_some_and(|it| it.ends_with(&token));
        scene.hosted.github.fault(When::matching(is_own).always(), echo);
    }
    assert_eq!(scene.each(|job| judge(&scene, job, Span::Lasting("Bearer [token]"))), [""; 0]);
}

#[test]
fn every_binary_is_in_the_table() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src/bin");
    for entry in std::fs::read_dir(folder).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap().replace(".rs", "");
        // One needs a terminal and one asks no forge; their own tests give them faults.
        let is_apart = ["pr-board", "pr-journal"].contains(&&*name);
        assert!(is_apart || JOBS.iter().any(|job| job.name() == name), "{name}");
    }
}
