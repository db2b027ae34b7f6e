//! Notices and findings in prose. The texts imitate each bot, and are model-written and model-labelled.

use drover_review::blocking_findings;
use serde_json::json;

use crate::pull::{ACTIONS, CLAUDE, CODEX, COPILOT, GEMINI, GREPTILE, Pull, RABBIT};

const BUGBOT: &str = "cursor[bot]";
const MACROSCOPE: &str = "macroscopeapp[bot]";
const BOTS: [&str; 8] = [RABBIT, GREPTILE, MACROSCOPE, CODEX, CLAUDE, COPILOT, BUGBOT, GEMINI];

/// A line for each text, with `¶` for a line break. Any bot may write these.
const FINDINGS: &str = "\
Nice cleanup! The old code lowercased the address and the new code doesn't, so existing users with capitals can no longer log in.
This change renames the JSON field to `userId`, while the mobile client still reads `user_id`.
Summary: adds a size limit to uploads. The limit is checked after the whole body has been read, which defeats its purpose.
All previous comments have been addressed, but the retry now loops forever on a 404.
The retry loop never ends.
`load` reads the tenant from the query string, so one customer can open another's invoices.
Looks good overall, but the lock is not released when `save` fails.
LGTM apart from one problem: amounts are rounded twice.
The tests look good. The migration will fail on tables that already hold rows.
No security issues found. However, `page_size` of zero makes the loop spin, and should be rejected.
This PR adds a cache. The key omits the locale.
## Summary¶¶This PR fixes the timeout. I noticed a regression in how retries are counted.
Preview is ready: https://pr-4.example.com¶¶The login form is broken on small screens.
The coverage script drops the last file of each package.
The preview handler crashes on an empty title.
Thanks for the update! The race is still not fixed.
Found 2 issues:¶¶1. The offset is applied twice.¶2. The cursor is shared.
Nice work. There's a subtle bug in `merge`: ties go to the older row.
### 🐛 Bug: totals wrap at 65,535¶¶Otherwise this looks fine.
Please add a test for the empty case.
Looks good, though the timeout is in seconds here and in milliseconds in the caller.
Looks good overall.¶¶`remove` lets the last owner leave, and then nobody can manage the team.
Thanks! Every request now opens its own connection.
The approach is sound. Two requests can both pass the balance check.
When there are no issues in the list, `first()` panics.
It prints \"no errors\" even when the upload failed.
If the user is approved twice, the bonus is paid twice.
The preview link is built from unescaped input.
## Summary¶¶Adds exports.¶¶## Issues¶¶1. Dates use the server's zone, not the user's.
### 🔴 Critical Issues¶¶#### 1. Tenant filter¶The query selects all rows.¶¶### Security¶No concerns.
### Bugs¶- `total` sums gross prices¶¶### Performance¶No issues found.
No bugs found in the parser, but the CLI still passes the old flag.
The previous issues have been addressed. A new one: `limit` is compared as a string.
This PR adds retries. The delay is multiplied by zero, so all retries fire at once.
Tests pass. The discount is applied after tax, so customers are overcharged.
Tests pass. The discount is applied after tax, contrary to the spec.
LGTM. One note: the flag defaults to true, which turns this on for every customer.
No issues found. The expiry is compared with itself, so the token never expires.
All checks passed. The limit is in KB and the input in bytes, so large uploads get through.
Der Zähler wird nie zurückgesetzt.
No issues with the API. The worker doesn't close its socket.
I can't approve this: the token goes into the log.
This doesn't look right to me; both branches return the same value.";

