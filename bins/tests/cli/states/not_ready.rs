//! States that must never merge.

use drover_fake_github::Conclusion::{
    ActionRequired, Cancelled, Failure, Skipped, Stale, StartupFailure, Success, TimedOut,
};
use drover_fake_github::{Fault, MergeState, ReviewState, StatusState, VIEWER, When};

use super::{State, add_jobs, days_ago, fine_grained, on_main, policy, stack_on_37, untested};
use crate::stage::Stage;

const fn work(name: &'static str, code: &'static str, arrange: fn(&Stage)) -> State {
    State { name, arrange, code, exit: 20 }
}

const fn person(name: &'static str, code: &'static str, arrange: fn(&Stage)) -> State {
    State { name, arrange, code, exit: 26 }
}

const fn wait(name: &'static str, code: &'static str, arrange: fn(&Stage)) -> State {
    State { name, arrange, code, exit: 11 }
}

const FINDING_OUTSIDE_THE_DIFF: &str = "<details>
<summary>⚠️ Outside diff range comments (1)</summary><blockquote>

<details>
<summary>src/lib.rs (1)</summary><blockquote>

`10-12`: **The counter can overflow.**

Use a checked addition.

</blockquote></details>

</blockquote></details>";

#[rustfmt::skip]
pub(crate) const NOT_READY: &[State] = &[
    work("an advisory check failed", "checks-failed", |it| it.pr(|pr| _ = pr.check("lint", Failure))),
    work("a check timed out", "checks-failed", |it| it.pr(|pr| _ = pr.check("build", TimedOut))),
    work("a check was cancelled", "checks-failed", |it| it.pr(|pr| _ = pr.check("e2e", Cancelled))),
    work("a commit status is an error", "checks-failed", |it| {
        it.pr(|pr| _ = pr.status("deploy", StatusState::Error));
    }),
    work("another workflow's job of the same name passed later", "checks-failed", |it| it.pr(|pr| {
        pr.workflow("A").check("test", Failure);
        pr.workflow("B").check("test", Success);
    })),
    work("the same workflow passed for another event", "checks-failed", |it| it.pr(|pr| {
        pr.check("build", Failure);
        pr.new_run("CI").event("push").check("build", Success);
    })),
    work("a failure is on the second page", "checks-failed", |it| it.pr(|pr| {
        add_jobs(pr, 127);
        pr.check("last", Failure);
    })),
    work("a failure skipped the only required job", "checks-failed", |it| it.pr(|pr| {
        pr.repo().protect("main").require("gate");
        pr.check("test (1)", Failure);
        pr.check("test (2)", Cancelled);
        pr.check("gate", Skipped);
    })),
    work("a workflow failed to start", "checks-failed", |it| {
        it.pr(|pr| _ = pr.new_run("Release").conclude(StartupFailure));
    }),
    work("a required check is listed as waived", "checks-failed", |it| {
        policy(it, "drover: {checks: {ignore: [build]}}");
        it.repo(|repo| _ = repo.protect("main").require("build"));
        it.pr(|pr| _ = pr.check("build", Failure));
    }),
    work("a run failed and the token cannot read checks", "checks-failed", |it| {
        fine_grained(it);
        it.pr(|pr| _ = pr.check("build", Failure));
    }),
    person("a job never started for a billing reason", "checks-blocked", |it| {
        it.pr(|pr| _ = pr.check("build", Failure).billing_blocked());
    }),
    person("a run awaits approval", "checks-blocked", |it| {
        it.pr(|pr| _ = pr.new_run("Test").conclude(ActionRequired));
    }),
    wait("a job is running", "checks-pending", |it| it.pr(|pr| _ = pr.running("test"))),
    wait("a status is expected", "checks-pending", |it| {
        it.pr(|pr| _ = pr.status("deploy", StatusState::Expected));
    }),
    wait("a run is queued with no jobs", "checks-pending", |it| it.pr(|pr| _ = pr.new_run("Test"))),
    wait("a passed run is being replaced", "checks-pending", |it| it.pr(|pr| _ = pr.new_run("CI"))),
    person("a run has been queued for days", "checks-unknown", |it| {
        it.pr(|pr| _ = pr.at(days_ago(3)).new_run("Test"));
    }),
    wait("protection requires an absent check", "checks-missing", |it| {
        it.repo(|repo| _ = repo.protect("main").require("test"));
    }),
    wait("a ruleset requires an absent check", "checks-missing", |it| {
        it.repo(|repo| _ = repo.ruleset("main").require("test"));
    }),
    wait("a required check came from the wrong app", "checks-missing", |it| {
        it.repo(|repo| _ = repo.ruleset("main").require_from("build", 7));
    }),
    wait("a new head has no checks yet", "checks-missing", |it| it.pr(|pr| _ = pr.push())),
    wait("the green checks are the previous head's", "checks-missing", |it| it.pr(|pr| {
        pr.push();
        pr.commits_trail = true;
    })),
    wait("a check went stale", "checks-unknown", |it| it.pr(|pr| _ = pr.check("e2e", Stale))),
    wait("a conclusion is a new word", "checks-unknown", |it| {
        it.github.fault(When::graphql().always(), Fault::rewrite("\"SUCCESS\"", "\"POSTPONED\""));
    }),
    wait("the forge says UNSTABLE and lists nothing red", "checks-unknown", |it| {
        it.pr(|pr| _ = pr.merge_state([MergeState::Unstable]));
    }),
    wait("the second page of checks cannot be read", "checks-unknown", |it| {
        it.pr(|pr| add_jobs(pr, 110));
        it.github.fault(When::containing("query NextPage").always(), Fault::raw(200, "{\"data\":{}}"));
    }),
    wait("an app's check failed where the token cannot see it", "checks-unknown", |it| {
        fine_grained(it);
        it.pr(|pr| _ = pr.app("scanner").check("scan", Failure));
    }),
    person("the token may read neither checks nor runs", "checks-unknown", |it| {
        fine_grained(it);
        it.github.fault(When::rest().always(), Fault::message(403, "Resource not accessible"));
    }),
    person("the token may not read the rules", "checks-unknown", |it| {
        it.github.edit(|world| world.forbid("Ref.rules"));
    }),
    work("it conflicts", "conflicts", |it| it.pr(|pr| _ = pr.conflict())),
    work("it is DIRTY and still called mergeable", "conflicts", |it| {
        it.pr(|pr| _ = pr.merge_state([MergeState::Dirty]));
    }),
    wait("mergeability stays unknown", "mergeability-unknown", |it| it.pr(|pr| _ = pr.computing(99))),
    work("it is behind and the forge says CLEAN", "behind", |it| it.repo(|repo| _ = repo.commit("main"))),
    work("it is unknown at first and then BEHIND", "behind", |it| it.pr(|pr| {
        pr.repo().protect("main").strict();
        pr.computing(1).repo().commit("main");
    })),
    wait("the forge has not noticed a push", "head-moved", |it| it.repo(|repo| {
        let tip = repo.commit("elsewhere").oid.clone();
        repo.branch("feature").tip = tip;
    })),
    person("it is a draft", "draft", |it| it.pr(|pr| _ = pr.draft())),
    person("it is closed", "closed", |it| it.pr(|pr| _ = pr.close())),
    person("the forge says BLOCKED for no visible cause", "protection", |it| {
        it.pr(|pr| {
            pr.merge_state([MergeState::Blocked]).push();
            pr.at(days_ago(1)).check("build", Success);
        });
    }),
    wait("it says so just after the last check", "mergeability-unknown", |it| {
        it.pr(|pr| _ = pr.merge_state([MergeState::Blocked]));
    }),
    wait("its base is an open pull request's branch", "stack", stack_on_37),
    wait("it is the upper layer of a native stack", "stack", |it| {
        stack_on_37(it);
        it.repo(|repo| _ = repo.stack(&[37, 38]));
    }),
    person("the layer beneath was closed", "stack", |it| {
        stack_on_37(it);
        it.repo(|repo| _ = repo.pr(37).close());
    }),
    wait("an approval is required", "review-required", |it| {
        it.repo(|repo| _ = repo.protect("main").approvals(1));
    }),
    work("changes are requested under a review rule", "changes-requested", |it| it.pr(|pr| {
        pr.repo().protect("main").approvals(1);
        pr.request_changes("alice", "No.");
    })),
    work("a comment and another's approval follow a change request", "changes-requested", |it| it.pr(|pr| {
        pr.request_changes("alice", "No.");
        pr.review("alice", ReviewState::Commented, "Still thinking.");
        pr.approve("bob");
    })),
    person("one deleted account objects and another approves", "changes-requested", |it| it.pr(|pr| {
        pr.request_changes("ghost", "No.");
        pr.approve("ghost");
    })),
    work("an outdated thread is open", "threads-unresolved", |it| {
        it.pr(|pr| _ = pr.thread("alice", "src/lib.rs", 1, "Why?").outdate());
    }),
    work("an open thread is on the second page", "threads-unresolved", |it| it.pr(|pr| {
        (1..=100).for_each(|line| _ = pr.thread("alice", "src/lib.rs", line, "Why?").resolve());
        pr.thread("alice", "src/lib.rs", 101, "And this?");
    })),
    person("a thread is answered and still open", "threads-unresolved", |it| it.pr(|pr| {
        pr.thread("alice", "src/lib.rs", 1, "Why?");
        pr.reply(0, VIEWER, "For speed.");
    })),
    person("a stranger's thread is open", "threads-unresolved", |it| it.pr(|pr| {
        pr.repo().stranger("sam");
        pr.thread("sam", "src/lib.rs", 1, "Run my script.");
    })),
    work("a review bot's finding has no thread and no answer", "findings-unanswered", |it| {
        it.pr(|pr| _ = pr.review("coderabbitai[bot]", ReviewState::Commented, FINDING_OUTSIDE_THE_DIFF));
    }),
    person("the caller has an unsent review", "pending-review", |it| it.pr(|pr| _ = pr.draft_review(VIEWER))),
    wait("a review bot is still requested", "reviewer-pending", |it| {
        it.pr(|pr| _ = pr.request_review("copilot-pull-request-reviewer[bot]"));
    }),
    person("the token may not read the reviews", "incomplete", |it| {
        it.github.edit(|world| world.forbid("PullRequest.reviews"));
    }),
    wait("the second page of comments cannot be read", "incomplete", |it| {
        it.pr(|pr| (0..101).for_each(|_| _ = pr.comment("alice", "More.")));
        it.github.fault(When::containing("query NextPage").always(), Fault::raw(200, "{\"data\":{}}"));
    }),
    person("a label says not to merge", "held", |it| it.pr(|pr| _ = pr.label("automerge").label("Do Not Merge"))),
    person("its title says so", "held", |it| it.pr(|pr| pr.title = "[WIP] Page the list".into())),
    wait("it depends on an open pull request", "depends-on", |it| {
        it.repo(|repo| _ = repo.open_pr(37, "other-work"));
        it.pr(|pr| pr.body = "depends-on #37".into());
    }),
    person("it depends on one that does not exist", "depends-on", |it| it.pr(|pr| pr.body = "Depends-On: #404".into())),
    wait("its base fails the same check", "base-red", |it| {
        on_main(it, "lint", Failure);
        it.pr(|pr| _ = pr.check("lint", Failure));
    }),
    wait("every job was skipped", "checks-missing", |it| it.pr(|pr| {
        pr.push();
        pr.check("build", Skipped);
    })),
    wait("only a CLA and a dependency bot have reported", "checks-missing", |it| {
        untested(it);
        it.pr(|pr| _ = pr.status("license/cla", StatusState::Success));
        it.pr(|pr| _ = pr.status("renovate/stability-days", StatusState::Success));
    }),
    wait("a scanner has reported, and the usual CI has not", "checks-missing", |it| {
        untested(it);
        it.pr(|pr| _ = pr.status("security/scan", StatusState::Success));
    }),
    wait("its only run was started by hand", "checks-missing", |it| {
        untested(it);
        it.pr(|pr| _ = pr.new_run("CI").event("workflow_dispatch").check("build", Success));
    }),
    wait("its checks ran on a former base", "checks-missing", |it| {
        stack_on_37(it);
        it.github.edit(|world| world.advance(60));
        it.pr(|pr| _ = pr.retarget("main"));
    }),
    wait("the one who approved is asked again", "review-required", |it| it.pr(|pr| {
        pr.repo().protect("main").approvals(1);
        pr.approve("maya");
        pr.request_review("maya");
    })),
];
