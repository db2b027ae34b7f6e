//! Whose holds count, what ends one, and what else people ask a merge to wait for.

use drover_classify::facts::{
    self, Activity, Actor, AutoMerge, Event, PrFacts, PrState, ReviewDecision, ReviewRequest,
    Section, build,
};
use drover_classify::{HoldPolicy, Readiness, ReadinessOptions, WantedFacts, assess, dependencies};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::pull::{Change, comment, green, green_but, hours_ago, now, review};
use crate::readiness::blockers;

fn judge(change: impl FnOnce(&mut PrFacts)) -> Readiness {
    assess(&green_but(change), &ReadinessOptions::default(), now())
}

fn says<'a>(facts: &'a mut PrFacts, login: &str, body: &str) -> &'a mut Activity {
    let entry = comment(facts, login);
    entry.body = body.into();
    entry
}

fn hold(facts: &mut PrFacts) -> &mut Activity {
    says(facts, "maya", "Don't merge yet.")
}

fn request(facts: &mut PrFacts, login: &str) {
    facts.review_requests.seen_mut().push(ReviewRequest::Account(Actor::person(login)));
}

#[test]
fn only_a_trusted_persons_published_words_hold() {
    #[rustfmt::skip]
    let table: &[(&str, bool, Change)] = &[
        ("a member", true, |it| _ = hold(it)),
        ("the caller in person", true, |it| hold(it).by_viewer = true),
        ("an approval's own body", true, |it| review(it, "maya", "approved").body = "Fine, but do not merge today".into()),
        ("a stranger", false, |it| hold(it).association = None),
        ("a bot", false, |it| hold(it).author = Some(Actor::bot("helper"))),
        ("a deleted account", false, |it| hold(it).author = None),
        ("a reply of ours", false, |it| says(it, "dana", "Do not merge.\n\n<!-- drover:note x -->").by_viewer = true),
    ];
    for (who, holds, change) in table {
        assert_eq!(blockers(&judge(change)), if *holds { "held:person" } else { "" }, "{who}");
    }
}

#[test]
fn a_hold_ends_only_by_its_author_or_by_a_writers_unhold() {
    #[rustfmt::skip]
    let table: &[(&str, bool, Change)] = &[
        ("her approval", true, |it| _ = review(it, "maya", "approved")),
        ("her /unhold", true, |it| _ = says(it, "Maya", "Thanks! /UNHOLD \r\n")),
        ("a writer's /unhold", true, |it| _ = says(it, "lee", "/unhold")),
        ("a reader's", false, |it| { says(it, "lee", "/unhold"); it.may_write.insert("lee".into(), false); }),
        ("a stranger's", false, |it| says(it, "eve", "/unhold").association = None),
        ("a bot's", false, |it| says(it, "x", "/unhold").author = Some(Actor::bot("helper"))),
        ("ours", false, |it| says(it, "dana", "/unhold\n\n<!-- drover:reply a b -->").by_viewer = true),
        ("a quoted one", false, |it| _ = says(it, "lee", "> /unhold")),
        ("a promised one", false, |it| _ = says(it, "maya", "/unhold once the dump is restored")),
        ("another's approval", false, |it| _ = review(it, "lee", "approved")),
        ("her chat", false, |it| _ = says(it, "maya", "Getting closer.")),
        ("her older approval", false, |it| review(it, "maya", "approved").at = hours_ago(200)),
        ("her approval of the same second", false, |it| review(it, "maya", "approved").at = hours_ago(100)),
        ("an approval before she edited the hold in", false, |it| { review(it, "maya", "approved"); it.activity.seen_mut()[0].edited_at = hours_ago(2); }),
        ("a push", false, |it| it.head_committed_at = hours_ago(0)),
        ("her /unhold, beside another's hold", false, |it| { says(it, "lee", "/hold"); says(it, "maya", "/unhold"); it.may_write.insert("maya".into(), false); }),
    ];
    for (what, ends, change) in table {
        assert_eq!(
            judge(|it| {
                hold(it);
                change(it);
            })
            .ready,
            *ends,
            "{what}"
        );
    }
}

