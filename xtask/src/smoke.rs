//! Reads a live forge with the real binaries, and reports whatever they could not make sense of.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use drover_facts::{
    Association, CheckState, MergeState, Mergeable, PrFacts, ReviewDecision, ReviewState,
};
use serde_json::Value;

use crate::ci::cargo;

/// The commands that write nothing to a forge, and the exit codes that are answers.
/// A reviewer is named so that its signs are read, whether or not it is installed.
const READERS: [(&str, &[i32]); 8] = [
    ("pr-ready --json", &[0, 11, 20, 26]),
    ("pr-classify", &[0]),
    ("pr-feedback --all --max-bytes 0", &[0]),
    ("pr-reviewers --once --reviewers codex", &[0, 3, 10, 20, 21, 22, 99]),
    ("pr-logs", &[0, 10]),
    ("pr-health", &[0]),
    ("pr-stack", &[0, 10, 11]),
    ("pr-watch --until checks --timeout 0", &[0, 20, 124]),
];

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The repository, read with the token that the binaries would use
    #[arg(value_name = "[HOST/]OWNER/REPO")]
    repo: String,
    /// The pull requests to read; by default the newest open ones
    prs: Vec<u64>,
    /// How many to read, if none is named
    #[arg(long, default_value_t = 3)]
    count: usize,
    /// Use the binaries in this folder, and build none
    #[arg(long, value_name = "FOLDER")]
    binaries: Option<PathBuf>,
}

struct Smoke<'a> {
    repo: &'a str,
    binaries: PathBuf,
    /// Where the binaries run, so that no checkout's state is touched.
    folder: &'a Path,
    problems: usize,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let binaries = match &options.binaries {
        Some(folder) => folder.canonicalize().context("cannot open the folder of binaries")?,
        None => {
            let programs = cargo::build(&["--locked", "--package=drover-cli", "--bins"])?;
            programs.first().and_then(|it| it.parent()).context("nothing was built")?.to_owned()
        }
    };
    let folder = tempfile::tempdir()?;
    let mut smoke = Smoke { repo: &options.repo, binaries, folder: folder.path(), problems: 0 };

    let named: String = options.prs.iter().map(|number| format!(" {number}")).collect();
    let status = smoke.check(&format!("pr-status --json{named}"), &[0, 11], |_| Vec::new())?;
    let status: Value = serde_json::from_str(&status).unwrap_or_default();
    let listed = status["prs"].as_array().into_iter().flatten();
    let listed: BTreeSet<u64> = listed.filter_map(|pr| pr["number"].as_u64()).collect();
    let count = if options.prs.is_empty() { options.count } else { listed.len() };
    for number in listed.iter().rev().take(count) {
        smoke.check(&format!("pr-ready --dump-state {number}"), &[0], doubts_about_facts)?;
        for (line, answers) in READERS {
            smoke.check(&format!("{line} {number}"), answers, doubts_about_answer)?;
        }
    }
    ensure!(smoke.problems == 0, "found {} problem(s); each is listed above", smoke.problems);
    ensure!(!listed.is_empty(), "{} has no open pull request; name a closed one", options.repo);
    println!("no errors, gaps or unknown words");
    Ok(())
}

impl Smoke<'_> {
    /// Runs a command, prints how it went, and gives its output.
    fn check(
        &mut self,
        line: &str,
        answers: &[i32],
        doubts: fn(&str) -> Vec<String>,
    ) -> Result<String> {
        let (name, arguments) = line.split_once(' ').unwrap_or((line, ""));
        let mut command = Command::new(self.binaries.join(name));
        command.args(arguments.split_whitespace()).args(["--repo", self.repo]);
        command.current_dir(self.folder).stdin(Stdio::null()).env_remove("PR_CHECK_CURSOR_DIR");
        let output = command.env("PR_CHECK_PROJECT_ROOT", self.folder).output();
        let output = output.with_context(|| format!("cannot run {name}"))?;
        let [stdout, stderr] =
            [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));

        let is_complaint = |line: &&str| line.starts_with("error:") || line.starts_with("warning:");
        let mut problems: Vec<_> = stderr.lines().filter(is_complaint).map(str::to_owned).collect();
        match output.status.code() {
            Some(code) if answers.contains(&code) => problems.extend(doubts(&stdout)),
            _ => problems.push(format!("it ended with {}", output.status)),
        }
        println!("{:7} {line}", if problems.is_empty() { "ok" } else { "PROBLEM" });
        problems.iter().for_each(|problem| println!("        {}", drover_facts::one_line(problem)));
        self.problems += problems.len();
        Ok(stdout.into_owned())
    }
}

/// What a command admits to in an answer that it still gave.
fn doubts_about_answer(stdout: &str) -> Vec<String> {
    let answer: Value = serde_json::from_str(stdout).unwrap_or_default();
    let notes = answer["notes"].as_array().into_iter().flatten().chain([&answer["fault"]]);
    let verdict = Some(stdout.trim_end()).filter(|line| line.starts_with("ERROR"));
    notes.filter_map(Value::as_str).chain(verdict).map(str::to_owned).collect()
}

fn doubts_about_facts(dump: &str) -> Vec<String> {
    let facts = match PrFacts::from_json(dump) {
        Ok(facts) => facts,
        Err(error) => return vec![format!("its own dump does not load: {error}")],
    };
    let gaps = [
        ("checks", facts.checks.rows.gap()),
        ("workflow runs", facts.checks.runs.gap()),
        ("rules", facts.rules.gap()),
        ("review requests", facts.review_requests.gap()),
        ("comments", facts.activity.gap()),
        ("threads", facts.threads.gap()),
        ("stack", facts.stack.gap()),
        ("policy", facts.policy.gap()),
    ];
    let gaps = gaps.into_iter().filter_map(|(part, gap)| Some(format!("gap in {part}: {}", gap?)));
    let words =
        unknown_words(&facts).into_iter().map(|(kind, word)| format!("unknown {kind}: {word}"));
    gaps.chain(words).collect()
}

fn unknown_words(facts: &PrFacts) -> BTreeSet<(&'static str, String)> {
    let mut words = BTreeSet::new();
    macro_rules! note {
        ($kind:literal, $type:ident, $values:expr) => {
            for value in $values {
                if let $type::Other(word) = value {
                    words.insert(($kind, word.clone()));
                }
            }
        };
    }
    let (checks, activity) = (&facts.checks, facts.activity.seen());
    note!("check state", CheckState, checks.rows.seen().iter().map(|row| &row.state));
    note!("run state", CheckState, checks.runs.seen().iter().map(|run| &run.state));
    note!("mergeability", Mergeable, [&facts.mergeable]);
    note!("merge state", MergeState, facts.merge_state_status.iter());
    note!("review decision", ReviewDecision, facts.review_decision.iter());
    note!("review state", ReviewState, activity.iter().flat_map(|it| &it.review_state));
    note!("association", Association, activity.iter().flat_map(|it| &it.association));
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gaps_and_unknown_words_are_reported() {
        let dump = r#"{"number": 1, "mergeStateStatus": "WOBBLY", "threads": {"unknown": "cut"}}"#;
        assert_eq!(
            doubts_about_facts(dump),
            ["gap in threads: cut", "unknown merge state: WOBBLY"]
        );
        assert_eq!(doubts_about_answer("ERROR no reply\n"), ["ERROR no reply"]);
        assert_eq!(doubts_about_answer(r#"{"fault": "no reply"}"#), ["no reply"]);
    }
}
