//! The `drover:` block, as any text at all.

use drover_gate::Settings;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_stray_line_is_refused_or_leaves_the_policy_whole(
        pieces in vec(select(&[
            "drover:", "pr_check:", "loop:", "fixer:", "<<: ", "\n", "\n  ", "- ", " ", "[", "]", "{",
            "}", "&a ", "*a", "!t ", "? ", "---", "'", "~", "1", "é",
        ]), 0..10),
    ) {
        let text = format!("drover:\n  reviewers: ['human:maya']\n{}", pieces.concat());
        if let Ok(settings) = Settings::parse(&text) {
            prop_assert_eq!(settings.readiness.review.reviewers(), ["human:maya"]);
        }
    }
}