#[test]
fn the_blocker_says_who_held_it_and_how_to_lift_it() {
    let answer = judge(|it| {
        hold(it).url = Some("https://forge.test/c/1".into());
        it.labels = vec!["On Hold".to_owned()].into();
        let labelled = facts::Change::Labeled("On Hold".into());
        it.timeline = vec![Event::new(labelled, Some(Actor::person("lee")), now())].into();
    });
    let details: Vec<_> = answer.blockers.iter().map(|it| it.detail.as_str()).collect();
    assert_eq!(details, ["lee labelled it `On Hold`", "maya said not to merge"]);
    assert_eq!(answer.blockers[1].url.as_deref(), Some("https://forge.test/c/1"));
    assert!(
        answer
            .action_needed
            .starts_with("Remove the label `On Hold`. Ask maya to approve or comment /unhold")
    );
    assert_eq!(blockers(&judge(|it| it.labels.mark_unknown("cut off"))), "incomplete:wait");
}

#[test]
fn configured_labels_replace_the_usual_ones() {
    let options = build!(ReadinessOptions {
        holds: HoldPolicy { labels: vec!["Needs QA".into(), "🧊".into()] }
    });
    for (label, is_ready) in
        [("status/needs-qa", false), ("🧊", false), ("wip", true), ("🔥", true)]
    {
        let facts = green_but(|it| it.labels = vec![label.to_owned()].into());
        assert_eq!(assess(&facts, &options, now()).ready, is_ready, "{label}");
    }
}

#[test]
fn only_anothers_unhold_calls_for_a_look_up() {
    let wanted = |change: Change| WantedFacts::of(&green_but(change), &Default::default(), now());
    assert!(
        wanted(|it| {
            hold(it);
            says(it, "maya", "/unhold");
        })
        .writers
        .is_empty()
    );
    assert_eq!(
        wanted(|it| {
            hold(it);
            says(it, "lee", "/unhold");
        })
        .writers,
        ["lee"]
    );
}

#[test]
fn an_approval_stops_counting_once_its_author_is_asked_again() {
    #[rustfmt::skip]
    let table: &[(&str, Change)] = &[
        ("review-required:wait", |it| request(it, "Maya")),
        ("review-required:wait", |it| { request(it, "maya"); it.review_decision = None; }),
        ("review-required:wait", |it| { request(it, "maya"); review(it, "eve", "approved").association = None; }),
        ("", |it| { request(it, "maya"); review(it, "lee", "approved"); }),
        ("", |it| request(it, "lee")),
    ];
    for (expected, change) in table {
        let answer = judge(|it| {
            it.rules.seen_mut().required_approvals = 1;
            it.review_decision = Some(ReviewDecision::Approved);
            review(it, "maya", "approved");
            change(it);
        });
        assert_eq!(blockers(&answer), *expected);
    }
}

#[test]
fn an_open_request_and_armed_auto_merge_are_said_and_only_the_request_holds_an_unnamed_merge() {
    let unnamed = build!(ReadinessOptions { is_unnamed: true });
    let requested = green_but(|it| request(it, "lee"));
    let named = assess(&requested, &Default::default(), now());
    assert_eq!(
        (named.ready, &*named.notes.concat()),
        (true, "a review is still requested from lee")
    );
    let held = assess(&requested, &unnamed, now());
    assert_eq!((&*blockers(&held), held.is_being_tested()), ("review-required:wait", false));

    let armed =
        green_but(|it| it.auto_merge = Some(build!(AutoMerge { by: Some(Actor::person("lee")) })));
    let answer = assess(&armed, &unnamed, now());
    assert!(answer.ready && answer.notes.concat().starts_with("lee has armed auto-merge"));
}

fn described(body: &str) -> PrFacts {
    green_but(|it| {
        (it.body, it.url) = (body.into(), "https://forge.test/acme/app/pull/38".into());
        it.repository.name_with_owner = "Acme/App".into();
    })
}