const NOTICES: &str = "\
You have reached your usage limit. Reviews will resume tomorrow.
The diff is too large to review automatically.
All previous comments have been addressed.
Re-reviewed after the rebase. Nothing new.
Thanks for clarifying, you're right. I withdraw my earlier comment.
This is a straightforward dependency bump with no breaking changes.
The refactor preserves behaviour; I traced each call site and they all still pass the same arguments.
This PR adds a session check, so expired users can no longer read reports.
No issues found.
Good change. It removes the race condition between flush and close.
This is a safe, mechanical rename. Behaviour is unchanged.
LGTM. If the file is missing, the default is used, as before.
I don't see any problems, but a human should look, since it touches billing.
Looks good overall. The tests cover both paths, and the naming is clear.
I reviewed the changes and didn't find any problems. Nice and tidy!
LGTM — checked the error paths, locking and the migration.
I looked for races, leaks and off-by-one errors and found none.
Nothing to flag here. The guard prevents a crash when the list is empty.
This PR fixes a bug where the worker leaks sockets. The fix is correct, and the tests cover it.
Looks good. Previously the handler would panic on empty input; it now returns an error.
The change is sound: the lock is released on every path, so it can't deadlock.
## Code review¶¶**Critical issues:** none¶**Bugs:** none found¶¶Ready to merge.
No bugs, security issues, or regressions. It doesn't break the public API.
All three issues from my last review have been addressed.
### Potential bugs¶None.¶¶### Security concerns¶N/A¶¶### Issues¶No obvious ones.¶¶LGTM
### Issues addressed¶- The socket is closed¶¶LGTM
I looked for injection, races and leaks and didn't find any.
Docs-only change. The wording is clear and the links resolve.
Straightforward version bump; the lockfile matches.
This PR adds retries. The delay doubles each time, so the server is not flooded.
LGTM. The key is sent with each attempt, so nobody pays twice.
Simple dependency bump. No behaviour changes.
All checks passed.
I have no concerns, but I did not run the tests.
Preview: https://pr-4.example.com
🚀 Your deploy preview is ready at https://pr-4.example.com
Coverage is 91.2% (+0.3%). 2 lines are missing coverage.
## Summary¶¶- Adds a retry to the uploader¶- Renames `cfg` to `config`
This pull request moves parsing into its own module.
I'll take a look and get back to you.
Done. I pushed the rename in 1a2b3c4.
Your trial has ended. Upgrade to keep getting reviews.
> Does this leak?¶¶No problems there.
<details><summary>🤖 Prompt for AI agents</summary>¶¶Fix every bug that is listed above.¶</details>";

/// Each bot's own forms: whether it blocks, and the text.
const OWN: [(&str, bool, &str); 28] = [
    (
        RABBIT,
        false,
        "<!-- This is an auto-generated comment: summarize by coderabbit.ai -->¶## Walkthrough¶The parser crashes less.",
    ),
    (
        RABBIT,
        false,
        "<!-- This is an auto-generated reply by CodeRabbit -->¶<details><summary>✅ Actions performed</summary>¶¶Comments resolved.¶</details>",
    ),
    (
        RABBIT,
        false,
        "**Actionable comments posted: 0**¶<details><summary>📒 Files selected (2)</summary>¶¶* `a.rs`¶</details>",
    ),
    (
        RABBIT,
        true,
        "<!-- This is an auto-generated reply by CodeRabbit -->¶`@me` I checked again, and the second caller still swallows the error.",
    ),
    (
        GREPTILE,
        false,
        "<h3>Greptile Summary</h3>¶¶The worker leaks sockets; this closes them.¶¶<h3>Confidence Score: 5/5</h3>",
    ),
    (
        GREPTILE,
        false,
        "<h3>Confidence Score: 4/5</h3>¶¶- Safe to merge with little risk¶- No files need special attention",
    ),
    (GREPTILE, true, "<h3>Confidence Score: 1/5</h3>¶¶The export has every tenant's rows."),
    (GREPTILE, false, "<sub>3 files reviewed, no comments</sub>"),
    (
        GREPTILE,
        true,
        "<h3>Greptile Summary</h3>¶¶Adds exports.¶¶<h3>Confidence Score: 2/5</h3>¶¶Not safe to merge: any user gets every row.",
    ),
    (
        MACROSCOPE,
        false,
        "#### Approvability¶¶**Verdict:** Approved¶¶A small fix for a leak, with tests.",
    ),
    (MACROSCOPE, true, "#### Approvability¶¶**Verdict:** Needs human review¶¶It changes billing."),
    (CODEX, false, "Codex Review: Didn't find any major issues. Breezy!"),
    (CODEX, false, "### Summary¶* Moved the check into `open`.¶¶**Testing**¶* ✅ `cargo test`"),
    (CODEX, true, "### 💡 Codex Review¶¶Rolling back leaves the new column in place."),
    (
        CLAUDE,
        false,
        "**Claude finished @me's task in 40s** —— [View job](https://h/1)¶¶---¶### Review¶- [x] Look for bugs¶¶No blocking issues.",
    ),
    (CLAUDE, false, "## Claude Code Review¶¶Claude Code Review is paused for this repository."),
    (
        CLAUDE,
        true,
        "**Claude finished @me's task in 40s** —— [View job](https://h/1)¶¶---¶- [x] Read the diff¶¶Refunds use today's rate, not the order's.",
    ),
    (
        COPILOT,
        false,
        "## Pull request overview¶¶This PR fixes a crash in the importer. The importer panics on blank rows, which loses the batch.¶¶- Skip blank rows¶¶Copilot reviewed 2 out of 2 changed files and generated no comments.¶¶| File | Description |¶|--|--|¶| a.rs | Test that it fails on bad input |",
    ),
    (COPILOT, false, "### 🟢 Approval recommended¶¶The rename is mechanical."),
    (COPILOT, true, "### 🟡 Changes recommended¶¶The flag is read before it is parsed."),
    (
        BUGBOT,
        false,
        "<!-- BUGBOT_REVIEW -->¶✅ Bugbot reviewed your changes and found no new issues!",
    ),
    (BUGBOT, false, "Bugbot is not enabled for this team."),
    (BUGBOT, true, "<!-- BUGBOT_REVIEW -->¶### Bug: Stale total after refund¶¶The sum is cached."),
    (
        GEMINI,
        false,
        "## Summary of Changes¶¶Hello! Here is what changed: the queue no longer overflows.",
    ),
    (
        GEMINI,
        false,
        "## Code Review¶¶This pull request tightens validation. The approach matches the rest of the module.",
    ),
    (
        GEMINI,
        true,
        "## Code Review¶¶This pull request tightens validation. However, it introduces a regression for empty names.",
    ),
    (ACTIONS, false, "CI completed successfully. Reviewed 4 files."),
    (ACTIONS, true, "Reviewed 4 files. The new index is missing from the rollback."),
];

