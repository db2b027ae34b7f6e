//! Opens what each release has stored, from `fixtures/formats`. Most readers start afresh on a file
//! that they cannot read, so each test looks for what only the sample could have told them.

mod samples;

use std::fs;
use std::time::Duration;

use base64::Engine;
use drover_autopilot::Record;
use drover_cursor::{Cursor, CursorFile};
use drover_facts::{Activity, PrFacts, PrNumber, Time, build, parse_time};
use drover_respond::Readings;
use drover_review::{Disposition, Feedback, FindingVerdict, Policy};
use drover_shepherd::{LeaseError, Leases};
use drover_store::{Locked, Stored};
use drover_testkit::{GitRepo, Sandbox};
use drover_watch::monitor::Monitor;
use drover_watch::reviewers::Quotas;
use serde_json::{Value, json};

use crate::stage::{Stage, fixture, json};

const PR_NUMBER: PrNumber = PrNumber(38);

/// Each release's sample of this name.
fn samples(name: &str) -> Vec<String> {
    let releases = fs::read_dir(fixture("formats")).unwrap();
    let mut paths: Vec<_> = releases.map(|release| release.unwrap().path().join(name)).collect();
    paths.retain(|path| path.exists());
    paths.sort();
    assert!(!paths.is_empty(), "no sample of {name}");
    paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect()
}

fn value(text: &str) -> Value {
    text.parse().unwrap()
}

fn time(value: &Value) -> Time {
    parse_time(value.as_str().unwrap()).unwrap()
}

/// Everything in `stored` but its version is in `now`, which may hold more.
#[track_caller]
fn assert_whole(stored: &Value, now: &Value) {
    match stored {
        Value::Object(fields) => (fields.iter().filter(|(key, _)| *key != "version"))
            .for_each(|(key, field)| assert_whole(field, &now[key])),
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(place, item)| assert_whole(item, &now[place]));
        }
        _ => assert_eq!(stored, now),
    }
}

fn cursor(text: &str) -> Cursor {
    let sandbox = Sandbox::new();
    sandbox.write("38.json", text);
    let file = CursorFile::open(sandbox.path(), PR_NUMBER).unwrap();
    assert_eq!(file.damage(), None);
    assert_whole(&value(text), &json!(file.cursor));
    file.cursor
}

/// A clone and its remote.
struct Leasing {
    origin: GitRepo,
    clone: GitRepo,
    sandbox: Sandbox,
}

impl Leasing {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        let (origin, clone) = (GitRepo::bare(&sandbox, "origin"), GitRepo::init(&sandbox, "clone"));
        clone.git(&["remote", "add", "origin", &origin.url()]);
        Self { origin, clone, sandbox }
    }

    fn leases(&self, holder: &str, term: Duration) -> Leases {
        let sandbox = self.sandbox.clone();
        Leases::new(
            drover_worktree::Git::with_launcher(self.clone.path(), move || sandbox.command("git")),
            "origin",
            holder,
            term,
        )
    }
}

#[test]
fn a_cursor_still_knows_what_was_seen_and_what_we_posted() {
    for (text, facts) in samples("cursor.json").iter().zip(samples("cursor.facts.json")) {
        let (cursor, facts) = (cursor(text), PrFacts::from_json(&facts).unwrap());
        assert_eq!(facts.activity.seen().len(), 2);
        for entry in facts.activity.seen() {
            let mut twin = entry.clone();
            twin.id = "another, of the same second".to_owned();
            assert!(!cursor.is_new(entry) && cursor.is_new(&twin), "{entry:?}");
        }
    }
}

#[test]
fn pr_checks_own_cursor_still_does_by_its_times() {
    for text in samples("cursor-without-ids.json") {
        let (cursor, stored) = (cursor(&text), value(&text));
        let is_new = |at: &Value| cursor.is_new(&build!(Activity { at: Some(time(at)) }));
        assert!(!is_new(&stored["last_seen_comment_at"]) && !is_new(&stored["self_posted_at"][0]));
        assert!(is_new(&stored["last_invoked_at"]));
    }
}

#[test]
fn a_monitor_still_delivers_its_wake() {
    for text in samples("monitor.json") {
        let (stage, stored) = (Stage::green(), value(&text));
        let path = stage.sandbox.write(".sdlc/monitors/m.json", &text);
        let opened = Locked::acquire(path, Duration::ZERO).unwrap().read::<Monitor>().unwrap();
        let Stored::Found(monitor) = opened else { panic!("{opened:?}") };
        assert_whole(&stored, &json!(monitor));
        let wake = json(&stage.run("pr-watch 38 --monitor m --timeout 0"));
        assert_eq!(wake["action"], "redeliver-pending-wake");
        assert_whole(&stored["pending_wake"], &wake);
    }
}

