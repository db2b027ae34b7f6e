//! Branches that a plain update would harm: a bot's, a squashed parent's child, and any on a red base.

use drover_fake_github::Conclusion::{Failure, Success};
use drover_fake_github::VIEWER;

use crate::scene::{Arrange, Scene};

const RENOVATES: &str = "Bumps a crate.\n\n - [ ] <!-- rebase-check -->Tick this to rebase";

fn behind_and_by(author: &str, body: &str) -> Scene {
    let scene = Scene::of(2);
    scene.behind(&[1, 2]).repo(|repo| {
        let mut pr = repo.pr(1);
        (pr.author, pr.body) = (author.into(), body.into());
    });
    scene
}

fn comments(scene: &Scene) -> Vec<String> {
    let mut bodies = Vec::new();
    scene.repo(|repo| bodies.extend(repo.pr(1).comments.iter().map(|it| it.body.clone())));
    bodies
}

#[test]
fn dependabot_is_asked_once_for_each_head_and_base_and_keeps_the_front() {
    let scene = behind_and_by("dependabot[bot]", "");
    assert_eq!(scene.advance(&[1, 2]).writes(), "write");
    let again = scene.advance(&[1, 2]);
    assert_eq!([again.writes(), again.statuses()], ["", "waiting, waiting"]);
    assert!(matches!(&comments(&scene)[..], [only] if only.starts_with("@dependabot rebase\n")));

    assert_eq!(scene.behind(&[1, 2]).advance(&[1]).writes(), "write");
    scene
        .repo(|repo| repo.pr(1).push())
        .behind(&[2])
        .repo(|repo| _ = repo.pr(1).check("build", Success));
    assert_eq!(scene.advance(&[1]).statuses(), "merged");
}

#[test]
fn a_bot_that_does_not_answer_gives_up_the_lane() {
    let story = behind_and_by("dependabot[bot]", "").watch(&[1, 2], 40);
    assert_eq!(
        [story.statuses(), story.requests(&["write", "update"])],
        ["held, merged", "write, update 2"]
    );
}

#[test]
fn renovate_is_asked_by_its_box_under_any_account() {
    for author in ["renovate[bot]", "deps-account"] {
        let scene = behind_and_by(author, RENOVATES);
        assert!(scene.advance(&[1]).ending().ends_with("renovate was asked to rebase it"));
        scene.repo(|repo| assert_eq!(repo.pr(1).body, RENOVATES.replace("[ ]", "[x]")));
        assert_eq!(scene.advance(&[1]).writes(), "");
    }
    let story = behind_and_by("renovate[bot]", "").advance(&[1]);
    assert_eq!([story.statuses(), story.writes()], ["held", ""]);
}

#[test]
fn a_branch_that_is_not_or_is_no_longer_a_bots_gets_a_plain_update() {
    assert_eq!(behind_and_by("dependabot-fan", "").advance(&[1]).writes(), "update 1");

    let scene = behind_and_by("renovate[bot]", RENOVATES);
    scene.repo(|repo| {
        let (older, mut pr) = (repo.tip("b2"), repo.pr(1));
        pr.push();
        pr.head_commit().parents.push(older);
        pr.check("build", Success);
    });
    assert_eq!(scene.advance(&[1]).writes(), "update 1");
}

#[test]
fn the_jobs_own_token_makes_no_update_and_gives_no_command_but_still_merges() {
    for (author, is_behind, expected) in
        [(VIEWER, true, "held"), ("dependabot[bot]", true, "held"), (VIEWER, false, "merged")]
    {
        let scene = behind_and_by(author, "");
        scene.behind(if is_behind { &[1] } else { &[] }).as_actions_job();
        let story = scene.advance(&[1]);
        assert_eq!(
            (story.statuses().as_str(), story.writes().is_empty()),
            (expected, is_behind),
            "{author}"
        );
    }
}

#[test]
fn without_git_a_child_is_updated_only_where_a_plain_merge_is_known_to_be_right() {
    #[rustfmt::skip]
    let table: [(&str, Arrange, &str); 4] = [
        ("it leaves its parent's file alone", |_| (), "updated"),
        ("it edits that file", |it| _ = it.repo(|it| _ = it.file("b2", "shared.txt", "edited")), "stack-stuck"),
        ("it edits that file, and the forge sees a conflict", |it| _ = it.repo(|it| _ = it.file("b2", "shared.txt", "edited").pr(2).conflict()), "stack-stuck"),
        ("the base has since undone that file", |it| _ = it.repo(|it| _ = it.commit("main").file("shared.txt", "")), "stack-stuck"),
    ];
    for (name, arrange, expected) in table {
        let mut scene = Scene::of(0);
        scene.policy("drover: {merge: {allow_behind: true}}").repo(|repo| {
            repo.open_pr(1, "b1").changes(&["shared.txt"]).head_commit().file("shared.txt", "new");
            repo.open_pr_onto(2, "b2", "b1").check("build", Success);
            repo.pr(1).merge();
        });
        arrange(&mut scene);
        let story = scene.advance(&[2]);
        assert_eq!(story.statuses(), expected, "{name}: {}", story.ending());
        assert_eq!(
            story.writes(),
            if expected == "updated" { "retarget 2, update 2" } else { "retarget 2" },
            "{name}"
        );
    }
}

/// Number 1 has taken in a base that fails `build`, and 2 and 3 are green and behind it.
fn on_a_red_base() -> Scene {
    let scene = Scene::of(3);
    scene.behind(&[2, 3]).repo(|repo| {
        repo.commit("main");
        repo.new_run("main", "CI").check("build", Failure);
        let (tip, mut pr) = (repo.tip("main"), repo.pr(1));
        pr.push();
        pr.head_commit().parents.push(tip);
        pr.check("build", Failure);
    });
    scene
}

#[test]
fn a_red_base_is_merged_into_no_branch_until_it_is_green() {
    let scene = on_a_red_base();
    let story = scene.advance(&[1, 2, 3]);
    assert_eq!([story.statuses(), story.writes()], ["waiting, waiting, waiting", ""]);
    assert!(
        story.ending().contains("behind main, which is red, as #1 shows"),
        "{}",
        story.ending()
    );

    scene.behind(&[1, 2, 3]).repo(|repo| _ = repo.new_run("main", "CI").check("build", Success));
    assert_eq!(scene.watch(&[1, 2, 3], 9).statuses(), "merged, merged, merged");
}

#[test]
fn the_mend_of_a_red_base_is_updated_when_named_alone_and_merges_once_green() {
    let scene = on_a_red_base();
    assert_eq!(scene.advance(&[2]).writes(), "update 2");
    scene.repo(|repo| _ = repo.pr(2).check("build", Success));
    assert!(scene.advance(&[1, 2, 3]).writes().starts_with("merge 2"));
}
