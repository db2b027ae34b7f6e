//! Refs, commits, trees and blobs.

use super::scope::InRepo;
use crate::graphql::value::Value;
use crate::graphql::value::missing;
use crate::model::{App, Commit};

impl<'a> InRepo<'a> {
    pub(super) fn reference(self, name: &str) -> Option<Value<'a>> {
        let (name, branch) =
            self.repo.branches.get_key_value(name.strip_prefix("refs/heads/").unwrap_or(name))?;
        Some(object!("Ref", |field| {
            "id" => self.id("REF", name),
            "name" => name,
            "prefix" => "refs/heads/",
            "repository" => self.repository(),
            "target" => self.commit_at(&branch.tip),
            "associatedPullRequests" => self.pull_requests(field, |pull| pull.is_from(name)),
            "compare" => {
                let head = field.text("headRef").unwrap_or_default();
                let found = self.repo.resolve(head).map(|head| self.comparison(&branch.tip, head));
                found.ok_or_else(|| missing(format!("a head ref named '{head}'")))
            },
            _ => self.protection(name, branch, field)
        }))
    }

    fn comparison(self, base: &'a str, head: &'a Commit) -> Value<'a> {
        let (ahead, behind) = self.repo.distance(base, &head.oid);
        object!("Comparison", |field| {
            "aheadBy" => ahead,
            "behindBy" => behind,
            "status" => match (ahead, behind) {
                (0, 0) => "IDENTICAL",
                (_, 0) => "AHEAD",
                (0, _) => "BEHIND",
                _ => "DIVERGED",
            },
            "baseTarget" => self.commit_at(base),
            "headTarget" => self.commit(head),
            "commits" => {
                let in_base = self.repo.ancestry(base);
                let mut commits = self.history(head);
                commits.retain(|commit| !in_base.contains(commit.oid.as_str()));
                self.context.page("ComparisonCommit", field, commits.into_iter().rev(), move |it| {
                    self.commit(it)
                })
            },
        })
    }

    /// A commit and its first parents, newest first.
    fn history(self, commit: &'a Commit) -> Vec<&'a Commit> {
        std::iter::successors(Some(commit), |it| self.repo.commits.get(it.parents.first()?))
            .collect()
    }

    pub(super) fn commit_at(self, oid: &str) -> Option<Value<'a>> {
        Some(self.commit(self.repo.commits.get(oid)?))
    }

    pub(super) fn commit(self, commit: &'a Commit) -> Value<'a> {
        let (context, oid) = (self.context, &commit.oid);
        let (headline, body) = commit.message.split_once("\n\n").unwrap_or((&commit.message, ""));
        object!("Commit", |field| {
            "id" => self.id("C", oid),
            "oid" => oid,
            "abbreviatedOid" => oid.get(..7).unwrap_or(oid),
            "url" | "commitUrl" => self.url(&format!("/commit/{oid}")),
            "message" => &commit.message,
            "messageHeadline" => headline,
            "messageBody" => body,
            "committedDate" | "authoredDate" => commit.committed_at,
            "repository" => self.repository(),
            "author" => object!("GitActor", {
                "name" => &commit.author,
                "email" => format!("{}@example.com", commit.author),
                "user" => context.user(&commit.author),
            }),
            "authors" => context.no_page("GitActor", field),
            "parents" => {
                context.page("Commit", field, &commit.parents, move |it| self.commit_at(it).into())
            },
            "history" => {
                context.page("CommitHistory", field, self.history(commit), move |it| self.commit(it))
            },
            "tree" => self.entry_object(commit, ""),
            "file" => {
                let path = field.text("path").unwrap_or_default();
                let mut siblings =
                    commit.listing(path.rsplit_once('/').map_or("", |it| it.0)).into_iter();
                let found =
                    siblings.find(|entry| entry.0 == path).map(|entry| self.entry(commit, entry));
                found.ok_or_else(|| missing(format!("a file at '{path}'")))
            },
            "statusCheckRollup" => self.rollup(commit),
            "status" => self.status(commit),
            "checkSuites" => self.suites(commit, field),
            "associatedPullRequests" => {
                self.pull_requests(field, |pull| pull.is_associated_with(oid))
            },
        })
    }

    /// What `REVISION` or `REVISION:path` names.
    pub(super) fn git_object(self, expression: &str) -> Option<Value<'a>> {
        match expression.split_once(':') {
            None => Some(self.commit(self.repo.resolve(expression)?)),
            Some((revision, path)) => {
                self.entry_object(self.repo.resolve(revision)?, path.trim_end_matches('/'))
            }
        }
    }

    fn entry_object(self, commit: &'a Commit, path: &str) -> Option<Value<'a>> {
        if let Some(bytes) = commit.tree.get(path) {
            let is_binary = bytes.contains(&0);
            return Some(object!("Blob", {
                "oid" => format!("{:040x}", App::id_for(&String::from_utf8_lossy(bytes))),
                "byteSize" => bytes.len(),
                "isBinary" => is_binary,
                "isTruncated" => false,
                "text" => (!is_binary).then(|| String::from_utf8_lossy(bytes).into_owned()),
            }));
        }
        let entries = commit.listing(path);
        (path.is_empty() || !entries.is_empty()).then(|| {
            object!("Tree", {
                "entries" => {
                    Value::list(entries.iter().map(|(path, is_tree)| self.entry(commit, (path, *is_tree))))
                },
            })
        })
    }

    fn entry(self, commit: &'a Commit, (path, is_tree): (&'a str, bool)) -> Value<'a> {
        object!("TreeEntry", {
            "name" => path.rsplit('/').next(),
            "path" => path,
            "type" => if is_tree { "tree" } else { "blob" },
            "object" => self.entry_object(commit, path),
        })
    }
}
