//! Logs that are not tidy text.

use std::io::{self, Read};

use drover_excerpt::{Options, excerpt};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::lines;

#[test]
fn only_visible_text_is_kept() {
    for (raw, shown) in [
        (&b"\xef\xbb\xbf2026-03-01T09:30:00.1234567Z first"[..], "first"),
        (b"\x1b[1;31merror\x1b(B\x1b[0m: red", "error: red"),
        (b"\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x07", "link"),
        (b"10%\r55%\r100%\r\x1b[K\r\n", "100%"),
        (b"bell\x07 nul\0 \xe2\x80\xaeorder", "bell nul order"),
        (b"caf\xe9", "caf\u{fffd}"),
    ] {
        assert_eq!(lines(raw, 5), [shown]);
    }
}

#[test]
fn an_endless_line_is_cut_and_the_next_is_still_read() {
    let log = io::repeat(b'x').take(8 << 20).chain(&b"\nerror: late"[..]);
    let found = excerpt(log, &Options::new(5)).unwrap();
    assert_eq!(found.lines[0].text, "x".repeat(400) + "…");
    assert_eq!(found.lines[1].text, "error: late");
}

fn logs() -> impl Strategy<Value = Vec<u8>> {
    let words = &[
        "\n",
        "\n",
        "\r",
        "\x1b[",
        "\x1b]",
        "##[error]",
        "##[group]Run ",
        "##[endgroup]",
        "::",
        "error: ",
        "failed",
        "Post job cleanup.",
        "2026-03-01T09:30:00",
        "Z ",
        "é",
        "\u{202e}",
    ];
    let piece = prop_oneof![
        3 => prop::sample::select(words).prop_map(|word| word.as_bytes().to_vec()),
        1 => prop::collection::vec(any::<u8>(), 0..12),
    ];
    prop::collection::vec(piece, 0..200).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_bytes_give_few_clean_lines_in_order(log in logs(), count in 0..12_usize) {
        let found = excerpt(&log[..], &Options::new(count)).unwrap().lines;
        prop_assert!(found.len() <= count);
        prop_assert!(found.is_sorted_by(|left, right| left.number < right.number));
        prop_assert!(found.iter().all(|line| !line.text.contains(char::is_control)));
    }

    #[test]
    fn where_the_stream_is_split_changes_nothing(log in logs(), at in any::<prop::sample::Index>()) {
        let (front, back) = log.split_at(at.index(log.len() + 1));
        let options = Options::new(8);
        prop_assert_eq!(excerpt(front.chain(back), &options)?, excerpt(&log[..], &options)?);
    }
}
