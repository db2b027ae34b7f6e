//! A fixer's round on a fork's pull request. It is here to share the real Gitea.

use std::sync::Arc;

use drover_autopilot::fixer::{GitFixer, Setup};
use drover_autopilot::{Brief, BriefKind, Fixer, Guard, Push};
use drover_facts::PrNumber;
use drover_forge::{Connection, ReadForge, Scope, Token};
use drover_testkit::{Gitea, Sandbox};
use serde_json::json;

const FIXER: &str = r#"sh -ec 'echo 2 > a; git commit -am Fix; echo [] > "$DROVER_LEDGER"'"#;

#[test]
fn a_round_reaches_a_fork_once_its_author_allows_edits() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, sandbox, outsider) = (gitea.repo(), Sandbox::new(), &gitea.outsider);
    repo.api(outsider, "POST", "/forks", json!({})).ok();
    let fork = format!("/repos/{}/{}", outsider.login, repo.name);
    let file = json!({"content": "MQo=", "new_branch": "offer"});
    gitea.api(outsider, "POST", &format!("{fork}/contents/a"), file).ok();
    repo.open_pr_as(outsider, &format!("{}:offer", outsider.login), "main");
    let allow = |it| repo.api(outsider, "PATCH", "/pulls/1", json!({"allow_maintainer_edit": it}));

    let api = format!("{}/api/v1", gitea.url()).parse().unwrap();
    let connection = Connection::new(api, Token::new(&gitea.owner.token).unwrap());
    let forge = Arc::new(drover_forge::Gitea::new(connection, repo.slug().parse().unwrap()));
    let facts = forge.pull_request(PrNumber(1), Scope::Conversation).unwrap();
    let git = sandbox.command("git");
    let variables = git.get_envs().filter_map(|(name, value)| Some((name.into(), value?.into())));
    let fixer = GitFixer::new(Setup {
        checkout: repo.clone_in(&sandbox).path().into(),
        fixer: FIXER.parse().ok(),
        environment: variables.collect(),
        forge: Some(forge),
        ..Default::default()
    });
    let brief = Brief::new(&facts, BriefKind::Ci, 1, Vec::new(), Vec::new());
    let commit = fixer.fix(&facts, &brief).outcome.unwrap().commit.unwrap();

    allow(false).ok();
    let stop = fixer.push(&facts, &brief.head_sha, &commit).unwrap_err();
    assert!(stop.guard == Guard::GitFailed && stop.detail.contains("allow edits"), "{stop}");

    allow(true).ok();
    assert_eq!(fixer.push(&facts, &brief.head_sha, &commit), Ok(Push::Done));
    assert!(!repo.has_branch("offer"));
}