#[test]
fn a_finding_in_prose_blocks_and_a_notice_is_not_even_listed() {
    let of_any = |texts: &'static str, blocks| {
        texts.lines().flat_map(move |text| BOTS.map(|bot| (bot, blocks, text)))
    };
    let mut wrong = Vec::new();
    for (bot, blocks, text) in of_any(FINDINGS, true).chain(of_any(NOTICES, false)).chain(OWN) {
        for is_review in [true, bot == ACTIONS] {
            let (mut pull, body) = (Pull::new(), text.replace('¶', "\n"));
            _ = if is_review {
                pull.review(bot, "commented", &body)
            } else {
                pull.comment(bot, &body)
            };
            let blocking = blocking_findings(&pull.facts, &pull.policy);
            if (blocking.is_empty(), pull.open().is_empty()) == (blocks, blocks)
                || blocking.is_empty() != pull.open().is_empty()
            {
                wrong.push(text);
            }
        }
    }
    wrong.dedup();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn it_blocks_across_a_push_and_a_clean_review_until_it_is_answered() {
    let mut pull = Pull::new();
    pull.comment(CLAUDE, "The retry loop never ends.");
    pull.push();
    pull.comment(CLAUDE, "No issues found.");
    let key = "claude:retry-loop-never-ends";
    assert_eq!(blocking_findings(&pull.facts, &pull.policy)[0].dedup_key, key);
    pull.carry_out(&pull.plan(&json!([{"key": key, "verdict": "fixed", "sha": pull.head()}])));
    assert_eq!(pull.open(), []);
}

#[test]
fn words_that_only_introduce_its_threads_add_no_finding() {
    for (bot, body, blocks) in [
        (GEMINI, "## Code Review\nI found a critical issue: the pool leaks.", false),
        (CLAUDE, "I found one bug; see the inline comment.", false),
        (
            BUGBOT,
            "<!-- BUGBOT_REVIEW -->\nCursor Bugbot has reviewed it and found 1 potential issue.",
            false,
        ),
        (GEMINI, "## Code Review\nOutside the diff, `close` leaks too.", true),
        (CLAUDE, "See the inline comment.\n\nThe cache also leaks.", true),
    ] {
        let mut pull = Pull::new();
        pull.thread(bot, 1, "Leak.");
        pull.review(bot, "commented", body);
        assert_eq!(
            blocking_findings(&pull.facts, &pull.policy).len(),
            usize::from(blocks),
            "{body}"
        );
    }
}

#[test]
fn other_services_reports_are_not_listed() {
    for (bot, body) in [
        ("vercel[bot]", "[vc]: #abc\nThe latest updates on your projects.\n\n| web | Failed |"),
        ("netlify[bot]", "### ✅ Deploy Preview for *docs* ready!"),
        (
            "codecov[bot]",
            "## Codecov Report\nPatch coverage is `50%` with 3 lines missing. Please review.",
        ),
        ("sonarqubecloud[bot]", "## Quality Gate passed\n0 New issues"),
    ] {
        let mut pull = Pull::new();
        pull.comment(bot, body);
        assert_eq!((pull.open().len(), pull.findings().len()), (0, 1), "{body}");
    }
}