#[test]
fn a_wait_for_reviewers_goes_on_from_its_start() {
    for text in samples("reviewer-wait.json") {
        let (stage, stored) = (Stage::green(), value(&text));
        let text =
            text.replace(stored["wait"]["head"].as_str().unwrap(), &stage.pr(|pr| pr.head.clone()));
        let path = stage.sandbox.write(".sdlc/reviewer-waits/38.json", &text);
        let run =
            stage.run("pr-reviewers 38 --reviewers coderabbit --once --soft-timeout 1ms --json");
        assert_eq!(json(&run)["verdict"], "STALL_NEVER_STARTED");
        assert_whole(&value(&text), &value(&fs::read_to_string(path).unwrap()));
    }
}

#[test]
fn a_reviewers_quota_is_remembered() {
    for text in samples("reviewer-quotas.json") {
        let sandbox = Sandbox::new();
        sandbox.write("reviewer-quotas.json", &text);
        let until = Quotas::in_folder(sandbox.path()).until("coderabbit").unwrap();
        assert_eq!(until, Some(time(&value(&text)["reviewers"]["coderabbit"]["until"])));
    }
}

#[test]
fn what_was_shown_of_each_finding_is_remembered() {
    for text in samples("findings-shown.json") {
        let (sandbox, stored) = (Sandbox::new(), value(&text));
        sandbox.write("findings-shown/38.json", &text);
        let keys = stored["findings"].as_object().unwrap().keys();
        let rows: Vec<_> = keys.map(|key| Disposition::new(key, FindingVerdict::Stale)).collect();
        assert_eq!(rows.len(), 2);
        for row in Readings::in_folder(sandbox.path(), PR_NUMBER).pin(&rows).unwrap() {
            assert_whole(&stored["findings"][&row.dedup_key], &json!(row.shown));
        }
    }
}

#[test]
fn the_state_folder_stays_with_its_repository() {
    for text in samples("repository.json") {
        let stage = Stage::green();
        stage.github.edit(|world| _ = world.repo("acme/gadgets").open_pr(7, "other"));
        stage.sandbox.write(".sdlc/repository.json", text);
        stage.run("pr-classify 7 --repo acme/gadgets").success();
        stage.run("pr-classify 38").success();
        let is_at_top = |name| stage.sandbox.path().join(".sdlc/pr-cursors").join(name).exists();
        assert_eq!((is_at_top("38.json"), is_at_top("7.json")), (true, false));
    }
}

#[test]
fn the_loop_finds_its_comment_and_every_round_in_it() {
    for body in samples("loop-comment.txt") {
        let line = body.lines().find(|line| line.starts_with("<!-- drover-record:")).unwrap();
        let stored =
            base64::engine::general_purpose::STANDARD.decode(line.split(' ').nth(2).unwrap());
        let comment = build!(Activity { body: body.clone(), by_viewer: true });
        let record = Record::of(&build!(PrFacts { activity: vec![comment].into() })).unwrap();
        assert_eq!(record.rounds().len(), 2);
        assert_whole(&serde_json::from_slice(&stored.unwrap()).unwrap(), &json!(record));
    }
}

#[test]
fn a_lease_keeps_others_out_until_it_expires() {
    for text in samples("lease.json") {
        let (leasing, stored) = (Leasing::new(), value(&text));
        leasing.clone.git(&["commit", "--quiet", "--allow-empty", "--message", &text]);
        leasing.clone.git(&["push", "--quiet", "origin", "HEAD:refs/drover/leases/38"]);
        let (holder, until) =
            (stored["holder"].as_str().unwrap().to_owned(), time(&stored["expires_at"]));
        let minute = Duration::from_mins(1);
        let taken = leasing.leases("rival", minute).acquire(PR_NUMBER, until - minute);
        assert_eq!(taken, Err(LeaseError::Held { holder, until }));
    }
}

#[test]
fn findings_that_were_answered_stay_answered_by_their_markers() {
    let open = |text: &str| {
        Feedback::open(&PrFacts::from_json(text).unwrap(), &Policy::default()).findings.len()
    };
    for text in samples("answer-markers.facts.json") {
        assert_eq!(open(&text), 0);
        for kind in ["drover:reply", "drover:answer"] {
            assert!(open(&text.replace(kind, "drover:other")) > 0, "{kind}");
        }
    }
}

#[test]
fn a_reviewer_that_was_asked_again_and_dropped_stays_so() {
    for text in samples("reviewer-markers.facts.json") {
        let stage = Stage::new();
        stage.sandbox.write("facts.json", text);
        let answer =
            json(&stage.run("pr-ready --mock-state facts.json --reviewers coderabbit --json"));
        let reviewer = &answer["reviewers"][0];
        assert!(
            reviewer["state"] == "dropped" && reviewer["retriggered_at"].is_string(),
            "{reviewer}"
        );
    }
}

#[test]
fn a_journal_is_read_whole() {
    for text in samples("journal.jsonl") {
        let sandbox = Sandbox::new();
        sandbox.write("journal.jsonl", &text);
        let journal = drover_journal::Journal::in_folder(sandbox.path().into());
        let stored = json!(text.lines().map(value).collect::<Vec<_>>());
        assert_whole(&stored, &json!(journal.entries(|_| true).unwrap()));
    }
}
