//! Assembles the text of a GraphQL request from an operation and the shared fragments.
//!
//! GitHub rejects a whole document for one field that it lacks, or one fragment or variable that
//! is not used, so a field is left out by removing its line and then whatever only it needed.

use super::wire;

/// Fields that older Enterprise servers lack, each with the name that starts its line.
pub(super) const LATE_FIELDS: [(&str, &str); 7] = [
    ("stack", "stack"),
    ("isMergeQueueEnabled", "isMergeQueueEnabled"),
    ("mergeQueueEntry", "mergeQueueEntry"),
    ("rules", "rules"),
    ("allowedMergeMethods", "allowedMergeMethods"),
    ("event", "event"),
    ("compare", "distance"),
];

/// The typed query that reads one pull request.
pub(super) fn pull_request_operation() -> &'static str {
    definitions().find(|text| text.starts_with("query ")).unwrap_or_default()
}

/// The operation and the fragments that it needs, less the lines that start with an omitted name.
pub(super) fn assemble(operation: &str, omitted: &[&str]) -> String {
    let kept = |text: &str| -> String {
        let lines = text.lines().map(str::trim).filter(|line| !omitted.contains(&name_at(line)));
        lines.flat_map(|line| [line, "\n"]).collect()
    };
    let mut document = kept(operation);
    let mut unused: Vec<&str> =
        definitions().filter(|text| text.starts_with("fragment ")).collect();
    while let Some(index) = unused.iter().position(|text| is_spread(&document, text)) {
        document += &kept(unused.remove(index));
    }
    let is_unused_variable = |line: &str| {
        let Some(variable) = line.strip_prefix('$').map(name_at) else { return false };
        document.split('$').filter(|rest| name_at(rest) == variable).count() == 1
    };
    document
        .lines()
        .filter(|line| !is_unused_variable(line))
        .flat_map(|line| [line, "\n"])
        .collect()
}

fn definitions() -> impl Iterator<Item = &'static str> {
    wire::QUERY.split("\n\n")
}

fn is_spread(document: &str, fragment: &str) -> bool {
    let name = name_at(fragment.trim_start_matches("fragment "));
    document.split("...").skip(1).any(|rest| name_at(rest) == name)
}

fn name_at(text: &str) -> &str {
    text.split(|letter: char| !letter.is_ascii_alphanumeric()).next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use apollo_compiler::{ExecutableDocument, Schema};

    use super::*;

    #[test]
    fn the_facts_know_every_word_of_the_schema_that_they_hold() {
        use drover_facts::*;
        fn assert_known<T: From<String> + std::fmt::Debug>(schema: &Schema, name: &str) {
            // A check that is complete is known by its conclusion.
            let words = schema.get_enum(name).unwrap().values.keys();
            for word in words.filter(|word| word.as_str() != "COMPLETED") {
                let read = format!("{:?}", T::from(word.to_string()));
                assert!(!read.starts_with("Other"), "{name}: {read}");
            }
        }
        let schema = Schema::parse(include_str!("../../schema/github.graphql"), "schema").unwrap();
        assert_known::<AnnotationLevel>(&schema, "CheckAnnotationLevel");
        assert_known::<Association>(&schema, "CommentAuthorAssociation");
        assert_known::<CheckState>(&schema, "CheckConclusionState");
        assert_known::<CheckState>(&schema, "CheckStatusState");
        assert_known::<CheckState>(&schema, "StatusState");
        assert_known::<MergeState>(&schema, "MergeStateStatus");
        assert_known::<Mergeable>(&schema, "MergeableState");
        assert_known::<ReviewDecision>(&schema, "PullRequestReviewDecision");
        assert_known::<ReviewState>(&schema, "PullRequestReviewState");
    }

    /// The generated types do not check arguments, and know nothing of omitted lines.
    #[test]
    fn the_query_is_valid_with_and_without_each_late_field() {
        let schema = include_str!("../../schema/github.graphql");
        let schema = Schema::parse_and_validate(schema, "github.graphql").unwrap();
        let whole = assemble(pull_request_operation(), &[]);
        ExecutableDocument::parse_and_validate(&schema, &whole, "whole").unwrap();
        for (field, line) in LATE_FIELDS {
            let text = assemble(pull_request_operation(), &[line]);
            assert!(whole.contains(field) && !text.contains(field), "{field}");
            ExecutableDocument::parse_and_validate(&schema, text, field).unwrap();
        }
    }
}
