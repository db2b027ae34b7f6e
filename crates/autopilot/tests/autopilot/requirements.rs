//! The changelog, and a person's word across the loop's own update.

use drover_autopilot::authority::{Decision, authorise};
use drover_classify::FinalState;
use drover_gate::{Authority, Settings};

use crate::case::{Case, HEAD, filled};

#[test]
fn a_change_to_the_named_paths_needs_an_entry_or_the_label() {
    let yaml =
        "drover: {loop: {changelog: {path: CHANGES.md, when: [src/**], unless_label: quiet}}}";
    let rows: [(&[&str], &[&str], bool); 5] = [
        (&["src/a.rs"], &[], false),
        (&["src/a.rs"], &["bug"], false),
        (&["src/a.rs"], &["Quiet"], true),
        (&["src/a.rs", "CHANGES.md"], &[], true),
        (&["docs/a.md"], &[], true),
    ];
    for (paths, labels, merges) in rows {
        let mut case = Case::changing(paths);
        case.facts.labels = Vec::from_iter(labels.iter().map(|it| it.to_string())).into();
        let mut judgement = case.judgement();
        judgement.settings.rounds = Settings::parse(yaml).unwrap().rounds;
        match authorise(Authority::Auto, &judgement, &case.evidence, &case.grants) {
            Decision::Merge(_) => assert!(merges, "{paths:?}"),
            Decision::Withhold(it) => {
                assert!(!merges && it.state == FinalState::NeedsWork, "{it:?}")
            }
        }
    }
}

#[test]
fn a_change_to_ci_needs_a_person_and_one_beside_it_does_not() {
    for path in [
        ".github/workflows/ci.yml",
        ".gitea/workflows/a.yaml",
        ".circleci/config.yml",
        "Jenkinsfile",
    ] {
        assert_eq!(Case::changing(&[path]).report().triggered_gates, ["ci-configuration-change"]);
    }
    assert!(
        Case::changing(&[".github/CODE_OF_CONDUCT.md", "src/workflows/a.rs"])
            .merges(Authority::Auto)
    );
}

#[test]
fn a_word_on_an_earlier_head_counts_only_if_the_diff_is_known_to_be_the_same() {
    let mut case = Case::changing(&["sdlc.yaml"]);
    case.totals().commits = 9;
    case.grants.approved = vec![HEAD.into()];
    case.comment("maya", &filled(&case.withheld(Authority::Auto), "maya"));
    (case.facts.head_sha, case.totals().head) = (Some("ffffffff".into()), "ffffffff".into());
    case.totals().commits = 10;
    assert!(!case.merges(Authority::Ask) && !case.merges(Authority::Auto));
    case.evidence.earlier_heads = vec![HEAD.into()];
    assert!(case.merges(Authority::Ask) && case.merges(Authority::Auto));
}
