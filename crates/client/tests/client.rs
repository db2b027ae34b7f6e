//! The front door, as an embedder uses it.

#![cfg(test)]

use std::sync::mpsc;
use std::time::Duration;

use drover_client::input::duration;
use drover_client::{Client, Overrides, Status};
use drover_fake_github::{Conclusion, FakeGitHub, Repo};
use tempfile::TempDir;

fn start(change: impl FnOnce(&mut Repo)) -> (FakeGitHub, Client, TempDir) {
    let (fake, folder) = (FakeGitHub::start().unwrap(), tempfile::tempdir().unwrap());
    fake.edit(|world| {
        let repo = world.repo("acme/widgets");
        repo.open_pr(38, "feature").check("build", Conclusion::Success);
        change(repo);
    });
    let variables = [
        ("GITHUB_API_URL", fake.url()),
        ("GH_TOKEN", fake.token()),
        ("TMPDIR", folder.path().to_str().unwrap()),
    ];
    let client = Client::new(variables.into_iter().collect(), folder.path());
    (fake, client, folder)
}

#[test]
fn a_program_names_a_pull_request_asks_and_merges() {
    let (fake, client, _folder) = start(|_| ());
    let pull = client.pull("acme/widgets#38").unwrap();
    assert!(client.ready(&pull, &Default::default()).unwrap().ready);
    assert_eq!(fake.request_count(), 1);
    let answer = client.merge(vec![pull], &Default::default()).unwrap();
    assert_eq!(answer.prs[0].landing.status, Status::Merged);
}

#[test]
fn a_program_that_only_says_how_long_to_watch_pauses_as_the_command_does() {
    assert_eq!(drover_client::MergeRequest::default().interval, duration("60s").unwrap());
}

#[test]
fn the_bases_policy_holds_a_programs_merge_too() {
    let policy = "drover: {merge: {allow_behind: true}, reviewers: ['human:maya']}";
    let (fake, client, _folder) = start(|repo| _ = repo.file("main", "sdlc.yaml", policy));
    let pull = client.pull("acme/widgets#38").unwrap();
    assert!(!client.ready(&pull, &Default::default()).unwrap().ready);
    let answer = client.merge(vec![pull], &Default::default()).unwrap();
    assert_ne!(answer.prs[0].landing.status, Status::Merged);
    assert!(fake.writes().is_empty());
}

#[test]
fn overrides_win_and_a_wrong_one_is_bad_usage() {
    let (_fake, client, _folder) = start(|repo| _ = repo.commit("main"));
    let pull = client.pull("acme/widgets#38").unwrap();
    assert!(!client.ready(&pull, &Default::default()).unwrap().ready);
    let client = client.with(Overrides { allow_behind: true, ..Default::default() });
    assert!(client.ready(&pull, &Default::default()).unwrap().ready);
    let client = client.with(Overrides { reviewers: vec!["nobody".into()], ..Default::default() });
    assert!(client.merge(vec![pull], &Default::default()).unwrap_err().is_usage());
}

#[test]
fn a_warning_goes_to_the_caller() {
    let (_fake, client, folder) = start(|_| ());
    let (sender, warnings) = mpsc::channel();
    let trust_config = Some(folder.path().join("absent.yml"));
    let client = client.with(Overrides { trust_config, ..Default::default() });
    let client = client.on_warning(move |text| sender.send(text.to_owned()).unwrap());
    client.facts(&client.pull("acme/widgets#38").unwrap()).unwrap();
    assert!(warnings.try_recv().unwrap().ends_with("absent.yml: not found"));
}

#[test]
fn durations_take_a_unit_or_are_seconds() {
    for (text, millis) in [("200ms", 200), ("45s", 45_000), ("2m", 120_000), ("1.5", 1500)] {
        assert_eq!(duration(text).unwrap(), Duration::from_millis(millis));
    }
    for text in ["", "s", "-1", "5 days", "inf", "NaN", "1e9", "99999999999h"] {
        assert!(duration(text).is_err(), "{text}");
    }
}
