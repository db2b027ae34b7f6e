//! `pr-board`, on a real pseudo-terminal.

use std::os::unix::process::ExitStatusExt;
use std::time::Duration;

use drover_fake_github::{Conclusion, Fault, PrState, When};
use drover_testkit::{Gitea, Hosted, Pty, Sandbox, eventually};
use serde_json::json;

use crate::stage::{Stage, on_gitea};

/// The screen without its empty lines, and with `0s` for each age.
fn snapshot(text: &str) -> String {
    let ageless = regex::Regex::new(r"\b\d+[sm] +").unwrap().replace_all(text, "0s   ");
    Vec::from_iter(ageless.lines().filter(|line| !line.is_empty()))
        .join("\n")
        .replace("0s   ago", "0s ago")
}

#[test]
fn on_gitea_a_person_reads_filters_and_merges() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, sandbox) = (gitea.repo(), Sandbox::new());
    let [green, red, slow, held] = ["green", "red", "slow", "held"].map(|branch| repo.pr(branch));
    [&green, &held].iter().for_each(|pull| pull.status("ci", "success"));
    red.status("ci", "failure");
    red.review(&gitea.reviewer, "COMMENT", "", &[("red.txt", 1, "Why red?")]);
    slow.status("ci", "pending");
    repo.call(
        "PATCH",
        "/pulls/4",
        json!({"title": "[DNM] 日本語のタイトルはとても長くて収まりません"}),
    );
    [&green, &red, &slow, &held].iter().for_each(|pull| pull.wait_until_mergeable());
    let (clone, head) = (repo.clone_in(&sandbox), repo.tip("green"));
    let mut command = on_gitea(&sandbox, &clone, &gitea.owner, "pr-board --interval 1s");
    let browser = format!(
        "sh {}",
        sandbox.write("browser.sh", "echo \"$1 $GITEA_TOKEN\" >\"$HOME/opened\"").display()
    );
    let mut board = Pty::start(command.env("BROWSER", browser));

    assert_eq!(
        snapshot(&board.shows(&["updated", "1 needs-person, 1 needs-work, 1 ready, 1 waiting"])),
        include_str!("board/list.txt").trim_end()
    );

    board.press("j\r");
    let detail = board.shows(&[
        "#2 Change red",
        "Blockers",
        "checks-failed (work): ci",
        "Findings",
        "rex on red.txt:1",
        "Why red?",
        "Failed log",
    ]);
    assert!(!detail.contains("Change green"), "{detail}");
    board.press("o");
    board.shows(&["Opened"]);
    assert!(
        std::fs::read_to_string(sandbox.home().join("opened")).unwrap().ends_with("/pulls/2 \n")
    );

    board.press("/green\rm");
    let question = snapshot(&board.shows(&["y yes"])).replace(&head[..8], "HEADHEAD");
    assert_eq!(question, include_str!("board/merge.txt").trim_end());
    board.press("nm");
    board.shows(&["y yes"]);
    assert_eq!(green.get()["merged"], false);
    board.press("y");
    board.shows(&["merged (1)"]);
    board.press("\r");
    board.shows(&["Journal", "pr-board", "merge into main by squash"]);

    board.press("\r\x1b");
    // The merge has put the others behind, which widens their blockers.
    board.resize(140, 30);
    board.shows(&[
        "checks-failed, threads-unresolved, behind",
        "[DNM] 日本語のタイトルはとても長くて収まりません",
    ]);
    board.resize(12, 3);
    board.resize(80, 24);
    board.press("q");
    assert!(board.end().success());
}

#[test]
fn a_thousand_show_after_one_round_trip_and_keys_answer_while_the_rest_is_awaited() {
    let stage = Stage::new();
    stage.repo(|repo| {
        (1..=1000).for_each(|it| {
            repo.open_pr(it, &format!("b{it}")).title = format!("Change number {it}")
        })
    });
    stage.github.fault(When::any().after(1).always(), Fault::Hang);
    let mut board = Pty::start(&mut stage.command("pr-board"));
    board.shows(&["read 0 of 100", "> #1 ", "Change number 1"]);
    board.press("G");
    board.shows(&["> #100 "]);
    board.press("/number 77\r");
    board.shows(&["being read (1)", "> #77 "]);
    board.press("\x03");
    assert!(board.end().success());
}

