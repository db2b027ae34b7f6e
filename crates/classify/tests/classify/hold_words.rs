//! The words, labels and titles that hold a pull request, and those that only look as if they do.
//! The samples are model-labelled.

use drover_classify::{Code, ReadinessOptions, assess};

use crate::pull::{comment, green_but, now};

const HOLDS: &[&str] = &[
    "/hold",
    "/HOLD\r\n",
    "/lgtm\r\n/hold for the release notes",
    "Do not merge",
    "DO NOT MERGE!!!",
    "don't merge yet",
    "Don’t merge this yet, I want another look.",
    "dont merge pls",
    "Please **do not** merge this.",
    "_Do not merge_ until the migration has run.",
    "## ⛔ Do NOT merge",
    ":warning: do not merge :warning:",
    "> [!WARNING]\n> Do not merge before Tuesday.",
    "DNM",
    "do-not-merge",
    "LGTM, but don't merge before the freeze ends.",
    "Looks good but please don't merge it right now",
    "@dana please don't merge #38 yet",
    "Hi all,\r\n\r\nDo not merge this PR: it wipes the cache on every boot.\r\n",
    "Do not\u{a0}merge – the schema is wrong",
    "Nice work (don't merge yet though)",
    "Let's not merge this until QA signs off.",
    "Lets not land this today",
    "We shouldn't merge this as is.",
    "We really must not merge until the keys are rotated",
    "We can't merge this before the API is frozen.",
    "This shouldn’t be merged yet.",
    "This PR must not go in before the backport.",
    "Should not be merged until #12 is out.",
    "I'd rather we not merge this today.",
    "I would not merge this yet.",
    "I don't think we should merge this.",
    "I don't want this merged before Maya has seen it.",
    "Not ready to merge.",
    "This isn't safe to merge yet",
    "Nobody merge this please",
    "Hold off on merging, I found a race.",
    "Please hold off until the incident is over.",
    "Let's hold this for now.",
    "Hold the merge!",
    "I think we should hold off on this one.",
    "Putting this on hold.",
    "On hold until legal replies",
    "Blocking this until the audit is done.",
    "Please wait for my review before merging.",
    "Wait with merging until Monday",
    "Could you hold off on merging this?",
    "Can you please not merge this yet?",
    "Don't merge yet, ok?",
    "As I said, don't merge this.",
    "Don't merge this migration yet.",
    "Do not merge or deploy.",
    "Don't merge into main until the tag is cut",
    "- tests: fine\n- docs: fine\n- do not merge without a backup",
    "> Is it ready?\n\nNo, do not merge.",
    "```\nboom\n```\nThat's the crash. Don't merge.",
    "It's the users' data and it's live, so don't merge",
    "Hold off on merging this for one more round.",
    "Do not try to merge it yet",
    "found a leak please don't merge",
    "Fix the typo and don't merge this before I'm back.",
    "This needs to wait until the release is out.",
    "Let's wait until after the demo to merge.",
    "I'm asking you not to merge it just now.",
    "Let's wait for the 2.3 release before merging this.",
    "LGTM but please wait for @ann's review before merging",
    "Wait for @ann and @acme/security before merging",
    "Before merging, please wait for QA",
    "Please do not\r\nmerge this before Friday",
    "Do not merge in the meantime",
    "Approving, but only merge after the migration has run.",
    "This should only be merged once the client is out.",
    "Marking as do-not-merge until QA finishes",
    "Let's pause this PR until the design is settled",
    "I'm going to block this until we have tests",
    "Please leave this unmerged for now",
    "NACK, this breaks the ABI",
    "do not merge the tests are fake",
    "don't merge this lol",
    "I said do not merge!",
    "I said, don't merge",
    "Please do not merge after 5pm",
    "hold on, I want to check something before this goes in",
    "This needs sign-off from security before it can be merged",
    "Wait for CI and QA before merging",
    "Don't merge until CI passes, and Ann has seen it",
    "Don't merge, CI is red",
    "I already told you not to merge this",
    "We agreed not to merge this until the RFC is accepted",
    "Let me run it on staging before you merge",
    "This can't ship with the debug flag on",
    "Don't merge this with the failing tests",
    "Don't merge, rebase first",
    "/unhold\nActually, no: do not merge yet.",
];

