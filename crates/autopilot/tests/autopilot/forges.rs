//! Gathering evidence from the fake GitHub and a real Gitea.

use drover_autopilot::authority::{Evidence, EvidenceGap};
use drover_facts::PrNumber;
use drover_fake_github::{Conclusion, FakeGitHub, Permission, When};
use drover_forge::{Connection, Forge, GitHub, ReadForge, Scope, Token};
use drover_gate::Authority::Auto;
use drover_testkit::{Gitea, Sandbox, User};
use serde_json::json;

use crate::case::{Case, filled};

pub(crate) const REPO: &str = "acme/widgets";

pub(crate) fn connection(url: &str, token: &str) -> Connection {
    Connection::new(url.parse().unwrap(), Token::new(token).unwrap())
}

fn github_changing(paths: &[&str]) -> (FakeGitHub, GitHub) {
    let fake = FakeGitHub::start().unwrap();
    fake.edit(|world| {
        world.repo(REPO).open_pr(38, "feature").changes(paths).check("ci", Conclusion::Success);
    });
    let forge = GitHub::new(connection(fake.url(), fake.token()), REPO.parse().unwrap());
    (fake, forge)
}

fn read(forge: &dyn Forge, number: u32) -> Case {
    let facts = forge.pull_request(PrNumber(number), Scope::Full).unwrap();
    Case { evidence: Evidence::gather(forge, &facts, &[]), facts, ..Case::changing(&[]) }
}

#[test]
fn on_github_a_maintainer_clears_a_gate_and_a_member_who_only_triages_does_not() {
    let paths: Vec<_> = (0..130).map(|n| format!("src/{n}.rs")).collect();
    let (fake, forge) = github_changing(&paths.iter().map(String::as_str).collect::<Vec<_>>());
    let case = read(&forge, 38);
    assert_eq!(case.evidence.files.len(), 130);
    assert_eq!(case.report().triggered_gates, ["changed-files-limit", "changed-lines-limit"]);

    let hold = case.withheld(Auto);
    for (login, role, merges) in
        [("tom", Permission::Triage, false), ("maya", Permission::Maintain, true)]
    {
        fake.edit(|world| {
            world.repo(REPO).roles.insert(login.into(), role);
            world.repo(REPO).pr(38).comment(login, &filled(&hold, login));
        });
        assert_eq!(read(&forge, 38).merges(Auto), merges, "{login}");
    }
}

#[test]
fn on_github_evidence_costs_four_requests_and_a_push_meanwhile_voids_it() {
    let (fake, forge) = github_changing(&["a"]);
    let facts = forge.pull_request(PrNumber(38), Scope::Full).unwrap();
    let before = fake.requests().len();
    assert_eq!(Evidence::gather(&forge, &facts, &[]).gap, None);
    assert_eq!(fake.requests().len() - before, 4);

    fake.before(When::containing("/files"), |world| {
        world.repo(REPO).pr(38).push();
    });
    assert_eq!(Evidence::gather(&forge, &facts, &[]).gap, Some(EvidenceGap::Moved));
}

#[test]
fn on_github_a_short_or_endless_listing_is_missing_evidence() {
    let (fake, forge) = github_changing(&["a", "sdlc.yaml"]);
    let facts = forge.pull_request(PrNumber(38), Scope::Full).unwrap();
    fake.edit(|world| world.page_cap = Some(1));
    let gap = Evidence::gather(&forge, &facts, &[]).gap.unwrap();
    assert_eq!(gap.to_string(), "the forge lists 1 files but counts 2");

    fake.edit(|world| {
        world.repo(REPO).pr(38).changes(&["a"; 3000]);
    });
    let gap = Evidence::gather(&forge, &facts, &[]).gap.unwrap();
    assert!(!gap.is_transient() && gap.to_string().starts_with("3000 files"));
}

#[test]
fn on_gitea_a_rename_fires_a_gate_that_a_writer_clears() {
    let Some(gitea) = Gitea::shared() else { return };
    let repo = gitea.repo();
    let connect = |user: &User| {
        let connection = connection(&format!("{}/api/v1", gitea.url()), &user.token);
        drover_forge::Gitea::new(connection, repo.slug().parse().unwrap())
    };
    repo.commit("main", "AGENTS.md", "Be careful.\n");
    let sandbox = Sandbox::new();
    let clone = repo.clone_in(&sandbox);
    clone.branch("feature");
    clone.git(&["mv", "AGENTS.md", "notes.md"]);
    clone.commit("new.txt", "one\ntwo\n");
    clone.push();
    let pr = repo.open_pr("feature", "main");
    pr.status("ci", "success");
    pr.wait_until_mergeable();

    let (forge, number) = (connect(&gitea.owner), pr.number.try_into().unwrap());
    let case = read(&forge, number);
    let (report, hold) = (case.report(), case.withheld(Auto));
    assert_eq!(report.evidence_failures, [""; 0]);
    assert_eq!(report.triggered_gates, ["autonomous-merge-policy-change"]);
    let metrics = report.metrics.unwrap();
    assert_eq!((metrics.changed_files, metrics.changed_lines, metrics.commits), (2, 2, 1));

    for (user, merges) in [(&gitea.outsider, false), (&gitea.reviewer, true)] {
        pr.comment(user, &filled(&hold, &user.login));
        assert_eq!(read(&forge, number).merges(Auto), merges, "{}", user.login);
    }

    // A token that is no admin's is not shown permissions, and must find out another way.
    let reader = format!("/collaborators/{}", gitea.outsider.login);
    repo.call("PUT", &reader, json!({"permission": "read"}));
    let modest = connect(&gitea.reviewer);
    assert_eq!(modest.may_write(&gitea.owner.login), Ok(true));
    assert_eq!(modest.may_write(&gitea.outsider.login), Ok(false));
}
