//! What a review is about, and the answers to it.

use drover_facts::Association;
use drover_forge::{ReadForge, WriteForge};

use super::Hub;

#[test]
fn commits_and_files_are_read_to_their_ends() {
    let paths: Vec<String> = (0..101).map(|file| format!("src/{file}.rs")).collect();
    let hub = Hub::with(|pr| {
        (0..100).for_each(|_| _ = pr.push());
        pr.changes(&paths.iter().map(String::as_str).collect::<Vec<_>>());
        pr.files[100].patch = None;
    });
    let (forge, facts) = (hub.adapter(), hub.try_read(1).unwrap());
    let commits = forge.pull_commits(&facts).unwrap();
    assert_eq!((commits.len(), Some(&commits[100].sha)), (101, facts.head_sha.as_ref()));
    let diff = forge.file_changes(facts.number).unwrap();
    assert_eq!((&diff[0].added, &diff[100].added), (&Some("line\n".repeat(10)), &None));
}

#[test]
fn reactions_files_variables_and_teams_are_read_or_are_absent() {
    let hub = Hub::with(|pr| _ = pr.react("helper[bot]", "THUMBS_UP"));
    hub.repo(|repo| _ = repo.file("feature", "a #1/b?.txt", b"\xff\n"));
    hub.fake.edit(|world| world.teams.insert("acme/core".into(), vec!["kim".into()]));
    let (forge, facts) = (hub.adapter(), hub.try_read(1).unwrap());
    let extras = forge.review_extras(&facts).unwrap();
    assert_eq!(extras.reactions[0].content, "+1");
    assert!(extras.head_committed_at.is_some());
    assert_ne!(extras.author_association.unwrap(), Association::None);

    let file = |path| forge.file_at(facts.branch_sha.as_ref().unwrap(), path).unwrap();
    assert_eq!((file("a #1/b?.txt"), file("absent")), (Some(b"\xff\n".to_vec()), None));
    assert_eq!(forge.variable("ABSENT"), Ok(None));
    assert_eq!(forge.team_members("@acme/core").unwrap(), ["kim"]);
    assert!(forge.team_members("other").unwrap_err().to_string().contains("acme/other"));
}

#[test]
fn threads_are_resolved_in_batches_and_one_that_fails_stops_no_other() {
    let hub = Hub::with(|pr| (1..=26).for_each(|line| _ = pr.thread("maya", "a.rs", line, "Why?")));
    let threads = || hub.try_read(1).unwrap().threads.seen().clone();
    let mut ids: Vec<String> = threads().into_iter().map(|thread| thread.id).collect();
    ids.insert(3, "PRRT_gone".to_owned());
    let outcomes = hub.adapter().resolve_threads(&hub.read(), &ids).unwrap();
    let failed: Vec<usize> = (0..27).filter(|place| outcomes[*place].is_err()).collect();
    assert_eq!((failed, hub.fake.writes().len()), (vec![3], 2));
    assert!(threads().iter().all(|thread| thread.is_resolved));
}