#[test]
fn it_follows_changes_at_a_watchs_cost_and_says_when_it_is_stale() {
    let stage = Stage::green();
    stage.pr(|pr| pr.title = "Red \x1b[31m\u{202e}herring".into());
    let mut board = Pty::start(stage.command("pr-board --interval 1h").env("NO_COLOR", "1"));
    // The emulator draws nothing for the replacement character.
    board.shows(&["updated", "ready (1)", "Red [31mherring"]);
    assert!(!board.screen().contents_formatted().contains("\x1b[3"));

    stage.github.clear_log();
    board.press("u");
    eventually("it has looked again", || stage.github.request_count() == 3);
    assert_eq!(stage.github.points(), 1);

    stage.repo(|repo| _ = repo.open_pr(39, "new").check("build", Conclusion::Failure));
    board.press("u");
    board.shows(&["needs-work (1)", "> #39"]);
    board.press("r");
    board.shows(&["re-running"]);
    stage.github.fault(When::any().always(), Fault::RateLimited(900));
    board.press("u");
    board.shows(&["STALE for", "rate limited", "#38"]);
    board.terminate();
    assert_eq!(board.end().signal(), Some(15));
}

#[test]
fn a_push_after_the_question_is_not_merged() {
    let stage = Stage::green();
    let mut board = Pty::start(&mut stage.command("pr-board --interval 1h"));
    board.shows(&["ready (1)"]);
    board.press("m");
    board.shows(&["Merge #38 at"]);
    stage.pr(|pr| {
        pr.push();
        pr.check("build", Conclusion::Success);
    });
    board.press("y");
    board.shows(&["#38 needs-person"]);
    assert!(stage.github.writes().is_empty());
}

#[test]
fn a_train_lands_the_heads_that_were_confirmed_and_no_other() {
    let hosted = Hosted::new(&[], |pr, _| _ = pr.check("build", Conclusion::Success));
    (1..=3).for_each(|number| hosted.open(number, &format!("file-{number}"), ""));
    let mut command = hosted.command(env!("CARGO_BIN_EXE_pr-board"));
    let mut board = Pty::start(command.args(["--interval", "200ms"]));
    board.shows(&["ready (3)"]);
    board.press("t");
    board.shows(&[
        "Start a train of 3",
        &hosted.repo(|repo| format!("#3@{}", &repo.pr(3).head[..8])),
    ]);
    hosted.clone.switch("change-3");
    hosted.clone.commit("late", "");
    hosted.clone.push();
    board.press("y");
    board.shows(&["1 needs-person, 2 merged. #3"]);
    assert_eq!(
        hosted.repo(|repo| [1, 2, 3].map(|it| repo.pr(it).state)),
        [PrState::Merged, PrState::Merged, PrState::Open]
    );
}

#[test]
fn with_no_terminal_or_no_token_it_says_so_and_leaves_the_terminal_alone() {
    let stage = Stage::green();
    let run = stage.run("pr-board");
    assert!(run.code == 2 && run.stderr.contains("pr-status --json"), "{run:?}");
    let mut board = Pty::start(stage.command("pr-board").env_remove("GH_TOKEN"));
    assert_eq!(board.end().code(), Some(1));
    board.shows(&["no token"]);
}

#[test]
fn a_panic_on_any_thread_gives_the_terminal_back() {
    if std::env::var_os("IS_THE_CHILD").is_some() {
        let panics = |_: &mut _| {
            std::thread::spawn(|| panic!("a fault of ours"));
            std::thread::sleep(Duration::from_mins(5));
        };
        return drover::commands::board::on_the_whole_screen(panics).unwrap();
    }
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(std::env::current_exe().unwrap());
    let mut child = Pty::start(
        command.args(["--nocapture", "a_panic_on_any_thread_gives"]).env("IS_THE_CHILD", "1"),
    );
    assert_eq!(child.end().code(), Some(101));
    child.shows(&["a fault of ours"]);
}
