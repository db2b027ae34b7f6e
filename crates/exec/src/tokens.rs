//! Keeps forge tokens out of a child's environment.

use std::collections::BTreeMap;
use std::process::Command;
use std::sync::LazyLock;

use regex::Regex;

/// Every environment variable that may hold a forge token.
pub const TOKEN_VARIABLES: &[&str] = &[
    "GH_TOKEN",
    "GITHUB_TOKEN",
    "GH_ENTERPRISE_TOKEN",
    "GITHUB_ENTERPRISE_TOKEN",
    "GITEA_TOKEN",
    "FORGEJO_TOKEN",
];

/// What an Actions job can exchange for access.
const JOB_TOKENS: [&str; 2] = ["ACTIONS_ID_TOKEN_REQUEST_TOKEN", "ACTIONS_RUNTIME_TOKEN"];
/// A shorter secret could be part of an innocent value by chance.
const SHORTEST_EMBEDDED: usize = 8;

/// A token of GitHub's, or a header that git would send.
static CREDENTIAL: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"(?-u)\b(?:gh[pousr]|github_pat)_\w{20,}|(?i:\bauthorization: *\w+ [\w+/=.~-]*)")
        .ok()
});

pub(crate) fn withhold_tokens(command: &mut Command) {
    withhold(command, &[TOKEN_VARIABLES, &JOB_TOKENS].concat());
}

/// The text with these secrets, and whatever looks like a credential for a forge, blanked out.
pub fn redacted(text: &str, secrets: &[String]) -> String {
    const BLANK: &str = "[secret]";
    let secrets =
        secrets.iter().map(|secret| secret.trim()).filter(|it| it.len() >= SHORTEST_EMBEDDED);
    let text = secrets.fold(text.to_owned(), |text, secret| text.replace(secret, BLANK));
    CREDENTIAL.as_ref().map(|it| it.replace_all(&text, BLANK).into_owned()).unwrap_or(text)
}

/// Removes these variables, set or inherited, and every other that holds one of their values or
/// looks like a credential for a forge.
pub fn withhold(command: &mut Command, names: &[&str]) {
    let inherited = std::env::vars_os();
    let set = command.get_envs().filter_map(|(name, value)| Some((name.into(), value?.into())));
    let all: Vec<_> = inherited.chain(set).collect();
    let tokens = all.iter().filter(|(name, _)| names.iter().any(|it| name == it));
    let tokens: Vec<_> = tokens.map(|(_, it)| it.to_string_lossy().trim().to_owned()).collect();
    let is_secret = |value: &str| {
        let holds = |token: &String| match token.len() {
            0 => false,
            1..SHORTEST_EMBEDDED => value == token,
            _ => value.contains(token),
        };
        tokens.iter().any(holds) || CREDENTIAL.as_ref().is_some_and(|it| it.is_match(value))
    };
    for (name, value) in all.into_iter().collect::<BTreeMap<_, _>>() {
        if is_secret(&value.to_string_lossy()) {
            // Git refuses to start if one of its numbered settings is missing.
            match name.to_string_lossy().rsplit_once('_') {
                Some(("GIT_CONFIG_KEY" | "GIT_CONFIG_VALUE", index)) => command
                    .env(format!("GIT_CONFIG_KEY_{index}"), "drover.withheld")
                    .env(format!("GIT_CONFIG_VALUE_{index}"), ""),
                _ => command.env_remove(name),
            };
        }
    }
    for name in names {
        command.env_remove(name);
    }
}
