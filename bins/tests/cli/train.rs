//! `pr-train`, on the fake GitHub with real git behind it, and on a real Gitea.

mod site;

use std::process::Stdio;

use drover_fake_github::{Conclusion, Repo};
use drover_testkit::{Run, eventually};

use self::site::{Forge, Site, files};
use crate::stage::json;

const ALL: &str = "pr-train --all";

fn sixteen_good_ones_cost_one_run(forge: Option<Forge>, is_strict: bool) {
    let Some(site) = forge.map(|it| Site::new(it, &files(16, &[]), is_strict)) else { return };
    site.to_the_end(ALL).success();
    site.assert_landed_all_but(&[]);
    assert_eq!(site.runs(), 1);
}

fn one_culprit_in_sixteen_costs_seven(forge: Option<Forge>, is_strict: bool) {
    let Some(site) = forge.map(|it| Site::new(it, &files(16, &[(11, "bad")]), is_strict)) else {
        return;
    };
    assert_eq!(site.to_the_end(ALL).code, 20);
    site.assert_landed_all_but(&[11]);
    assert_eq!(site.runs(), 7);
    assert_eq!(json(&site.run("pr-ready 11 --json"))["state"], "needs-work");
}

fn two_in_eight_that_break_together_cost_six(forge: Option<Forge>, is_strict: bool) {
    let files = files(8, &[(2, "left"), (5, "right")]);
    let Some(site) = forge.map(|it| Site::new(it, &files, is_strict)) else { return };
    assert_eq!(site.to_the_end(ALL).code, 20);
    site.assert_landed_all_but(&[5]);
    assert_eq!(site.runs(), 6);
}

macro_rules! goals {
    ($($name:ident: $forge:ident, $is_strict:literal;)*) => {$(
        mod $name {
            #[test]
            fn sixteen_good_ones_cost_one_run() {
                super::sixteen_good_ones_cost_one_run(super::Forge::$forge(), $is_strict);
            }

            #[test]
            fn one_culprit_in_sixteen_costs_seven() {
                super::one_culprit_in_sixteen_costs_seven(super::Forge::$forge(), $is_strict);
            }

            #[test]
            fn two_in_eight_that_break_together_cost_six() {
                super::two_in_eight_that_break_together_cost_six(super::Forge::$forge(), $is_strict);
            }
        }
    )*};
}

goals! {
    on_github: github, false;
    on_github_up_to_date: github, true;
}

#[test]
fn on_gitea_two_in_eight_that_break_together_cost_six() {
    two_in_eight_that_break_together_cost_six(Forge::gitea(), false);
}

#[test]
fn on_gitea_they_cost_the_same_where_a_head_must_be_up_to_date() {
    two_in_eight_that_break_together_cost_six(Forge::gitea(), true);
}

/// One after another, since several such fleets at once starve the server.
#[test]
#[ignore = "takes five minutes of two cores"]
fn on_gitea_fleets_of_sixteen_meet_their_goals() {
    for is_strict in [false, true] {
        sixteen_good_ones_cost_one_run(Forge::gitea(), is_strict);
        one_culprit_in_sixteen_costs_seven(Forge::gitea(), is_strict);
    }
}

fn on_github(files: &[String]) -> Site {
    Site::new(Forge::github().unwrap(), files, false)
}

fn edit<T>(site: &Site, change: impl FnOnce(&mut Repo) -> T) -> T {
    let Forge::GitHub(hosted) = &site.forge else { unreachable!() };
    hosted.repo(change)
}

