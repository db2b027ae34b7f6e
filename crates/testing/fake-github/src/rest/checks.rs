//! Check runs, check suites and statuses.

use serde_json::{Value, json};

use super::view::when;
use super::{Call, Reply, not_found, number, ok};
use crate::http::Response;
use crate::model::{App, CheckRun, Commit, Conclusion, Row, Suite, TokenKind, combined_state};
use crate::node_id;

impl Call<'_> {
    pub(super) fn find_check(&self, id: &str) -> Result<(&Commit, &Suite, &CheckRun), Response> {
        self.repo().find_check(number(id)?).ok_or_else(not_found)
    }

    pub(super) fn require_checks_access(&self) -> Result<(), Response> {
        if self.caller.kind == TokenKind::FineGrained { Err(self.refusal()) } else { Ok(()) }
    }

    pub(super) fn combined_status(&self, name: &str) -> Reply {
        let commit = self.commit(name)?;
        let state = combined_state(commit.statuses.iter().map(Row::Status)).lower();
        self.page_in(
            commit.statuses.iter().collect(),
            |status| {
                json!({
                    "id": status.id,
                    "context": status.context,
                    "state": status.state.lower(),
                    "description": status.description,
                    "target_url": status.target_url,
                    "created_at": when(status.created_at),
                    "updated_at": when(status.created_at),
                })
            },
            |page, total| {
                let state = state.replace("error", "failure");
                json!({ "state": state, "sha": commit.oid, "total_count": total, "statuses": page })
            },
        )
    }

    pub(super) fn check_runs(&self, name: &str) -> Reply {
        self.require_checks_access()?;
        let commit = self.commit(name)?;
        let wanted = commit.checks().filter(|(_, check)| {
            self.admits("check_name", &check.name) && self.admits("status", &check.status.lower())
        });
        self.page(Some("check_runs"), wanted.collect(), |(suite, it)| {
            self.show_check(commit, suite, it)
        })
    }

    pub(super) fn check_suites(&self, name: &str) -> Reply {
        self.require_checks_access()?;
        let commit = self.commit(name)?;
        self.page(Some("check_suites"), commit.suites.iter().collect(), |suite| {
            json!({
                "id": suite.id,
                "head_sha": commit.oid,
                "head_branch": suite.branch,
                "status": suite.state().0.lower(),
                "conclusion": suite.state().1.map(Conclusion::lower),
                "app": app(&suite.app),
                "latest_check_runs_count": suite.checks.len(),
                "created_at": when(suite.created_at),
                "updated_at": when(suite.updated_at()),
            })
        })
    }

    pub(super) fn check_run(&self, id: &str) -> Reply {
        self.require_checks_access()?;
        let (commit, suite, check) = self.find_check(id)?;
        ok(self.show_check(commit, suite, check))
    }

    pub(super) fn annotations(&self, id: &str) -> Reply {
        self.require_checks_access()?;
        self.page(None, self.find_check(id)?.2.annotations.iter().collect(), |annotation| {
            json!({
                "path": annotation.path,
                "start_line": annotation.line,
                "end_line": annotation.line,
                "annotation_level": annotation.level.to_lowercase(),
                "title": annotation.title,
                "message": annotation.message,
            })
        })
    }

    /// What a check run and a job have in common.
    pub(super) fn show_work(&self, commit: &Commit, suite: &Suite, check: &CheckRun) -> Value {
        json!({
            "id": check.id,
            "node_id": node_id::of("CR", self.repo(), format_args!("{}_{}", commit.oid, check.id)),
            "name": check.name,
            "head_sha": commit.oid,
            "status": check.status.lower(),
            "conclusion": check.conclusion.map(Conclusion::lower),
            "started_at": when(check.started_at),
            "completed_at": when(check.completed_at),
            "html_url": self.url(&suite.page_of(check)),
        })
    }

    fn show_check(&self, commit: &Commit, suite: &Suite, check: &CheckRun) -> Value {
        let mut shown = self.show_work(commit, suite, check);
        shown["details_url"] =
            check.details_url.clone().map_or(shown["html_url"].clone(), Into::into);
        shown["check_suite"] = json!({ "id": suite.id });
        shown["app"] = app(&suite.app);
        shown["output"] = json!({
            "title": check.title,
            "summary": check.summary,
            "text": check.text,
            "annotations_count": check.annotations.len(),
        });
        shown
    }
}

fn app(app: &App) -> Value {
    json!({ "id": app.id, "slug": app.slug, "name": app.name })
}
