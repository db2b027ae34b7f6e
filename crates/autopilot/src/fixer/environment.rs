//! The variables that a fixer or a verify command may see.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use drover_exec::{Git, GitError, withhold};

pub(super) const LEDGER: &str = "ledger.json";

type Variables = Vec<(OsString, OsString)>;

/// Other ways to a forge, and the variables by which a hook would point git at another folder.
const WITHHELD: [&str; 12] = [
    "GH_CONFIG_DIR",
    "GIT_ASKPASS",
    "GIT_COMMON_DIR",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_PARAMETERS",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_SSH",
    "GIT_WORK_TREE",
    "SSH_ASKPASS",
    "SSH_AUTH_SOCK",
];
const NOWHERE: &str = "url.drover-forbids-pushing://";

/// The variables by which agents reach their models.
pub(super) const MODEL_KEYS: [&str; 11] = [
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "ANTHROPIC_FOUNDRY_API_KEY",
    "AWS_BEARER_TOKEN_BEDROCK",
    "AZURE_OPENAI_API_KEY",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CODEX_ACCESS_TOKEN",
    "CODEX_API_KEY",
    "GEMINI_API_KEY",
    "OPENAI_API_KEY",
    "OPENROUTER_API_KEY",
];

/// Where a round's commands run, and with which variables. Every child loses the forge tokens as
/// it starts.
#[derive(Clone)]
pub(super) struct Surroundings {
    folder: PathBuf,
    variables: Variables,
}

impl Surroundings {
    pub(super) fn new(
        clone: &Git,
        given: &Variables,
        folder: &Path,
        notes: &Path,
    ) -> Result<Self, GitError> {
        let query = ["config", "-z", "--get-regexp", r"^remote\..*\.(push)?url$"];
        let remotes = clone.call(&query).also_passing(1).names()?;
        let remotes: Vec<_> = remotes.iter().filter_map(|it| it.split_once('\n')).collect();
        let mut variables = unable_to_push(given, &remotes, &notes.join("gh"));
        variables.extend([
            ("DROVER_LEDGER".into(), notes.join(LEDGER).into()),
            // Above it lies the user's clone.
            ("GIT_CEILING_DIRECTORIES".into(), folder.parent().unwrap_or(folder).into()),
            ("PWD".into(), folder.into()),
        ]);
        Ok(Self { folder: folder.to_owned(), variables })
    }

    pub(super) fn command(&self, argv: &[impl AsRef<OsStr>]) -> Command {
        let mut command = Command::new(argv.first().map_or(OsStr::new(""), AsRef::as_ref));
        command.args(argv.iter().skip(1)).current_dir(&self.folder);
        command.env_clear().envs(self.variables.iter().cloned());
        command
    }

    /// For whatever may run the pull request's code, and is no agent.
    pub(super) fn without_model_keys(&self, argv: &[impl AsRef<OsStr>]) -> Command {
        let mut command = self.command(argv);
        withhold(&mut command, &MODEL_KEYS);
        command
    }
}

/// `given`, less the usual means to push.
///
/// `remotes` holds the `url` and `pushurl` settings of the repository's remotes, and `empty` is a
/// folder in which `gh` will find no login.
fn unable_to_push(given: &Variables, remotes: &[(&str, &str)], empty: &Path) -> Variables {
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

    let mut kept = given.clone();
    kept.retain(|(name, _)| !is_withheld(name));
    kept.extend([
        ("GH_CONFIG_DIR".into(), empty.into()),
        ("GIT_CONFIG_COUNT".into(), settings.len().to_string().into()),
        ("GIT_EDITOR".into(), "true".into()),
        ("GIT_SSH_COMMAND".into(), "false".into()),
        ("GIT_TERMINAL_PROMPT".into(), "0".into()),
    ]);
    for (index, (key, value)) in settings.into_iter().enumerate() {
        kept.push((format!("GIT_CONFIG_KEY_{index}").into(), key.into()));
        kept.push((format!("GIT_CONFIG_VALUE_{index}").into(), value.into()));
    }
    kept
}

/// A rule matches by prefix, so it need not repeat a password.
fn up_to_credentials(address: &str) -> &str {
    match address.find("://") {
        Some(end) if address.starts_with("http") && address.contains('@') => &address[..end + 3],
        _ => address,
    }
}
