//! What lands, in real git: squashed stacks, and a develop flow.

use drover_fake_github::Conclusion::Success;
use drover_testkit::{GitRepo, Gitea, GiteaRepo, Hosted, Run, Sandbox};
use serde_json::json;

use crate::merge_gitea::{WATCH, to_the_end};
use crate::stage::{drover, on_gitea};

type Arrange = fn(&Hosted);

/// Each layer deletes a file and edits a line of the one beneath it. `open` pushes it and opens its
/// pull request, given its number, its branch and its base.
fn build_stack(work: &GitRepo, layers: u64, open: impl Fn(u64, &str, &str)) {
    let mut base = "main".to_owned();
    for number in 1..=layers {
        let name = format!("layer{number}");
        work.branch(&name);
        work.git(&["rm", "--quiet", "--ignore-unmatch", &format!("{base}.tmp")]);
        work.write(&format!("{name}.tmp"), name.repeat(40));
        work.git(&["add", "--all"]);
        work.commit("shared.txt", format!("first\nset by {name}\nlast\n"));
        open(number, &name, &base);
        base = name;
    }
    work.switch("main");
}

fn tree(work: &GitRepo, commit: &str) -> String {
    work.git(&["rev-parse", &format!("{commit}^{{tree}}")])
}

fn stack_on_gitea(repo: &GiteaRepo<'_>, work: &GitRepo, layers: u64) {
    build_stack(work, layers, |_, head, base| {
        work.push();
        repo.open_pr(head, base);
    });
}

#[test]
fn a_stack_on_gitea_lands_the_top_layers_tree() {
    let Some(gitea) = Gitea::shared() else { return };
    for (layers, flags, is_in_clone) in
        [(3, "", true), (2, "--method rebase --allow-behind", false)]
    {
        let (repo, sandbox) = (gitea.repo(), Sandbox::new());
        let work = repo.clone_in(&sandbox);
        stack_on_gitea(&repo, &work, layers);
        let top = work.git(&["rev-parse", &format!("layer{layers}")]);
        let (expected, numbers) = (tree(&work, &top), if layers == 3 { "1 2 3" } else { "1 2" });
        let line = format!(
            "pr-merge {numbers} -R {} {flags} {WATCH}",
            repo.url().trim_end_matches(".git")
        );
        let folder = if is_in_clone { work.path() } else { sandbox.path() };
        to_the_end(|| Run::of(on_gitea(&sandbox, &work, &gitea.owner, &line).current_dir(folder)))
            .success();
        work.git(&["fetch", "origin", "main", &format!("refs/pull/{layers}/head:last")]);
        assert_eq!(tree(&work, "origin/main"), expected, "{flags}");
        work.git(&["merge-base", "--is-ancestor", &top, "last"]);
    }
}

#[test]
fn a_child_that_a_person_has_retargeted_keeps_other_work_and_only_a_true_conflict_stops_it() {
    let Some(gitea) = Gitea::shared() else { return };
    for (path, code) in [("other.txt", 0), ("shared.txt", 22)] {
        let (repo, sandbox) = (gitea.repo(), Sandbox::new());
        let work = repo.clone_in(&sandbox);
        stack_on_gitea(&repo, &work, 2);
        let run =
            |line: &str| to_the_end(|| Run::of(&mut on_gitea(&sandbox, &work, &gitea.owner, line)));
        run(&format!("pr-merge 1 --keep-branch {WATCH}")).success();
        repo.call("PATCH", "/pulls/2", json!({"base": "main"}));
        repo.commit("main", path, "first\nset by somebody else\nlast\n");

        let run = run(&format!("pr-merge 2 --allow-behind {WATCH}"));
        assert_eq!(run.code, code, "{run:?}");
        work.fetch();
        let files = work.git(&["ls-tree", "--name-only", "origin/main"]);
        assert_eq!(files.contains("layer1.tmp"), code != 0, "{files}");
        assert!(files.contains(path), "{files}");
    }
}

