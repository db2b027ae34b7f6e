//! The `pr_check:` block.

use schemars::JsonSchema;
use serde_yaml::Value;

use crate::lenient::text_of;
use crate::mistake::Mistake;
use crate::yaml;

const BLOCK: &str = "pr_check";

/// Whose comments count as feedback.
#[derive(Debug, Clone, Default, PartialEq, Eq, JsonSchema)]
#[schemars(default, deny_unknown_fields)]
pub struct PrCheck {
    /// More logins whose comments are not news to `pr-classify`.
    pub ignored_authors: Vec<String>,
    /// Whether the author's own comments are news, as by default, or are `self-notes`.
    pub author_comments: AuthorComments,
}

/// What the comments of the pull request's own author are.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, JsonSchema)]
#[schemars(rename_all = "kebab-case")]
pub enum AuthorComments {
    /// Feedback like anyone's.
    #[default]
    Actionable,
    /// Notes that need no answer.
    SelfNotes,
}

impl PrCheck {
    /// Reads the block. Each mistake leaves its own key at the default and the others as written.
    pub fn parse(text: &str) -> (Self, Vec<Mistake>) {
        let mut settings = Self::default();
        let mistakes = match yaml::block(text, BLOCK) {
            Ok(None) => Vec::new(),
            Ok(Some(Value::Mapping(fields))) => fields
                .iter()
                .filter_map(|(key, value)| {
                    let key = word(key).unwrap_or_default();
                    settings.set(text, &key, value).err()
                })
                .collect(),
            Ok(Some(_)) => {
                let problem = "expected the keys `ignored_authors` and `author_comments`";
                vec![Mistake::at(text, &[BLOCK], problem)]
            }
            Err(mistake) => vec![mistake],
        };
        (settings, mistakes)
    }

    fn set(&mut self, text: &str, key: &str, value: &Value) -> Result<(), Mistake> {
        let mistake = |problem: &str| Err(Mistake::at(text, &[BLOCK, key], problem));
        match key {
            "author_comments" => {
                self.author_comments = match word(value).unwrap_or_default().to_lowercase().as_str()
                {
                    "actionable" => AuthorComments::Actionable,
                    "self-notes" => AuthorComments::SelfNotes,
                    other => {
                        let known = "`actionable` or `self-notes`";
                        return mistake(&format!("unknown value `{other}`, expected {known}"));
                    }
                };
            }
            "ignored_authors" => {
                let entries =
                    value.as_sequence().map_or(std::slice::from_ref(value), Vec::as_slice);
                // No login holds a comma or a space, so `a, b` can only be two.
                for entry in entries.iter().filter_map(word) {
                    let logins = entry.split([',', ' ']).filter(|login| !login.is_empty());
                    self.ignored_authors.extend(logins.map(str::to_owned));
                }
                if entries.iter().any(|entry| word(entry).is_none()) {
                    return mistake("expected a list of logins");
                }
            }
            other => {
                let known = "`ignored_authors` or `author_comments`";
                return mistake(&format!("unknown key `{other}`, expected {known}"));
            }
        }
        Ok(())
    }
}

fn word(value: &Value) -> Option<String> {
    text_of(value).map(|text| text.trim().to_owned())
}
