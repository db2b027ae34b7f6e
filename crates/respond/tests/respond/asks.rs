use drover_facts::{Clock, PrFacts, SystemClock};
use drover_fake_github::{Fault, When};
use drover_respond::RespondError;
use drover_review::{Occasion, Policy, Retrigger, reviewer_states};

use crate::scene::Scene;

fn ask(scene: &Scene, facts: &PrFacts, name: &str) -> Result<Retrigger, RespondError> {
    let policy = Policy::default().with_reviewers(&[name.to_owned()]).unwrap();
    let status = &reviewer_states(facts, &policy, SystemClock.now())[0];
    scene.responder().retrigger(facts, &policy, status, Occasion::Asked, None, false)
}

#[test]
fn an_old_reading_asks_neither_twice_nor_about_a_head_that_has_moved() {
    let scene = Scene::new();
    let old = scene.read();
    for _ in 0..2 {
        ask(&scene, &old, "gemini").unwrap();
    }
    scene.pr(|pr| _ = pr.push());
    ask(&scene, &old, "coderabbit").unwrap();
    assert_eq!(scene.writes(), ["addComment"]);
}

#[test]
fn a_refused_request_is_recorded_for_a_bot_so_that_it_can_be_dropped_but_not_for_a_person() {
    for (name, records) in [("copilot", 1), ("human:maya", 0)] {
        let scene = Scene::new();
        scene.fake.fault(When::write(), Fault::message(403, "Resource not accessible"));
        assert!(matches!(ask(&scene, &scene.read(), name), Err(RespondError::NotAsked { .. })));
        assert_eq!(scene.comments().len(), records, "{name}");
    }
}

#[test]
fn a_ci_jobs_token_sends_a_bot_no_command_and_records_why() {
    let scene = Scene::new();
    scene.fake.edit(|world| world.viewer().login = "github-actions[bot]".into());
    for _ in 0..2 {
        ask(&scene, &scene.read(), "codex").unwrap();
    }
    let [record] = &scene.comments()[..] else { panic!("{:?}", scene.comments()) };
    assert!(record.contains("ignores a CI job's token") && !record.contains("@codex"), "{record}");
}