#[test]
fn a_child_opened_after_its_parent_was_squashed_lands_its_own_tree() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, sandbox) = (gitea.repo(), Sandbox::new());
    let work = repo.clone_in(&sandbox);
    let run =
        |line: &str| to_the_end(|| Run::of(&mut on_gitea(&sandbox, &work, &gitea.owner, line)));
    work.branch("lower");
    work.commit("kept.txt", "kept");
    work.commit("scratch.txt", "scratch");
    work.push();
    repo.open_pr("lower", "main");
    work.branch("upper");
    work.git(&["rm", "--quiet", "scratch.txt"]);
    work.commit("own.txt", "own");
    work.push();
    let expected = tree(&work, "upper");
    run(&format!("pr-merge 1 {WATCH}")).success();

    repo.open_pr("upper", "main");
    run(&format!("pr-merge 2 {WATCH}")).success();
    work.fetch();
    assert_eq!(tree(&work, "origin/main"), expected);
}

#[test]
fn a_stack_on_github_lands_the_top_layers_tree_or_stops_where_it_may_not_push() {
    let (merge, drive) =
        ("pr-merge 1 2 3 --watch 3m", "pr-loop 1 2 3 --authority auto --timeout 3m");
    let cases: [(&str, Arrange, i32); 4] = [
        (merge, |_| (), 0),
        (drive, |_| (), 0),
        (merge, |it| _ = it.origin.git(&["config", "receive.hideRefs", "refs/heads"]), 24),
        (merge, |it| it.repo(|repo| repo.pr(3).fork_owner = Some("sam".into())), 24),
    ];
    for (line, arrange, code) in cases {
        let hosted = Hosted::new(&[], |pr, _| _ = pr.check("build", Success));
        build_stack(&hosted.clone, 3, |number, head, base| {
            hosted.github.edit(|world| {
                hosted.clone.push();
                let repo = world.repo(Hosted::REPO);
                repo.next_shas.push_back(hosted.clone.head());
                repo.open_pr_onto(number, head, base);
            });
        });
        let expected = tree(&hosted.clone, "layer3");
        // The forge retargets each child by itself.
        hosted.repo(|repo| (repo.delete_branch_on_merge, repo.background_delay) = (true, 0));
        arrange(&hosted);
        let mut command = drover(&hosted.sandbox, &format!("{line} --interval 10ms"));
        let run = Run::of(command.current_dir(hosted.clone.path()).envs(hosted.variables()));
        hosted.repo(|_| ());
        let landed = tree(&hosted.origin, "main");
        assert_eq!((run.code, landed == expected), (code, code == 0), "{run:?}");
    }
}

#[test]
fn a_develop_flow_makes_two_releases() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, sandbox) = (gitea.repo(), Sandbox::new());
    let work = repo.clone_in(&sandbox);
    let merge = |number: u64| {
        let line = format!("pr-merge {number} {WATCH}");
        to_the_end(|| Run::of(&mut on_gitea(&sandbox, &work, &gitea.owner, &line))).success()
    };
    let feature = |name: &str| {
        repo.branch(name, "develop");
        repo.commit(name, "version.txt", name);
        repo.open_pr(name, "develop")
    };
    repo.branch("develop", "main");
    repo.commit("develop", "version.txt", "start");

    let first = repo.open_pr("develop", "main");
    let one = feature("dev-tools");
    one.edit(json!({"body": "Why the tools are needed."}));
    assert!(merge(one.number).contains("into develop by squash; deleted the branch dev-tools"));
    let two = feature("two");
    assert!(merge(first.number).contains("into main by merge; kept the branch develop"));
    assert!(merge(two.number).contains("into develop by squash"));
    let tested = repo.tip("develop");
    assert!(merge(repo.open_pr("develop", "main").number).contains("into main by merge"));

    work.fetch();
    assert_eq!(repo.tip("develop"), tested);
    assert_eq!(tree(&work, "origin/main"), tree(&work, &tested));
    assert!(work.git(&["log", "origin/main"]).contains("Why the tools are needed."));
}
