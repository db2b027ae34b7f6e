//! `pr-ship`.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use drover_fake_github::{Fault, When};
use drover_testkit::{GitRepo, Gitea, Run, Sandbox, eventually};
use serde_json::json;

use crate::stage::{REPO, Stage, json, on_gitea};

/// The fake GitHub, the bare repository that stands for its git side, and a clone of that.
struct Dock {
    stage: Stage,
    origin: GitRepo,
    clone: GitRepo,
}

impl Dock {
    fn new() -> Self {
        let stage = Stage::new();
        let origin = GitRepo::bare(&stage.sandbox, "origin.git");
        let clone = GitRepo::init(&stage.sandbox, "clone");
        clone.git(&["remote", "add", "origin", &origin.url()]);
        clone.commit("README.md", "Widgets\n");
        clone.push();
        let pushed = origin.clone();
        stage.github.before(When::write().always(), move |world| {
            for branch in branches(&pushed).lines().filter(|branch| *branch != "main") {
                let repo = world.repo(REPO);
                let tip = pushed.git(&["rev-parse", branch]);
                repo.branch(branch);
                if repo.tip(branch) != tip {
                    repo.commit(branch);
                    repo.set_tip(branch, &tip);
                }
            }
        });
        Self { stage, origin, clone }
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = self.stage.command(&format!("pr-ship {arguments}"));
        command.current_dir(self.clone.path());
        command
    }