#[test]
fn a_depends_on_line_is_read_however_it_is_typed() {
    #[rustfmt::skip]
    let table = [
        ("Depends-On: #12", "#12"),
        ("Adds paging.\r\n\r\ndepends-on:#12\r\n", "#12"),
        ("DEPENDS ON #12.", "#12"),
        ("DependsOn: 12, 13", "#12 #13"),
        ("depends_on = GH-12", "#12"),
        ("Depends on - PR #12", "#12"),
        ("Depends–On : `#12`", "#12"),
        ("**Depends on:** #12 and #13", "#12 #13"),
        ("- [ ] Depends on #12 being merged first", "#12"),
        ("⚠️ _Depends upon_ !12", "#12"),
        ("Depends-On: #12 (which fixes #3), #13. Closes #4", "#12 #13"),
        ("Depends-On: #12\nDepends-On: Other/Lib#7\nDepends-On: #12", "#12 other/lib#7"),
        ("Depends-On: lib#7", "acme/lib#7"),
        ("Depends-On: the parser work in #12", "#12"),
        ("Depends-On: https://forge.test/acme/app/pull/12/files#diff-1", "#12"),
        ("Depends on <https://forge.test/acme/lib/pulls/7>", "acme/lib#7"),
        ("Depends on [the client](https://forge.test/acme/lib/pull/7)", "acme/lib#7"),
        ("Depends-On: https://review.test/c/9", "https://review.test/c/9"),
        ("Depends-On: https://other.test/acme/app/pull/12", "https://other.test/acme/app/pull/12"),
        ("Depends on:\n- #12\n- a release\n* acme/lib#7\n\nSee also\n- #9", "#12 acme/lib#7"),
        ("### Depends on\n\n1. #12\n2. #13\n\n### Fixes\n- #9", "#12 #13"),
        ("This depends on #12 in spirit.", ""),
        ("Depends on how #12 turns out.", ""),
        ("It no longer depends on #12", ""),
        ("Depends only on #12's tests", ""),
        ("Depends-On: none\nFixes #3", ""),
        ("Depends-On:\n\nFixes #3", ""),
        ("Depends-On: #38", ""),
        ("> Depends-On: #12", ""),
        ("```\nDepends-On: #12\n```", ""),
        ("`Depends-On: #12` is the syntax", ""),
        ("<!-- Depends-On: #12 -->", ""),
        ("~~Depends-On: #12~~", ""),
        ("Depends-On: ~~#12~~ #13", "#13"),
    ];
    let read = |body| {
        let names: Vec<_> =
            dependencies(&described(body)).iter().map(ToString::to_string).collect();
        names.join(" ").replace(" acme/app#", " #").trim_start_matches("acme/app").to_owned()
    };
    let wrong: Vec<_> =
        table.iter().filter(|(body, it)| read(body) != *it).map(|it| (it, read(it.0))).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_dependency_holds_until_it_has_merged() {
    for (state, expected) in [
        (Section::from(Some(PrState::Merged)), ""),
        (Some(PrState::Open).into(), "depends-on:wait"),
        (Some(PrState::Closed).into(), "depends-on:person"),
        (None.into(), "depends-on:person"),
        (Section::unknown("timed out"), "depends-on:wait"),
    ] {
        let mut facts = described("Depends-On: #12");
        facts.dependencies.push(build!(facts::Dependency { name: "acme/app#12".into(), state }));
        let answer = assess(&facts, &Default::default(), now());
        assert_eq!((&*blockers(&answer), answer.is_being_tested()), (expected, false));
    }
    let judged = |body| blockers(&assess(&described(body), &Default::default(), now()));
    assert_eq!(judged("Depends-On: #12"), "depends-on:wait");
    assert_eq!(judged("Depends-On: https://review.test/c/9"), "depends-on:person");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(13), ..Default::default() })]

    #[test]
    fn no_text_before_a_hold_hides_it_and_none_in_a_quotation_makes_one(
        text in r"([a-zé#/:'’*_(\[. -]|hold|merge|don't|wip|depends on){0,30}",
    ) {
        let mut facts = green();
        says(&mut facts, "maya", &format!("> {text} /hold"));
        prop_assert!(assess(&facts, &Default::default(), now()).ready);

        (facts.title, facts.body) = (text.clone(), text.clone());
        says(&mut facts, "lee", &format!("{text}\n\n/hold"));
        let answer = assess(&facts, &Default::default(), now());
        prop_assert!(answer.blockers.iter().any(|it| it.detail.starts_with("lee said")));
    }
}
