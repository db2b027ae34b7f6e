//! States that look like trouble, are ready, and must not be held.

use drover_fake_github::Conclusion::{Cancelled, Failure, Neutral, Skipped, Success};
use drover_fake_github::{MergeState, ReviewState, StatusState, TokenKind, VIEWER};

use super::{State, add_jobs, days_ago, fine_grained, on_main, policy, without_actions};
use crate::stage::Stage;

const fn ready(name: &'static str, arrange: fn(&Stage)) -> State {
    State { name, arrange, code: "", exit: 0 }
}

#[rustfmt::skip]
pub(crate) const READY: &[State] = &[
    ready("its one check passed", |_| ()),
    ready("it has comments and resolved threads", |it| it.pr(|pr| _ = pr.typical())),
    ready("its passing checks fill two pages", |it| it.pr(|pr| add_jobs(pr, 130))),
    ready("checks were skipped or neutral", |it| it.pr(|pr| {
        pr.check("deploy", Skipped);
        pr.app("coverage").check("patch", Neutral);
    })),
    ready("a newer run replaced a failed one", |it| it.pr(|pr| {
        pr.repo().protect("main").require("build");
        pr.check("build", Failure);
        pr.new_run("CI").check("build", Success);
    })),
    ready("a newer run replaced a cancelled matrix", |it| it.pr(|pr| {
        pr.check("test (${{ matrix.os }})", Cancelled);
        pr.new_run("CI").check("test (linux)", Success);
    })),
    ready("the failed check is advisory and waived", |it| {
        policy(it, "drover: {checks: {ignore: ['flaky*']}}");
        it.pr(|pr| _ = pr.check("flaky (linux)", Failure));
    }),
    ready("an app's suite is queued for ever", |it| it.pr(|pr| _ = pr.at(days_ago(3)).app("dependabot"))),
    ready("the plan has no rules", |it| it.repo(|repo| (repo.private, repo.free_plan) = (true, true))),
    ready("the token cannot read checks and the forge says CLEAN", fine_grained),
    ready("the token is an app's", |it| {
        it.github.edit(|world| world.viewer().kind = TokenKind::Installation);
        it.repo(|repo| _ = repo.protect("main").require("build"));
    }),
    ready("the repository has no CI", |it| it.pr(|pr| pr.head_commit().suites.clear())),
    ready("the policy expects no checks", |it| {
        policy(it, "drover: {checks: {expect: never}}");
        it.pr(|pr| _ = pr.push());
    }),
    ready("it is behind a base with a merge queue", |it| it.repo(|repo| {
        repo.merge_queue("main");
        repo.commit("main");
    })),
    ready("it is behind and the policy allows that", |it| {
        it.repo(|repo| _ = repo.commit("main"));
        policy(it, "drover: {merge: {allow_behind: true}}");
    }),
    ready("the forge says HAS_HOOKS", |it| it.pr(|pr| _ = pr.merge_state([MergeState::HasHooks]))),
    ready("mergeability is unknown at first", |it| it.pr(|pr| _ = pr.computing(1))),
    ready("a change request was withdrawn", |it| it.pr(|pr| {
        pr.request_changes("alice", "No.");
        pr.approve("alice");
    })),
    ready("a change request was dismissed", |it| {
        it.pr(|pr| pr.request_changes("alice", "No.").state = ReviewState::Dismissed);
    }),
    ready("a comment follows the required approval", |it| it.pr(|pr| {
        pr.repo().protect("main").approvals(1);
        pr.approve("alice");
        pr.review("alice", ReviewState::Commented, "Nice.");
    })),
    ready("a person and a team are still requested", |it| {
        it.pr(|pr| _ = pr.request_review("carol").request_review("acme/core"));
    }),
    ready("someone else has an unsent review", |it| it.pr(|pr| {
        pr.draft_review("alice");
        pr.thread("alice", "src/lib.rs", 1, "Hmm.");
    })),
    ready("another pull request stands on it", |it| {
        it.repo(|repo| _ = repo.open_pr_onto(39, "upper", "feature"));
    }),
    ready("the default branch is another pull request's head", |it| it.repo(|repo| {
        repo.branch("release");
        repo.open_pr_onto(39, "to-release", "release").head_branch = "main".into();
    })),
    ready("a stranger says not to merge, and a label resembles a hold", |it| it.pr(|pr| {
        pr.repo().stranger("eve");
        pr.label("threshold").comment("eve", "Do not merge!");
    })),
    ready("another writer lifted a hold", |it| it.pr(|pr| {
        pr.comment("maya", "/hold");
        pr.comment(VIEWER, "/unhold");
    })),
    ready("one job ran for a change to the docs", |it| it.pr(|pr| {
        pr.push();
        pr.check("build", Skipped);
        pr.check("spelling", Success);
    })),
    ready("the only CI is an outside service", |it| {
        without_actions(it);
        it.pr(|pr| _ = pr.status("zuul/check", StatusState::Success));
    }),
    ready("there is a CLA, and no CI", |it| {
        without_actions(it);
        it.pr(|pr| _ = pr.status("license/cla", StatusState::Success));
    }),
    ready("it is green on a red base", |it| on_main(it, "build", Failure)),
];
