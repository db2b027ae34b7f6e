use drover_facts::{App, Check, build};
use drover_review::{Policy, PolicyError, ReviewerEntry, ReviewerState, Standing};
use serde_json::{Value, json};

use crate::pull::{ACTIONS, Pull, RABBIT};

fn policy(reviewers: Value, trust: Value) -> Result<Policy, Box<dyn std::error::Error>> {
    Ok(Policy::new(serde_json::from_value(reviewers)?, serde_json::from_value(trust)?)?)
}

#[test]
fn a_misspelt_reviewer_is_an_error_that_lists_the_known_ones() {
    let error = Policy::default().with_reviewers(&["coderabit".into()]).unwrap_err().to_string();
    assert!(
        error.starts_with("unknown reviewer `coderabit`; use one of coderabbit, greptile,"),
        "{error}"
    );
    let error = Policy::default().with_reviewers(&["human:".into()]).unwrap_err();
    assert_eq!(error, PolicyError::NoLogin("human:".into()));
}

#[test]
fn a_reviewer_named_by_login_or_in_another_case_is_awaited_once() {
    let names = ["CodeRabbit", "coderabbitai[bot]", " cursor", "Human:@Maya"].map(String::from);
    let pull = Pull { policy: Policy::default().with_reviewers(&names).unwrap(), ..Pull::new() };
    let names: Vec<_> = pull.statuses().into_iter().map(|status| status.name).collect();
    assert_eq!(names, ["coderabbit", "bugbot", "human:maya"]);
}

#[test]
fn a_mistake_in_a_definition_is_named_with_its_line() {
    for (definition, expected) in [
        (r#"{"name": "a", "login": ["a"]}"#, "unknown field `login`"),
        (r#"{"logins": ["a"]}"#, "needs a `name`"),
        (r#"{"name": "a"}"#, "give `logins`, `users` or `checks`"),
        (r#"{"name": "a", "logins": ["a"], "cut": ["("]}"#, "`(` is not a regular expression"),
        (r#"{"name": "a", "logins": ["a"], "default_severity": 5}"#, "from 0 to 4"),
        ("7", "a reviewer's name"),
    ] {
        let text = format!("[\"codex\",\n{definition}]");
        let error = serde_json::from_str::<Vec<ReviewerEntry>>(&text).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
        assert_eq!(error.line(), 2);
    }
}

#[test]
fn contradictory_settings_are_refused() {
    let both = policy(json!([]), json!({"bots": ["Lint[bot]"], "metadata_bots": ["lint"]}));
    assert!(both.unwrap_err().to_string().contains("`lint` is in both"));
    let twice = json!({"name": "a", "logins": ["a"]});
    assert!(policy(json!([twice, twice]), json!({})).unwrap_err().to_string().contains("twice"));
}

#[test]
fn only_members_listed_accounts_and_known_bots_are_trusted() {
    let trust = json!({"bots": ["sonar"], "metadata_bots": ["cursor"]});
    let mut pull = Pull { policy: policy(json!([]), trust).unwrap(), ..Pull::new() };
    for (who, expected) in [
        ("maya", true),
        (RABBIT, true),
        ("sonar[bot]", true),
        ("stranger", false),
        ("ghost", false),
        ("vercel[bot]", false),
        ("cursor[bot]", false),
        (ACTIONS, false),
    ] {
        let comment = pull.comment(who, "Change this.").clone();
        assert_eq!(pull.policy.trusts(&comment), expected, "{who}");
    }
    for namesake in ["coderabbitai", "sonar"] {
        let mut comment = pull.comment(namesake, "Change this.").clone();
        comment.association = None;
        assert!(!pull.policy.trusts(&comment));
        assert!(pull.policy.clone().with_team_members([namesake.to_uppercase()]).trusts(&comment));
    }
    let inline = pull.reply("T0", ACTIONS, "Change this.").clone();
    assert!(pull.policy.trusts(&inline));
}

#[test]
fn a_check_belongs_to_a_reviewer_only_if_no_other_app_reported_it() {
    let policy = Policy::default();
    for (name, app, expected) in [
        ("CodeRabbit", None, Some("coderabbit")),
        ("CodeRabbit", Some("github-actions"), None),
        ("House rules", Some("macroscopeapp"), Some("macroscope")),
        ("Automated Code Review", Some("github-actions"), Some("github-actions")),
        ("test", Some("github-actions"), None),
        ("test", None, None),
    ] {
        let app = app.map(|slug| build!(App { slug: slug.into() }));
        let check = build!(Check { name: name.into(), app });
        assert_eq!(policy.reviewer_of_check(&check), expected, "{name}");
    }
}

#[test]
fn a_reviewer_of_the_users_own_has_states_findings_and_severity() {
    let acme = json!({
        "name": "acme", "users": ["Acme-Review"],
        "signals": [{"means": "limited", "pattern": "^Out of credits"}],
        "severity": [{"rank": 4, "pattern": "BLOCKER"}],
        "findings": [{"item": "^- (?P<path>[^ :]+):(?P<line>[0-9]+) "}],
    });
    let mut pull = Pull { policy: policy(json!([acme]), json!({})).unwrap(), ..Pull::new() };
    pull.comment("acme-review", "Out of credits.");
    assert_eq!(pull.status().state, ReviewerState::Limited { until: None });
    pull.review("acme-review", "commented", "- src/a.rs:4 BLOCKER the lock is never freed");
    assert_eq!(pull.status().state, ReviewerState::Done);
    let finding = &pull.open()[0];
    assert_eq!((finding.line, finding.severity_rank, finding.blocks()), (Some(4), 4, true));
}

#[test]
fn where_a_forge_has_no_bot_accounts_a_listed_bot_is_an_ordinary_account() {
    let mut pull = Pull::new();
    pull.policy = policy(json!([]), json!({"bots": ["lint"]})).unwrap().without_bot_accounts();
    pull.facts.repository.cannot_resolve_threads = true;
    for who in ["lint", "coderabbitai"] {
        let thread = pull.thread(who, 1, "Unused import.");
        pull.reply(&thread, "me", "Removed.");
    }
    assert_eq!(pull.standings(), [Standing::Settled, Standing::Answered]);
}
