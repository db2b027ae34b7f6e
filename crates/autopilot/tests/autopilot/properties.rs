//! What holds for any input.

use drover_autopilot::authority::walkthrough;
use drover_gate::Authority::Auto;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::case::{Case, filled};

const PATH: &str = "(db/|src/|gen/)?(a|b|AGENTS\\.md|sdlc\\.yaml)";
const AWKWARD: &str = "(@team|`|\n|<!-- drover:note x -->|#12|/review|\u{202e}|[a-z ]){0,8}";

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_larger_change_never_fires_fewer_gates(
        paths in prop::collection::vec(PATH, 1..40),
        kept in 0..40_usize,
    ) {
        let paths: Vec<_> = paths.iter().map(String::as_str).collect();
        let policy = "human_review_paths: [{id: db, pattern: 'db/**', reason: migration}]";
        let gates = |paths| Case::changing(paths).under(policy).report().triggered_gates;
        let (some, all) = (gates(&paths[..kept.min(paths.len())]), gates(&paths));
        prop_assert!(some.iter().all(|gate| all.contains(gate)));
        prop_assert!(all.is_sorted_by(|left, right| left < right));
    }

    #[test]
    fn a_decision_counts_for_its_own_head_only(head in "[0-9a-f]{40}|[0-9]{20}e[0-9]{19}") {
        let mut case = Case::changing(&["sdlc.yaml"]);
        case.comment("maya", &filled(&case.withheld(Auto), "maya"));
        case.facts.head_sha = Some(head.as_str().into());
        case.totals().head = head.into();
        prop_assert!(!case.merges(Auto));
        case.comment("maya", &filled(&case.withheld(Auto), "maya"));
        prop_assert!(case.merges(Auto));
    }

    #[test]
    fn forge_text_stays_inside_its_code_span(text in AWKWARD) {
        let mut case = Case::changing(&[&text]);
        (case.facts.title, case.facts.head_ref) = (text.clone(), text.clone());
        case.evidence.files[0].previous_path = Some(text);
        let outline = walkthrough(&case.facts, &case.evidence);
        let has_live_mark = outline.contains(['@', '<', '\u{202e}']);
        prop_assert!(!has_live_mark && !outline.contains("``"));
        for line in outline.lines() {
            let prose: String = line.split('`').step_by(2).collect();
            prop_assert!(line.matches('`').count() % 2 == 0);
            prop_assert!(!prose.contains("#12") && !prose.contains("review"));
        }
    }
}
