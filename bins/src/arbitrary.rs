//! What users type and save, as any text at all.

use std::time::Duration;

use drover_autopilot::Record;
use drover_autopilot::authority::Assessment;
use drover_config::CommandLine;
use drover_config::PrCheck;
use drover_facts::{Activity, PrFacts, build};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::cli::duration;
use crate::locate::{PrReference, RepoReference};
use crate::settings::Programs;

/// Texts made of `marks`, which have `|` between them, and of any characters.
fn texts(marks: &'static str, most: usize) -> impl Strategy<Value = String> {
    let mark = select(marks.split('|').collect::<Vec<_>>()).prop_map(str::to_owned);
    let piece = prop_oneof![8 => mark, 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec(piece, 0..most).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_duration_is_at_most_a_year(text in texts("0|1|99999|.|-|+|e|ms|s|m|h| |inf|NaN", 5)) {
        prop_assert!(duration(&text).unwrap_or_default() <= Duration::from_hours(24 * 365));
    }

    #[test]
    fn a_reference_cannot_leave_its_repositorys_path(
        text in texts("https://|git@|host|:|/|/|acme/widgets|/pull/|12|#|..|%2e|%2F|?|.git| ", 8),
    ) {
        let of_pull = match text.parse() {
            Ok(PrReference::Number(repo, _)) => repo,
            _ => None,
        };
        for repo in of_pull.into_iter().chain(text.parse::<RepoReference>().ok()) {
            for part in [repo.name.owner(), repo.name.name()] {
                prop_assert!(!matches!(part, "" | "." | "..") && !part.contains(['/', '?', '#', '%']));
            }
        }
    }

    #[test]
    fn a_command_line_reads_back_as_it_is_shown(text in texts("sh|-c| | |'|\"|\\|$a|&&|;|#|\n", 8)) {
        if let Some(line) = text.parse::<CommandLine>().ok().filter(|_| !text.contains('\0')) {
            let is_quoted_operator = text.contains(['&', ';', '|', '<', '>']);
            prop_assert!(is_quoted_operator || line.to_string().parse().ok() == Some(line));
        }
    }

    #[test]
    fn a_mistake_in_the_configuration_names_the_file(
        text in texts("drover:|pr_check:|loop:|fixer:|<<: |\n|\n  |- | |[|]|{|}|&a |*a|!t |? |---|'|~|1", 14),
    ) {
        let mistakes = PrCheck::parse(&text).1.into_iter().chain(Programs::parse(&text).err());
        prop_assert!(mistakes.into_iter().all(|it| it.to_string().starts_with("sdlc.yaml")));
    }

    #[test]
    fn scraps_of_json_are_no_assessment_and_facts_from_them_replay(
        keys in prop::collection::vec((
            select(&["number", "state", "checks", "activity", "threads", "updatedAt", "head_sha"]),
            select(&["1", "-1", "1e99", "\"é\"", "\"OPEN\"", "null", "[]", "[{}]", "[[1]]", "{}"]),
        ), 0..4),
    ) {
        let keys: Vec<_> = keys.iter().map(|(key, value)| format!("\"{key}\":{value}")).collect();
        let text = format!("{{{}}}", keys.join(","));
        prop_assert!(Assessment::parse(&text).is_err());
        if let Ok(facts) = PrFacts::from_json(&text) {
            prop_assert_eq!(PrFacts::from_json(&serde_json::to_string(&facts)?)?, facts);
        }
    }

    /// The marks are Base64 for pieces of JSON.
    #[test]
    fn a_damaged_record_invents_no_round(
        text in texts("e30=|eyJyb3VuZHMiOlt7|eyJmb3JnaXZlbiI6OTl9|fV19|W1tb|=| |\n|-->", 4),
    ) {
        let body = drover_review::note("loop", &format!("<!-- drover-record:1 {text} -->"));
        let activity = vec![build!(Activity { body, by_viewer: true })].into();
        let record = Record::of(&build!(PrFacts { activity })).unwrap_or_default();
        prop_assert!(record.rounds().is_empty() || text == "eyJyb3VuZHMiOlt7fV19");
    }
}