    fn ship(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    fn state(&self) -> [String; 3] {
        let refs = |repo: &GitRepo| repo.git(&["for-each-ref"]);
        [refs(&self.origin), refs(&self.clone), self.clone.git(&["status", "--short", "--branch"])]
    }

    fn hook(&self, name: &str, script: &str) -> std::path::PathBuf {
        let path = self.clone.write(&format!(".git/hooks/{name}"), format!("#!/bin/sh\n{script}"));
        std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    fn pulls(&self) -> usize {
        self.stage.repo(|repo| repo.pulls.len())
    }
}

fn branches(repo: &GitRepo) -> String {
    repo.git(&["branch", "--format=%(refname:short)"])
}

#[test]
fn work_on_the_default_branch_is_shipped_once() {
    let dock = Dock::new();
    dock.clone.write("src/a b.rs", "named");
    dock.clone.git(&["rm", "README.md"]);
    let ship = |flags: &str| {
        let mut command = dock.command(&format!("src README.md --draft {flags}"));
        Run::of(command.args(["-m", "Add $(widgets)\n\nWe need them."]))
    };

    let before = dock.state();
    assert_eq!(
        ship("--dry-run").success(),
        "would cut add-widgets\nwould commit README.md, src/a b.rs\nwould push add-widgets\n\
         would open \"Add $(widgets)\" into main"
    );
    assert_eq!((dock.state(), dock.stage.github.writes().len()), (before, 0));

    let first = json(&ship("--json"));
    assert_eq!((&first["number"], &first["opened"]), (&json!(1), &json!(true)));
    assert_eq!(first["head_sha"], dock.origin.git(&["rev-parse", "add-widgets"]));
    assert_eq!(dock.origin.git(&["rev-list", "--count", "main"]), "1");
    dock.stage.repo(|repo| {
        let pull = &repo.pulls[&1];
        assert_eq!(
            (&*pull.title, &*pull.body, pull.draft),
            ("Add $(widgets)", "We need them.", true)
        );
    });

    let shipped = dock.state();
    assert!(ship("").success().starts_with("found #1 http"));
    assert_eq!((dock.state(), dock.stage.github.writes().len()), (shipped, 1));

    dock.stage.repo(|repo| _ = repo.pr(1).merge());
    dock.origin.git(&["branch", "-D", "add-widgets"]);
    assert!(ship("").success().starts_with("already merged as #1"));
    assert_eq!(branches(&dock.origin), "main");
}

#[test]
fn merged_work_is_not_proposed_again_although_it_was_finished_elsewhere() {
    let dock = Dock::new();
    dock.clone.commit("a", "1");
    dock.ship("").success();
    let elsewhere = GitRepo::clone_of(&dock.stage.sandbox, &dock.origin.url(), "elsewhere");
    elsewhere.switch("change-a");
    let fixed = elsewhere.commit("a", "2");
    elsewhere.git(&["push", "origin", "HEAD:refs/pull/1/head", ":change-a"]);
    dock.stage.repo(|repo| {
        repo.commit("change-a");
        repo.set_tip("change-a", &fixed);
        repo.pr(1).merge();
    });

    assert!(dock.ship("").success().starts_with("already merged as #1"));
    dock.clone.commit("b", "1");
    let run = dock.ship("");
    assert!(run.code == 1 && run.stderr.contains("would be proposed again"), "{run:?}");
    assert_eq!((branches(&dock.origin).as_str(), dock.pulls()), ("main", 1));
}

#[test]
fn commits_made_on_the_default_branch_move_to_a_branch_with_a_free_name() {
    let dock = Dock::new();
    dock.origin.git(&["branch", "change-a"]);
    dock.clone.commit("a", "1");
    let head = dock.clone.commit("b", "2");
    dock.ship("").success();
    assert_eq!(dock.origin.git(&["rev-parse", "change-a-2"]), head);
    assert_eq!(dock.clone.git(&["rev-parse", "main"]), dock.origin.git(&["rev-parse", "main"]));
    assert_eq!(dock.stage.repo(|repo| repo.pulls[&1].body.clone()), "- Change a\n- Change b\n");
}

#[test]
fn what_can_be_foreseen_is_refused_before_any_write() {
    let dock = Dock::new();
    let refused = |command: &mut Command, said: &str| {
        let before = dock.state();
        let run = Run::of(command);
        assert!(run.code == 1 && run.stderr.contains(said), "{said}: {run:?}");
        assert_eq!((dock.state(), dock.stage.github.writes().len()), (before, 0));
    };
    refused(&mut dock.command(""), "nothing to ship");
    dock.clone.write("a", "meant");
    dock.clone.write("notes", "not meant");
    refused(&mut dock.command("a -m Add"), "neither staged nor named: notes");
    refused(&mut dock.command("a nots -m Add"), "nots matches no file");
    refused(&mut dock.command("--all"), "--message");
    refused(&mut dock.command("-am Add --branch main"), "never pushed to main");
    refused(&mut dock.command("-am Add --branch a..b"), "cannot name a branch");
    refused(&mut dock.command("-am Add --base trunk"), "no branch trunk");
    refused(dock.command("-am Add").env("GH_TOKEN", "expired"), "rejected the token");
    refused(dock.command("-am Add").env_remove("GIT_AUTHOR_EMAIL"), "user.email");

    dock.clone.branch("work");
    dock.clone.commit("theirs", "1");
    dock.clone.push();
    dock.clone.git(&["reset", "--hard", "HEAD^"]);
    refused(&mut dock.command("-am Add"), "git pull");
}

#[test]
fn a_run_that_is_cut_short_at_any_step_is_finished_by_the_next() {
    let dock = Dock::new();
    dock.clone.write("a", "1");
    for hook in ["pre-commit", "pre-push"] {
        let hook = dock.hook(hook, "echo Not yet >&2; exit 1");
        assert!(dock.ship("a -m Add").stderr.contains("Not yet"));
        std::fs::remove_file(hook).unwrap();
    }
    dock.stage.github.fault(When::write(), Fault::message(422, "Not today"));
    assert!(dock.ship("a -m Add").stderr.contains("add is pushed, but has no pull request yet"));

    dock.stage.github.fault(When::write(), Fault::LostReply);
    assert!(dock.ship("a -m Add").success().starts_with("opened #1"));
    assert_eq!((dock.pulls(), branches(&dock.origin)), (1, "add\nmain".to_owned()));
    assert_eq!(dock.origin.git(&["log", "--format=%s", "add"]), "Add\nChange README.md");
}

#[test]
fn a_signal_ends_the_children_even_if_they_ignore_it() {
    let dock = Dock::new();
    dock.clone.write("a", "1");
    let held = dock.stage.sandbox.home().join("held");
    Run::of(Command::new("mkfifo").arg(&held)).success();
    for (signal, number, trap) in [("-INT", 2, ""), ("-TERM", 15, "trap '' TERM;")] {
        dock.hook("pre-commit", &format!("{trap} sleep 600 > ~/held"));
        let mut ship = dock.command("a -m Add").stdout(Stdio::null()).spawn().unwrap();
        // Opening waits for the hook, and reading waits for the death of its `sleep`.
        let pipe = std::fs::File::open(&held).unwrap();
        let reader = std::thread::spawn(|| std::io::read_to_string(pipe));
        Run::of(Command::new("sh").args(["-c", &format!("kill {signal} {}", ship.id())])).success();
        assert_eq!(ship.wait().unwrap().signal(), Some(number));
        eventually("the hook has died", || reader.is_finished());
    }
    dock.hook("pre-commit", "true");
    assert!(dock.ship("a -m Add").success().contains("opened #1"));
}

#[test]
fn on_gitea_a_draft_is_opened_and_added_to_and_a_fork_ships_upstream() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, sandbox) = (gitea.repo(), Sandbox::new());
    let clone = repo.clone_in(&sandbox);
    let ship = |user, line| {
        let run = Run::of(&mut on_gitea(&sandbox, &clone, user, line));
        run.success();
        json(&run)
    };
    clone.write("a", "1");
    let first = ship(&gitea.owner, "pr-ship a -m Add --draft --json");
    assert_eq!(repo.get("/pulls/1")["draft"], true);
    assert_eq!((&first["number"], &first["head_sha"]), (&json!(1), &json!(repo.tip("add"))));