const LOOK_ALIKES: &[&str] = &[
    "I don't think we need to hold this.",
    "No need to hold off on merging.",
    "There's no reason not to merge this.",
    "Don't hold this for me.",
    "Do not wait for me before merging.",
    "Don't block the merge on my nits.",
    "Not blocking this.",
    "Non-blocking: rename it later.",
    "I'm not saying don't merge.",
    "This is no longer on hold.",
    "Don't forget to merge this!",
    "Don't hesitate to merge.",
    "Can't wait to merge this",
    "Why not merge this now?",
    "Should we hold this?",
    "Should we not merge this yet?",
    "Is this on hold?",
    "Do not merge? Who said that?",
    "Why don't we merge it today?",
    "Could you merge this?",
    "If we don't merge today, the release slips.",
    "If the tests had failed I would have said don't merge.",
    "If it had been Friday, don't merge would have been my answer.",
    "I said don't merge earlier, but it's fine now.",
    "We didn't merge it last week because of the freeze.",
    "It was on hold until the audit finished.",
    "Next time, don't merge without a changelog.",
    "The banner reads: do not merge",
    "> Do not merge yet\n\nThat's sorted now.",
    "> /hold\r\n\r\nWhy?",
    "She wrote \"do not merge\" on the other one.",
    "“Don’t merge yet” was about the old approach.",
    "'Do not merge' is gone from the title.",
    "```\n/hold\ndo not merge\n```",
    "Output:\n\n    DO NOT MERGE\n",
    "Type `/hold` if you disagree.",
    "You can use /hold to stop it.",
    "~~Do not merge yet~~ good to go",
    "<!-- do not merge -->\nThanks!",
    "Removed the do-not-merge label.",
    "DNM label removed",
    "/holdings is the new route",
    "/hold cancel",
    "Don't merge yet.\n\n/unhold",
    "Don't merge these two functions.",
    "Do not merge main into this branch, rebase instead.",
    "Don't merge this helper with the parser.",
    "Don't merge #12 yet, this one goes first.",
    "The two maps don't merge cleanly.",
    "We should not merge adjacent cells here.",
    "I can't merge this, I have no rights.",
    "Hold on, let me check the logs.",
    "Hold the lock while flushing.",
    "Hold this reference for the whole call.",
    "Does the invariant still hold",
    "No merge conflicts.",
    "Ready to merge.",
    "Ship it",
    "The rename can wait until later.",
    "No need to wait for @ann before merging.",
    "Don't wait for 2.3 before merging.",
    "Before merging, the worker has to wait for both halves.",
    "We only merge after sorting, so the order is stable.",
    "Only merge ranges that touch.",
    "I won't block this PR.",
    "Pause this timer until the tab is visible.",
    "Nack the message if parsing fails.",
    "LGTM, wait for CI to pass before merging",
    "only merge once CI passes",
    "Don't merge until the checks are green",
    "No merge, just rebase",
    "We agreed not to merge the two configs.",
    "Do not merge as a squash",
    "Don't merge the rows that are empty.",
    "Don't merge this with the parser.",
    "I said don't merge, but it's fine now.",
    "I want to thank you before this goes in.",
    "Sam wrote please don't merge on the old one.",
    "See https://example.com/do-not-merge for the rules.",
];

fn is_held(change: impl FnOnce(&mut drover_classify::facts::PrFacts)) -> bool {
    assess(&green_but(change), &ReadinessOptions::default(), now()).has(Code::Held)
}

#[track_caller]
fn sorts(holds: &[&str], look_alikes: &[&str], is_held: impl Fn(&str) -> bool) {
    let missed: Vec<_> = holds.iter().filter(|it| !is_held(it)).collect();
    let mistaken: Vec<_> = look_alikes.iter().filter(|it| is_held(it)).collect();
    assert!(missed.is_empty() && mistaken.is_empty(), "missed {missed:#?}, mistook {mistaken:#?}");
}

#[test]
fn a_comment_holds_when_it_plainly_says_not_to_merge() {
    sorts(HOLDS, LOOK_ALIKES, |body| is_held(|it| comment(it, "maya").body = body.into()));
}

#[test]
fn a_label_holds_in_any_case_spacing_or_prefix_form() {
    #[rustfmt::skip]
    let holds = [
        "do-not-merge", "DO NOT MERGE", "DoNotMerge", "do_not_merge", "don’t merge", "do not merge yet", "DNM",
        "do-not-merge/release-note", "status: blocked", "Status/On Hold", "S-blocked", "state::wip", "🚧 WIP",
        ":no_entry: hold", "Work in Progress", "blocked by upstream", "blocked: design", "[hold]",
    ];
    #[rustfmt::skip]
    let look_alikes = [
        "threshold", "unblocked", "not blocked", "stakeholder", "blocker", "swipe", "wip-limits", "automerge",
        "ready to merge", "in progress", "hold-to-talk", "blocked users", "area/hold", "🚧", "",
    ];
    sorts(&holds, &look_alikes, |label| is_held(|it| it.labels = vec![label.to_owned()].into()));
}

#[test]
fn a_title_holds_when_such_a_mark_opens_or_closes_it() {
    #[rustfmt::skip]
    let holds = [
        "[DO NOT MERGE] Try the new runner", "WIP: cache the index", "wip cache the index", "(wip) cache", "WIP",
        "DNM - testing CI", "🚧 WIP 🚧 New parser", "[API-12][Hold] Drop v1", "feat(api): [WIP] paging", "wip(api): paging",
        "Don't merge: an experiment", "DO NOT MERGE testing hooks", "Do not merge until Friday", "Blocked: bump tokio",
        "**WIP** paging", "Don't merge this one", "Work in progress - paging", "HOLD bump the pool size",
        "Try the new runner [DO NOT MERGE]", "Paging (WIP)", "Bump tokio (don't merge yet) ", "Test CI [dnm]",
    ];
    #[rustfmt::skip]
    let look_alikes = [
        "Fix wip counter", "Wipe the cache on logout", "Hold the lock while flushing", "Hold-to-talk button",
        "Blocked users cannot log in", "Do not merge adjacent cells", "Work in progress indicator", "WIP limits for boards",
        "On-hold orders are hidden", "fix: hold the lock", "Strip the [WIP] prefix", "[threshold] Raise it",
        "`hold`: rename the field", "Revert \"WIP: paging\"", "HOLD THE LOCK LONGER", "[", "",
        "Skip titles that end in [WIP]", "Show the order's state (blocked)", "Rename count(wip)", "Join cells (merge)",
        "Keep two rows (do not merge cells)", "Paging (#12)",
    ];
    sorts(&holds, &look_alikes, |title| is_held(|it| it.title = title.into()));
}
