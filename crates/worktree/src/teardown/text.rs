//! A report as text.

use std::fmt;

use drover_facts::one_line;

use super::report::{Checkout, Held, Kind, Reason, Removed, TeardownReport};

impl fmt::Display for TeardownReport {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines: Vec<String> = self.removed.iter().map(|gone| self.removal(gone)).collect();
        lines.extend(self.notes.iter().map(|note| format!("note: {note}")));
        match &self.checkout {
            Checkout::Reconciled { branch, commit, replaced } => {
                let (replace, be) =
                    if self.dry_run { ("would replace", "would be") } else { ("replaced", "is") };
                let swap = |path| format!("{replace} untracked {path} with its identical copy");
                lines.extend(replaced.iter().map(swap));
                lines.push(format!("checkout {be} on {branch} at {}", short(commit)));
            }
            Checkout::Held { detail } => lines.push(format!("checkout left as it is: {detail}")),
            Checkout::Failed { detail } => {
                lines.push(format!("checkout cannot be fast-forwarded: {detail}"));
            }
        }
        lines.push("== residual ==".into());
        lines.extend(self.held.iter().map(|Held { kind, name, reason, detail }| {
            format!("held {kind} {name} ({reason}): {detail}")
        }));
        lines.extend(self.held.iter().find_map(advice).map(|advice| format!("next: {advice}")));
        let (swept, held) = (self.removed.len(), self.held.len());
        lines.push(format!("swept {swept}, held {held}, stashes {}", self.stashes));
        let lines: Vec<_> = lines.iter().map(|line| one_line(line)).collect();
        formatter.write_str(&lines.join("\n"))
    }
}

impl TeardownReport {
    fn removal(&self, Removed { kind, name, commit, detail }: &Removed) -> String {
        let verb = if self.dry_run { "would remove" } else { "removed" };
        let command = match kind {
            Kind::Worktree => "git worktree add",
            Kind::Branch => "git branch",
        };
        // The command is meant to be pasted, and a branch's name may hold `$` or `;`.
        let word = shlex::try_quote(name).unwrap_or_default();
        format!("{verb} {kind} {name} ({detail}); restore: {command} {word} {commit}")
    }
}

/// For the holds whose own line does not say what to do.
fn advice(held: &Held) -> Option<&'static str> {
    match (held.kind, held.reason) {
        (Kind::Worktree, Reason::Dirty | Reason::Unpushed | Reason::NotLanded) => {
            Some("land a held worktree's work, or give it up with pr-teardown --force PATH")
        }
        (Kind::Branch, Reason::Unpushed | Reason::NotLanded) => {
            Some("land a held branch's work, or give it up with git branch -D NAME")
        }
        (Kind::Branch, Reason::CheckedOut) => {
            Some("leave the held branch, or run pr-teardown on its worktree from another folder")
        }
        _ => None,
    }
}

fn short(commit: &str) -> &str {
    commit.get(..8).unwrap_or(commit)
}