    clone.write("a", "2");
    let second = ship(&gitea.owner, "pr-ship -am More --json");
    assert_eq!((&second["number"], &second["opened"]), (&json!(1), &json!(false)));
    assert_eq!(repo.tip("add"), clone.head());

    let outsider = &gitea.outsider;
    let fork = repo.api(outsider, "POST", "/forks", json!({})).ok();
    let login = format!("Authorization: Bearer {}", outsider.token);
    clone.git(&["config", "http.extraHeader", &login]);
    clone.git(&["remote", "rename", "origin", "upstream"]);
    let address = format!("{}/{}.git", gitea.url(), fork["full_name"].as_str().unwrap());
    clone.git(&["remote", "add", "origin", &address]);
    clone.switch("main");
    clone.write("b", "1");
    for opened in [true, false] {
        let shipped = ship(outsider, "pr-ship b -m Offer --json");
        assert_eq!((&shipped["number"], &shipped["opened"]), (&json!(2), &json!(opened)));
    }
    assert_eq!(repo.get("/pulls/2")["head"]["repo"]["full_name"], fork["full_name"]);
}

#[test]
fn on_gitea_work_on_a_lasting_branch_is_proposed_into_it_and_a_release_comes_from_it() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, sandbox) = (gitea.repo(), Sandbox::new());
    let clone = repo.clone_in(&sandbox);
    let ship = |flags: &str| {
        Run::of(&mut on_gitea(&sandbox, &clone, &gitea.owner, &format!("pr-ship --json {flags}")))
    };
    let route =
        |run: Run| format!("{} {}", json(&run)["branch"], json(&run)["base"]).replace('"', "");
    clone.branch("shared");
    let tip = clone.commit("earlier", "earlier");
    clone.push();
    repo.protect("shared", json!({"enable_push": true}));
    assert_eq!(route(ship("--base main")), "shared main");

    // The first run fails once it has left the lasting branch.
    clone.write("new", "new");
    let hook = clone.write(".git/hooks/pre-commit", "#!/bin/sh\nexit 1");
    std::fs::set_permissions(&hook, std::fs::Permissions::from_mode(0o755)).unwrap();
    assert_eq!(ship("--all -m Tidy").code, 1);
    std::fs::remove_file(hook).unwrap();
    assert_eq!(route(ship("--all -m Tidy")), "tidy shared");
    assert_eq!(repo.tip("shared"), tip);

    clone.branch("dev-tools");
    clone.commit("tool", "tool");
    assert_eq!(route(ship("")), "dev-tools main");
}

#[test]
fn on_gitea_a_policy_gets_a_word_until_it_is_committed_and_is_read_through_a_link() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, sandbox) = (gitea.repo(), Sandbox::new());
    let clone = repo.clone_in(&sandbox);
    repo.pr("feature").wait_until_mergeable();
    let ready = || Run::of(&mut on_gitea(&sandbox, &clone, &gitea.owner, "pr-ready 1"));
    clone.commit("sdlc.yml", "drover:\n  reviewers:\n  - human: maya\n");
    clone.push();
    eventually("the wrong name is seen", || ready().stdout.contains("rename it to sdlc.yaml"));

    std::os::unix::fs::symlink("sdlc.yml", clone.path().join("sdlc.yaml")).unwrap();
    assert!(ready().stderr.contains("uncommitted changes under `drover:`"));
    clone.git(&["add", "."]);
    clone.git(&["commit", "-m", "Link the policy"]);
    clone.push();
    eventually("the policy applies", || ready().stdout.contains("human:maya"));
    assert_eq!(ready().stderr, "");
}
