use drover_facts::{PrFacts, PrState};
use drover_forge::WriteForge;
use drover_testkit::Gitea;
use serde_json::json;

use super::{fresh, number, read};

fn below(facts: &PrFacts) -> Vec<(u32, PrState)> {
    facts.stack.known().unwrap().below.iter().map(|layer| (layer.number.0, layer.state)).collect()
}

#[test]
fn a_chain_is_followed_to_its_trunk_whose_policy_governs() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    repo.commit("main", "sdlc.yaml", "strict");
    repo.commit("one", "sdlc.yaml", "lax");
    let bottom = repo.open_pr("one", "main");
    let [middle, top] = [("two", "one"), ("three", "two")].map(|(branch, base)| {
        repo.branch(branch, base);
        repo.commit(branch, branch, "text");
        repo.open_pr(branch, base)
    });

    let facts = read(&forge, &top);
    assert_eq!(below(&facts), [(1, PrState::Open), (2, PrState::Open)]);
    let policy = facts.policy.known().unwrap().as_ref().unwrap();
    assert_eq!((&*policy.branch, &*policy.text), ("main", "strict"));

    bottom.merge();
    assert_eq!(below(&read(&forge, &middle)), [(1, PrState::Merged)]);

    forge.retarget(number(&middle), "main").unwrap();
    assert_eq!(middle.get()["base"]["ref"], "main");
    assert_eq!(below(&read(&forge, &top)), [(2, PrState::Open)]);
}

#[test]
fn a_cycle_has_no_trunk_and_a_protected_base_is_no_layer() {
    let Some(gitea) = Gitea::shared() else { return };
    let (repo, forge) = fresh(gitea);
    repo.commit("left", "left.txt", "text");
    repo.commit("right", "right.txt", "text");
    let pr = repo.open_pr("left", "right");
    repo.open_pr("right", "left");
    assert!(read(&forge, &pr).stack.is_refused());
    repo.protect("right", json!({}));
    assert_eq!(below(&read(&forge, &pr)), []);
}