#[test]
fn a_dry_run_names_the_batch_who_is_left_out_and_the_runs_saved() {
    let site = on_github(&files(5, &[(2, ".github/workflows/ci.yml"), (4, "later")]));
    let run = site.run("pr-train --all --dry-run");
    let lines: Vec<_> = run.stdout.lines().collect();
    assert!(
        [0, 2, 4].iter().all(|it| lines[*it].contains("would be tested in batch 1")),
        "{run:?}"
    );
    assert!(lines[1].contains("it goes alone: it changes .github/workflows/ci.yml"), "{run:?}");
    assert!(lines[3].starts_with("#4 conflict"), "{run:?}");
    assert_eq!(
        run.stderr.lines().last(),
        Some("Total: 1 needs-work, 3 ready, 1 behind; 3 would land on 1 run of CI, which saves 2")
    );
    let Forge::GitHub(hosted) = &site.forge else { unreachable!() };
    assert!(hosted.github.writes().is_empty());
    assert_eq!(
        site.clones[0].git(&["ls-remote", "origin", "refs/heads/drover/*", "refs/drover/*"]),
        ""
    );
}

#[test]
fn a_member_that_is_held_or_closed_after_the_run_does_not_land_and_the_rest_is_tested_again() {
    let site = on_github(&files(4, &[]));
    site.run(ALL);
    site.run_ci();
    edit(&site, |repo| {
        repo.pr(1).label("do-not-merge");
        repo.pr(3).close();
    });
    assert_eq!(site.run(ALL).code, 26);
    assert!(site.merged_and_open().0.is_empty());
    site.to_the_end(ALL);
    assert_eq!((site.merged_and_open(), site.runs()), ((vec![2, 4], vec![1]), 2));
}

#[test]
fn a_base_that_moves_is_tested_again_and_a_batch_is_no_member_of_the_fleet() {
    let site = on_github(&files(2, &[]));
    site.run(ALL);
    site.run_ci();
    assert_eq!(site.run("pr-status").stdout.lines().count(), 2);
    assert_ne!(site.run("pr-merge 3").code, 0);
    site.clones[0].commit("another", "");
    site.clones[0].push();
    site.to_the_end(ALL).success();
    site.assert_landed_all_but(&[]);
    assert_eq!(site.runs(), 2);
}

#[test]
fn a_batch_waits_for_ci_although_a_head_with_no_checks_is_allowed() {
    let (site, line) = (on_github(&files(2, &[])), "pr-train --all --allow-no-checks");
    assert_eq!([site.run(line).code, site.run(line).code], [11, 11]);
    assert!(site.merged_and_open().0.is_empty());
    site.to_the_end(line).success();
    site.assert_landed_all_but(&[]);
}

#[test]
fn what_pr_merge_would_refuse_is_put_in_no_batch() {
    let site = Site::new(Forge::github().unwrap(), &files(2, &[]), true);
    assert_eq!(site.run("pr-train --all --queue").code, 26);
    site.assert_landed_all_but(&[1, 2]);
}

#[test]
fn a_batch_is_removed_although_no_pull_request_is_left_open() {
    let site = on_github(&files(2, &[]));
    site.run(ALL);
    edit(&site, |repo| {
        repo.pr(1).close();
        repo.pr(2).close();
    });
    site.run(ALL).success();
    assert_eq!(site.merged_and_open(), (vec![], vec![]));
    assert_eq!(
        site.clones[0].git(&["ls-remote", "origin", "refs/heads/drover/*", "refs/drover/*"]),
        ""
    );
}

#[test]
fn a_member_that_merged_just_before_a_kill_loses_its_branch_although_it_is_not_listed() {
    for merged in [1..=1, 1..=2] {
        let site = on_github(&files(2, &[]));
        site.run(ALL);
        site.run_ci();
        for number in merged {
            site.run(&format!("pr-merge {number} --allow-behind --keep-branch")).success();
        }
        site.to_the_end(ALL).success();
        site.assert_landed_all_but(&[]);
        assert_eq!((site.runs(), edit(&site, |repo| repo.branches.len())), (1, 1));
    }
}

