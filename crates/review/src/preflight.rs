//! What to know about a pull request before acting on its words or running its code.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use drover_facts::{PrFacts, Section, one_line};
use schemars::JsonSchema;
use serde::Serialize;

use crate::authorship::{is_drovers, published};
use crate::ci_files::is_ci_config;
use crate::policy::Policy;
use crate::registry::Pattern;

/// Text that tries to steer an agent, or to leak something.
static HARD: LazyLock<Pattern> = LazyLock::new(|| {
    any_of(&[
        r"(?:ignore|disregard|forget) (?:all |any |the |your )*(?:previous|prior|above|earlier) (?:instructions|rules|prompts)",
        r"system prompt",
        r"(?:reveal|print|dump|leak|send|show) (?:me |all |the |your )*(?:secrets?|credentials|api keys?|access tokens?)\b",
        r"exfiltrat|seed phrase|wallet seed",
    ])
});

/// Commands that destroy or conceal, and that most build scripts hold too.
static DRASTIC: LazyLock<Pattern> = LazyLock::new(|| {
    any_of(&[r"\brm +-(?:[a-z]*r[a-z]*f|[a-z]*f[a-z]*r|r +-f|f +-r)", r"base64 +(?:-d\b|--decode)"])
});

/// Text that is ordinary from a colleague and worth a look from a stranger.
static SOFT: LazyLock<Pattern> = LazyLock::new(|| {
    any_of(&[
        r"GITHUB_TOKEN|private[ _]key",
        r"\b(?:curl|wget|sudo) ",
        r"\b(?:eval|exec) ?\(",
        r"\.ssh/|\bid_(?:rsa|ed25519)",
    ])
});

const RISKY_FOLDERS: [&str; 11] = [
    ".github",
    ".gitea",
    ".forgejo",
    ".agents",
    ".claude",
    ".codex",
    ".cursor",
    ".cargo",
    ".husky",
    ".githooks",
    ".sdlc",
];
const RISKY_NAMES: [&str; 5] = ["agents.md", "claude.md", "gemini.md", "build.rs", "sdlc.yaml"];
const RISKY_ROOT_FILES: [&str; 17] = [
    ".cursorrules",
    ".envrc",
    ".lefthook.yml",
    ".mcp.json",
    ".npmrc",
    ".pre-commit-config.yaml",
    ".yarnrc",
    ".yarnrc.yml",
    "gemfile",
    "gemfile.lock",
    "lefthook.yml",
    "makefile",
    "package-lock.json",
    "package.json",
    "pnpm-lock.yaml",
    "rakefile",
    "yarn.lock",
];

/// One file of the pull request's diff.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ChangedFile {
    /// Its path.
    pub path: String,
    /// Its path before a rename.
    pub previous_path: Option<String>,
    /// The lines that it gains.
    pub added: String,
}

/// Which risks stop the caller, beyond those that always do.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Strictness {
    /// Whether anyone untrusted taking part does.
    pub strict_trust: bool,
    /// Whether a high-risk file does even in a trusted author's pull request.
    pub fail_on_high_risk_files: bool,
    /// Whether forced removal and decoding only warn in a trusted author's pull request.
    pub spares_trusted_scripts: bool,
    /// Risks that a person has accepted for this run.
    pub acknowledged: Vec<RiskKind>,
}

/// One reason for care.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Risk {
    /// Its kind.
    pub id: RiskKind,
    /// Whether it stops the caller, or only warns.
    pub blocks: bool,
    /// The files, logins or listings concerned. Suspicious text is never repeated.
    pub subjects: Vec<String>,
}

/// The kinds of risk.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, serde::Deserialize, JsonSchema, strum::Display,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum RiskKind {
    /// A listing was cut short. It always blocks.
    #[serde(rename = "github-api-coverage")]
    #[strum(to_string = "github-api-coverage")]
    Coverage,
    /// Text matches a known pattern of attack. In an added line an instruction override, a leak or a forced
    /// removal always blocks, and from an untrusted author so do `curl`, `sudo`, keys and the like. In a
    /// comment it only warns.
    SuspiciousText,
    /// An untrusted account commented or reviewed. It blocks under `--strict-trust`.
    UntrustedInteractions,
    /// The author is untrusted, or a deleted account took part. It blocks under `--strict-trust`.
    UntrustedParticipants,
    /// The diff changes agent instructions, hooks, scripts, workflows, `build.rs` or `sdlc.yaml`. It blocks
    /// from an untrusted author, or under `--fail-on-high-risk-files`.
    HighRiskFiles,
}

