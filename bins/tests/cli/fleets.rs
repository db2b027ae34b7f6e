//! What the commands that take many pull requests have in common.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use drover_fake_github::Conclusion::{Failure, Success};
use drover_fake_github::PrState;
use drover_testkit::{Gitea, Pty, Run, Sandbox};

use crate::stage::{Stage, drover, json};

#[test]
fn every_fleet_command_picks_with_the_same_flags() {
    let stage = Stage::green();
    stage.repo(|repo| {
        repo.open_pr(39, "ours").label("go").check("build", Success);
        repo.open_pr(40, "theirs").label("go").author = "maya".into();
        repo.pr(40).check("build", Success);
    });
    for command in [
        "pr-status",
        "pr-watch --until checks",
        "pr-merge --dry-run",
        "pr-loop --dry-run --interval 1ms",
    ] {
        for (flags, expected) in [
            ("--all", vec![38, 39, 40]),
            ("--label go", vec![39, 40]),
            ("--label go --author @me", vec![39]),
        ] {
            let answer = json(&stage.run(&format!("{command} {flags} --json")));
            let numbers = Vec::from_iter(
                answer["prs"].as_array().unwrap().iter().map(|it| it["number"].as_u64().unwrap()),
            );
            assert_eq!(numbers, expected, "{command} {flags}");
        }
    }
}

#[test]
fn an_owner_is_every_repository_of_theirs_with_an_open_pull_request() {
    let stage = Stage::green();
    stage.github.edit(|world| {
        world.repo("acme/gadgets").open_pr(7, "ours");
        world.repo("acme/tools").open_pr(8, "theirs").author = "helper[bot]".into();
        world.repo("acme/idle");
        world.repo("other/things").open_pr(9, "ours");
    });
    for (flags, expected) in [
        ("--author @me", "acme/gadgets#7 acme/widgets#38"),
        ("--author helper[bot]", "acme/tools#8"),
        ("--author user:other", ""),
        ("", "acme/gadgets#7 acme/tools#8 acme/widgets#38"),
    ] {
        let lines = stage.run(&format!("pr-status --owner acme {flags}")).success();
        assert_eq!(
            Vec::from_iter(lines.lines().filter_map(|it| it.split('\t').next())).join(" "),
            expected
        );
    }
    assert_eq!(stage.run("pr-status --owner a:b").code, 2);
}

#[test]
fn on_gitea_an_owner_and_an_author_find_only_that_authors_pull_requests() {
    let Some(gitea) = Gitea::shared() else { return };
    let (author, repos) = (gitea.user("far-and-wide"), [gitea.repo(), gitea.repo()]);
    for repo in &repos {
        repo.commit("wide", "wide.txt", "wide");
        repo.call("PUT", "/collaborators/far-and-wide", serde_json::json!({"permission": "write"}));
        repo.api(
            &author,
            "POST",
            "/pulls",
            serde_json::json!({"head": "wide", "base": "main", "title": "Wide"}),
        )
        .ok();
    }
    repos[0].pr("the-owners");
    let sandbox = Sandbox::new();
    let mut command = drover(&sandbox, "pr-status --owner olive --author @me --json");
    let run = Run::of(command.env("GITEA_URL", gitea.url()).env("GITEA_TOKEN", &author.token));
    let mut found = Vec::from_iter(
        json(&run)["prs"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["repository"].as_str().unwrap().to_owned()),
    );
    let mut expected = repos.map(|repo| repo.slug());
    found.sort();
    expected.sort();
    assert_eq!(found, expected, "{run:?}");
}

#[test]
fn a_watch_that_is_killed_has_already_said_in_its_pipe_what_merged() {
    let stage = Stage::green();
    stage.repo(|repo| _ = repo.open_pr(39, "slow").running("build"));
    let mut child =
        stage.command("pr-merge 38 39 --watch 1h").stdout(Stdio::piped()).spawn().unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    child.kill().and(child.wait()).unwrap();
    assert!(first.starts_with("#38 merged as "), "{first}");
    assert!(stage.run("pr-journal").success().contains("merged (1)"));
}

#[test]
fn by_default_a_lane_moves_at_the_speed_of_ci_and_ends_with_a_total() {
    let stage = Stage::green();
    stage.repo(|repo| {
        repo.open_pr(39, "next").check("build", Success);
        repo.open_pr(40, "red").check("build", Failure);
        repo.ci(2, &[("build", Success)]).commit("main");
    });
    // One pause of the usual minute would use this up.
    let run = stage.run("pr-merge --all --watch 59s");
    let words = Vec::from_iter(
        run.stdout
            .lines()
            .map(|line| line.split(" as ").next().unwrap().split(": ").next().unwrap()),
    );
    assert_eq!(
        words,
        ["#40 red", "#38 updated", "#38 merged", "#39 updated", "#39 merged", "Total"],
        "{run:?}"
    );
    assert!(run.stdout.ends_with("Total: 1 needs-work, 2 merged\n"), "{run:?}");
    assert_eq!(stage.repo(|repo| repo.pr(39).state), PrState::Merged);
}

#[test]
fn a_person_sees_one_word_for_a_state_in_every_command() {
    let stage = Stage::green();
    stage.pr(|pr| _ = pr.label("do-not-merge"));
    for line in ["pr-status", "pr-ready 38", "pr-merge 38", "pr-loop 38 --dry-run", "pr-journal 38"]
    {
        Pty::start(&mut stage.command(line)).shows(&["needs-person"]);
    }
}

#[test]
fn a_person_sees_a_stack_as_its_layers() {
    let stage = Stage::green();
    stage.repo(|repo| _ = repo.open_pr_onto(39, "upper", "feature"));
    let screen = Pty::start(&mut stage.command("pr-stack 39")).shows(&["Next:"]);
    assert_eq!(
        screen.trim_end(),
        ">  2  #39 upper (open)\n   1  #38 feature (open)\n      main\nNext: #38 must merge first"
    );
}

#[test]
fn a_stack_of_more_than_a_hundred_layers_has_a_bottom() {
    let stage = Stage::green();
    stage.repo(|repo| {
        repo.open_pr_onto(101, "b101", "feature");
        (102..=205)
            .for_each(|it| _ = repo.open_pr_onto(it, &format!("b{it}"), &format!("b{}", it - 1)));
    });
    assert_eq!(json(&stage.run("pr-stack 205"))["lower_open"][0], 38);
}

#[test]
fn a_pull_request_ten_times_the_size_costs_at_most_eleven_times_the_requests() {
    let cost = |threads: u64| {
        let stage = Stage::green();
        stage.pr(|pr| {
            for n in 1..=threads {
                pr.check(&format!("job-{n}"), Success);
                pr.thread("bob", "src/lib.rs", n, "Is this handled?").resolve();
                (0..2).for_each(|_| _ = pr.comment("alice", "A remark."));
            }
        });
        stage.run("pr-ready 38").success();
        stage.github.request_count()
    };
    assert_eq!([cost(50), cost(500)], [1, 10]);
}

#[test]
fn being_behind_is_nobodys_work() {
    let stage = Stage::new();
    stage.repo(|repo| {
        repo.open_pr(1, "green").check("build", Success);
        repo.open_pr(2, "slow").running("build");
        repo.open_pr(3, "held").label("hold").check("build", Success);
        repo.open_pr(4, "red").check("lint", Failure);
        repo.commit("main");
    });
    let answer = json(&stage.run("pr-status --json"));
    let groups = Vec::from_iter(answer["prs"].as_array().unwrap().iter().map(|it| &it["group"]));
    assert_eq!(groups, ["behind", "waiting", "needs-person", "needs-work"]);
}
