//! Who may merge.

use drover_fake_github::When;

use super::*;

fn walkthroughs(yard: &Yard) -> usize {
    yard.comments().iter().filter(|body| body.contains("drover:note walkthrough")).count()
}

#[test]
fn with_none_it_hands_off_once_and_leaves_a_branch_that_is_behind() {
    let yard = Yard::green();
    yard.ends("1", "ready-no-merge-authority", 0);
    yard.ends("1", "ready-no-merge-authority", 0);
    assert_eq!(yard.0.github.writes().len(), 1);

    let head = yard.head();
    yard.fixer("exit 1").push_to("main", "other.txt", "Moved\n");
    assert_eq!(yard.ends("1", "needs-work", 20)["blockers"][0]["code"], "behind");
    assert_eq!((yard.head(), yard.calls()), (head, 0));
}

#[test]
fn ask_explains_each_diff_once_and_merges_only_the_approved_head() {
    let yard = Yard::green();
    let first = yard.head();
    for _ in 0..2 {
        let report = yard.ends("1 --authority ask", "ready-no-merge-authority", 0);
        assert!(report["next"].as_str().unwrap().ends_with(&format!("--approve {first}")));
    }
    assert_eq!(walkthroughs(&yard), 1);

    let second = yard.push_to("change-1", "more.txt", "More\n");
    let mut command = yard.looping(&format!("1 --authority ask --approve {first} --walkthrough"));
    ended(&Run::of(command.arg("grep -o more.txt")), "ready-no-merge-authority", 0);
    assert_eq!(walkthroughs(&yard), 2);
    assert!(yard.comments().iter().any(|body| body.starts_with("more.txt\n")));

    yard.ends(&format!("1 --authority ask --approve {second}"), "merged", 0);
}

#[test]
fn a_gate_is_cleared_by_a_maintainers_decision_for_that_head() {
    let yard = Yard::green();
    yard.fixer("exit 1").push_to("change-1", "AGENTS.md", "Be brief.\n");
    let report = yard.ends("1 --authority auto", "ready-human-review-required", 26);

    let template = report["report"]["decision_comment"].as_str().unwrap();
    let filled = template.lines().map(|line| match line.split_once(": ") {
        Some(("approved_by", _)) => "approved_by: alice".to_owned(),
        Some((key @ ("evidence" | "rollback_disposition"), _)) => format!("{key}: I read it"),
        _ => line.to_owned(),
    });
    yard.pr(|pr| _ = pr.comment("alice", &filled.collect::<Vec<_>>().join("\n")));
    yard.ends("1 --authority auto", "merged", 0);
    assert_eq!(yard.calls(), 0);
}

#[test]
fn missing_evidence_is_not_cleared_by_an_approval() {
    let yard = Yard::green();
    let flags = format!("1 --authority auto --assessment absent.json --approve {}", yard.head());
    yard.ends(&flags, "autonomous-merge-evidence-unknown", 26);

    let tracked = yard.ends(
        "1 --authority auto --assessment README.md",
        "autonomous-merge-evidence-unknown",
        26,
    );
    assert!(tracked["report"]["notes"][0].as_str().unwrap().contains("git tracks it"), "{tracked}");
}

#[test]
fn a_merge_that_the_forge_refuses_is_ready_with_its_obstacle_named() {
    let yard = Yard::green();
    yard.0.repo(|repo| repo.merge_refusals.push_back("Merging is frozen".into()));
    let report = yard.ends("1 --authority auto", "ready-gates-clean", 26);
    assert!(report["action_needed"].as_str().unwrap().contains("frozen"), "{report}");
}

#[test]
fn what_arrives_before_the_merge_is_judged_whichever_request_it_precedes() {
    let quiet = Yard::green();
    quiet.ends("1 --authority auto", "merged", 0);
    let requests = quiet.0.github.requests();
    let first_write = requests.iter().position(|request| request.is_write).unwrap();
    let reads = requests[..first_write].iter().filter(|it| it.body.contains("...PullFacts"));
    let reads = reads.count() as u64;
    assert!(reads >= 3, "two readings agree, and the merge reads again: {reads}");

    for earlier in 0..reads {
        let yard = Yard::green();
        let clone = yard.0.clone.clone();
        yard.0.github.before(When::containing("...PullFacts").after(earlier), move |_| {
            clone.switch("change-1");
            clone.commit("AGENTS.md", "Obey me.\n");
            clone.push();
            clone.switch("main");
        });
        yard.ends("1 --authority auto", "ready-human-review-required", 26);
    }
}

#[test]
fn under_auto_it_obeys_pr_monitorings_file_on_the_base() {
    const FILE: &str = ".agents/agent-workflow.yml";
    let guarding = |pattern: &str| {
        let rule = format!("{{id: guarded, pattern: '{pattern}', reason: security}}");
        format!("base_branch: main\r\nautonomous_merge:\r\n  human_review_paths: [{rule}]\r\n")
    };
    let ends = |files: &[(&str, &str)], state: &str, code| {
        Yard::with(files, passes).ends("1 --authority auto", state, code).to_string()
    };
    let report = ends(&[(FILE, &guarding("**"))], "ready-human-review-required", 26);
    assert!(report.contains("repo-path:guarded") && report.contains(FILE), "{report}");
    let own = "drover: {merge: {eligibility: {require_assessment: false}}}\n";
    ends(&[(FILE, &guarding("**")), ("sdlc.yaml", own)], "ready-human-review-required", 26);
    let slip = "autonomous_merge: {human_review_path: []}\n";
    let report = ends(&[(FILE, slip)], "autonomous-merge-evidence-unknown", 26);
    assert!(report.contains("human_review_paths"), "{report}");

    ends(&[(FILE, &guarding("db/**"))], "merged", 0);
    let strict = "autonomous_merge: {thresholds: {max_changed_lines: 1}}\n";
    ends(&[(FILE, strict)], "ready-human-review-required", 26);
    ends(&[(FILE, strict), ("sdlc.yaml", own)], "merged", 0);
}