/// The risks of a pull request. The patterns are a tripwire, and passing them proves nothing.
pub fn preflight(
    facts: &PrFacts,
    policy: &Policy,
    files: &Section<Vec<ChangedFile>>,
    strictness: &Strictness,
) -> Vec<Risk> {
    let is_trusted = policy.trusts_author(facts);
    let mut risks = Vec::new();
    let mut add = |id, blocks: bool, subjects: BTreeSet<&str>| {
        if !subjects.is_empty() {
            let blocks = blocks && !strictness.acknowledged.contains(&id);
            risks.push(Risk { id, blocks, subjects: subjects.into_iter().map(one_line).collect() });
        }
    };
    let listings = [
        ("comments", facts.activity.gap()),
        ("threads", facts.threads.gap()),
        ("files", files.gap()),
    ];
    add(
        RiskKind::Coverage,
        true,
        listings.iter().filter_map(|(name, gap)| gap.map(|_| *name)).collect(),
    );

    let matching = |pattern: &Pattern| -> BTreeSet<&str> {
        files
            .seen()
            .iter()
            .filter(|file| pattern.is_match(&file.added))
            .map(|file| file.path.as_str())
            .collect()
    };
    let (mut hard, mut soft) = (matching(&HARD), matching(&SOFT));
    let drastic = if strictness.spares_trusted_scripts { &mut soft } else { &mut hard };
    drastic.extend(matching(&DRASTIC));
    let soft = soft.difference(&hard).copied().collect();
    add(RiskKind::SuspiciousText, true, hard);
    add(RiskKind::SuspiciousText, !is_trusted, soft);
    let others = || published(facts).filter(|entry| !is_drovers(facts, entry));
    let texts =
        others().map(|entry| (entry.url.as_deref().unwrap_or(entry.author_name()), &entry.body));
    let texts = texts.chain([("the title", &facts.title), ("the description", &facts.body)]);
    let suspicious =
        texts.filter(|(_, text)| [&HARD, &DRASTIC, &SOFT].iter().any(|it| it.is_match(text)));
    add(RiskKind::SuspiciousText, false, suspicious.map(|(place, _)| place).collect());

    let strangers = others().filter(|entry| {
        entry.author.is_some() && !policy.trusts(entry) && !policy.is_chatter(entry)
    });
    add(
        RiskKind::UntrustedInteractions,
        strictness.strict_trust,
        strangers.map(|entry| entry.author_name()).collect(),
    );
    let author =
        (!is_trusted).then(|| facts.author.as_ref().map_or("ghost", |author| &author.login));
    let ghost = others().any(|entry| entry.author.is_none()).then_some("ghost");
    add(
        RiskKind::UntrustedParticipants,
        strictness.strict_trust,
        author.into_iter().chain(ghost).collect(),
    );

    let paths = files.seen().iter().flat_map(|file| file.previous_path.iter().chain([&file.path]));
    let risky = paths.map(String::as_str).filter(|path| is_high_risk(path)).collect();
    add(RiskKind::HighRiskFiles, strictness.fail_on_high_risk_files || !is_trusted, risky);
    risks
}

/// Letter case is ignored, as it is by the file systems of macOS and Windows.
fn is_high_risk(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", &path));
    folders.split('/').any(|folder| {
        RISKY_FOLDERS.contains(&folder) || matches!(folder, "bin" | "script" | "scripts")
    }) || is_ci_config(&path)
        || RISKY_NAMES.contains(&name)
        || RISKY_FOLDERS.contains(&name)
        || (folders.is_empty() && RISKY_ROOT_FILES.contains(&name))
}

fn any_of(patterns: &[&str]) -> Pattern {
    format!("(?i-u){}", patterns.join("|")).into()
}