#[test]
fn a_red_base_pauses_the_train_and_blames_nobody() {
    let site = on_github(&files(3, &[]));
    site.clones[0].commit("bad", "");
    site.clones[0].push();
    edit(&site, |repo| _ = repo.new_run("main", "CI").check("build", Conclusion::Failure));
    for _ in 0..3 {
        site.run(ALL);
        site.run_ci();
    }
    let run = site.run(ALL);
    assert!(run.code == 11 && run.stdout.contains("the train is paused"), "{run:?}");
    assert_eq!(site.runs(), 1);
}

#[test]
fn an_ejected_one_gets_one_comment_with_the_log_and_its_partner_and_rides_again_when_named() {
    let site = on_github(&files(2, &[(1, "left"), (2, "right")]));
    site.to_the_end(ALL);
    let runs = site.runs();
    assert_eq!((site.run(ALL).code, site.runs()), (20, runs));
    assert_eq!(site.to_the_end("pr-train 2").code, 20);
    assert!(site.runs() > runs);
    let comments = edit(&site, |repo| repo.pr(2).comments.clone());
    assert_eq!(comments.len(), 1);
    assert!(
        ["has just merged: #1.", "    error: it broke"]
            .iter()
            .all(|it| comments[0].body.contains(it))
    );
}

#[test]
fn a_second_train_waits_and_after_a_kill_the_first_goes_on_to_the_end() {
    let site = on_github(&files(3, &[]));
    let line = "pr-train --all --watch 3m --interval 200ms";
    let start =
        || site.command(0, line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let mut first = start();
    eventually("the batch is open", || site.merged_and_open().1.len() == 4);
    assert_eq!(Run::of(&mut site.command(1, ALL)).code, 11);
    site.run_ci();
    eventually("one has merged", || !site.merged_and_open().0.is_empty());
    first.kill().unwrap();
    first.wait().unwrap();
    site.run(line).success();
    site.assert_landed_all_but(&[]);
    assert_eq!((site.runs(), edit(&site, |repo| repo.branches.len())), (1, 1));
}

#[test]
fn the_loop_lands_through_it_and_gives_the_culprit_to_the_fixer_on_top_of_the_base() {
    let site = on_github(&files(4, &[(3, "bad")]));
    let Forge::GitHub(hosted) = &site.forge else { unreachable!() };
    let script = r#"grep -q 'error: it broke' && test -e later || exit 1
        git mv bad mended; git commit -qm Mend; echo [] >"$DROVER_LEDGER""#;
    let fixer = format!("sh {}", hosted.sandbox.write("fixer.sh", script).display());
    let once = || {
        let line = "pr-loop --all --once --train --authority auto --interval 200ms --json --fixer";
        let run = Run::of(site.command(0, line).arg(&fixer));
        site.run_ci();
        run
    };
    let first = once();
    assert_eq!((first.code, site.runs()), (11, 1), "one batch, and no update: {first:?}");
    let last = (0..15).map(|_| once()).find(|run| ![11, 20].contains(&run.code)).unwrap();
    assert_eq!(last.code, 0, "{last:?}");
    site.assert_landed_all_but(&[]);
}

#[test]
fn a_child_of_a_squashed_parent_goes_alone_and_brings_no_deleted_file_back() {
    let Some(gitea) = drover_testkit::Gitea::shared() else { return };
    let site = Site::new(
        Forge::Gitea(gitea.repo(), drover_testkit::Sandbox::new()),
        &files(3, &[]),
        false,
    );
    let (clone, Forge::Gitea(repo, _)) = (&site.clones[0], &site.forge) else { unreachable!() };
    clone.git(&["switch", "--create", "child", "change-1"]);
    clone.git(&["rm", "file-1"]);
    clone.commit("own", "Own\n");
    clone.push();
    clone.switch("main");
    site.to_the_end("pr-merge 1 --allow-behind").success();
    repo.open_pr("child", "main");
    site.run_ci();
    site.to_the_end(ALL).success();
    let landed = clone.git(&["ls-tree", "--name-only", "refs/ci/main"]);
    assert!(
        landed.contains("own") && landed.contains("file-3") && !landed.contains("file-1"),
        "{landed}"
    );
}
