use drover_review::suggestion_patch;

use crate::pull::Pull;

fn suggest(pull: &mut Pull, who: &str, lines: [u32; 2], text: &str) {
    let body = format!("Try x{}:\n```suggestion\n{text}```", pull.facts.threads.seen().len());
    pull.thread(who, lines[1], &body);
    if let Some(thread) = pull.facts.threads.seen_mut().last_mut() {
        thread.location.start_line = Some(lines[0]);
    }
}

#[test]
fn near_suggestions_share_a_hunk_and_far_ones_are_renumbered() {
    let mut pull = Pull::new();
    suggest(&mut pull, "maya", [1, 2], "");
    suggest(&mut pull, "maya", [4, 4], "four\n");
    suggest(&mut pull, "maya", [14, 14], "last\nline\n");
    let file = (1..=14).map(|line| line.to_string()).collect::<Vec<_>>().join("\n");
    assert_eq!(
        suggestion_patch(&pull.findings(), |_| Some(file.clone())).diff,
        "--- a/src/pool.rs\n+++ b/src/pool.rs\n\
         @@ -1,7 +1,5 @@\n-1\n-2\n 3\n-4\n+four\n 5\n 6\n 7\n\
         @@ -11,4 +9,5 @@\n 11\n 12\n 13\n-14\n\\ No newline at end of file\n\
         +last\n+line\n\\ No newline at end of file\n"
    );
}

#[test]
fn a_suggestion_that_cannot_apply_is_named_and_a_strangers_is_never_applied() {
    let mut pull = Pull::new();
    for lines in [[1, 1], [1, 2], [2, 2], [2, 2], [9, 9]] {
        suggest(&mut pull, "maya", lines, "new\n");
    }
    suggest(&mut pull, "maya", [10, 10], "+one\n+two\n");
    suggest(&mut pull, "stranger", [2, 2], "evil\n");
    pull.facts.threads.seen_mut()[2].is_outdated = true;
    pull.facts.threads.seen_mut()[3].location.path = "../outside".into();
    let patch = suggestion_patch(&pull.findings(), |_| Some("a\r\nb\r\n".into()));
    assert!(patch.diff.ends_with("@@ -1,2 +1,2 @@\n-a\r\n+new\r\n b\r\n"), "{}", patch.diff);
    let reasons: Vec<_> = patch.skipped.iter().map(|skipped| skipped.reason).collect();
    assert_eq!(
        reasons,
        [
            "its path is not a plain one inside the repository",
            "it overlaps another suggestion",
            "its lines have changed since",
            "its lines are not in the file",
            "it is written as a diff, and would put `+` into the file",
        ]
    );
}
