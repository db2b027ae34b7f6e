//! The variables that a fixer or a verify command may see.

use std::ffi::{OsStr, OsString};
use std::path::Path;

pub(super) type Variables = Vec<(OsString, OsString)>;

/// Other ways to a forge, and the variables by which a hook would point git at another folder.
const WITHHELD: [&str; 11] = [
    "GH_CONFIG_DIR",
    "GIT_ASKPASS",
    "GIT_COMMON_DIR",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_PARAMETERS",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_SSH",
    "GIT_WORK_TREE",
    "SSH_ASKPASS",
    "SSH_AUTH_SOCK",
];
const NOWHERE: &str = "url.drover-forbids-pushing://";

/// `given`, less the usual means to push. Tokens are withheld from every child as it starts.
///
/// `remotes` holds the `url` and `pushurl` settings of the repository's remotes, and `empty` is a
/// folder in which `gh` will find no login.
pub(super) fn sealed(given: &Variables, remotes: &[(String, String)], empty: &Path) -> Variables {
    let get = |name: &str| {
        given.iter().rfind(|(key, _)| key == name).map(|(_, value)| value.to_string_lossy())
    };
    let is_withheld = |name: &OsStr| {
        let name = name.to_string_lossy();
        WITHHELD.iter().any(|withheld| name == *withheld)
            || name.starts_with("GIT_CONFIG_KEY_")
            || name.starts_with("GIT_CONFIG_VALUE_")
    };

    let count = get("GIT_CONFIG_COUNT").and_then(|count| count.parse().ok()).unwrap_or(0_usize);
    let setting = |index| {
        let part = |part| get(&format!("GIT_CONFIG_{part}_{index}")).map(String::from);
        part("KEY").zip(part("VALUE"))
    };
    let mut settings: Vec<_> = (0..count).map_while(setting).collect();
    settings.retain(|(key, _)| !key.to_lowercase().ends_with(".extraheader"));
    settings.push(("credential.helper".to_owned(), String::new()));
    settings.extend(remotes.iter().map(|(key, address)| {
        // Git does not apply `pushInsteadOf` to an explicit `pushurl`.
        let rule = if key.ends_with(".pushurl") { "insteadOf" } else { "pushInsteadOf" };
        (format!("{NOWHERE}.{rule}"), up_to_credentials(address).to_owned())
    }));

    let mut sealed = given.clone();
    sealed.retain(|(name, _)| !is_withheld(name));
    sealed.extend([
        ("GH_CONFIG_DIR".into(), empty.into()),
        ("GIT_CONFIG_COUNT".into(), settings.len().to_string().into()),
        ("GIT_EDITOR".into(), "true".into()),
        ("GIT_SSH_COMMAND".into(), "false".into()),
        ("GIT_TERMINAL_PROMPT".into(), "0".into()),
    ]);
    for (index, (key, value)) in settings.into_iter().enumerate() {
        sealed.push((format!("GIT_CONFIG_KEY_{index}").into(), key.into()));
        sealed.push((format!("GIT_CONFIG_VALUE_{index}").into(), value.into()));
    }
    sealed
}

/// A rule matches by prefix, so it need not repeat a password.
fn up_to_credentials(address: &str) -> &str {
    match address.find("://") {
        Some(end) if address.starts_with("http") && address.contains('@') => &address[..end + 3],
        _ => address,
    }
}
