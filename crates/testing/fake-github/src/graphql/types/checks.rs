//! The rollup, check suites, check runs and statuses.

use std::collections::BTreeMap;

use super::scope::InRepo;
use crate::graphql::value::missing;
use crate::graphql::value::{Field, Problem, Value};
use crate::model::{
    Annotation, App, CheckRun, Commit, Row, Status, Step, Suite, WorkflowRun, combined_state,
};
use crate::node_id::NodeId;

impl<'a> InRepo<'a> {
    fn id_on(self, kind: &str, commit: &Commit, id: u64) -> String {
        self.id(kind, format_args!("{}_{id}", commit.oid))
    }

    pub(super) fn rollup(self, commit: &'a Commit) -> Option<Value<'a>> {
        commit.rows().next()?;
        Some(object!("StatusCheckRollup", |field| {
            "id" => self.id("SCR", &commit.oid),
            "commit" => self.commit(commit),
            "state" => combined_state(commit.rows()),
            "contexts" => self.contexts(commit, field),
        }))
    }

    fn contexts(self, commit: &'a Commit, field: Field<'_>) -> Value<'a> {
        let page =
            self.context.page("StatusCheckRollupContext", field, commit.rows(), move |row| {
                self.context.read_deeply(&commit.oid);
                match row {
                    Row::Check(suite, check) => self.check_run(commit, suite, check),
                    Row::Status(status) => self.status_context(commit, status),
                }
            });
        if matches!(page, Value::Problem(_)) {
            return page;
        }
        page.with(object!("StatusCheckRollupContextConnection", {
            "checkRunCount" => commit.checks().count(),
            "statusContextCount" => commit.statuses.len(),
            "checkRunCountsByState" => tally("CheckRunStateCount", commit.checks().map(|(_, check)| {
                check.conclusion.map_or(check.status.word(), |end| end.word()).replace("REQUESTED", "PENDING")
            })),
            "statusContextCountsByState" => {
                tally("StatusContextStateCount", commit.statuses.iter().map(|it| it.state.word().into()))
            },
        }))
    }

    pub(super) fn status(self, commit: &'a Commit) -> Option<Value<'a>> {
        commit.statuses.first()?;
        Some(object!("Status", |field| {
            "id" => self.id("STA", &commit.oid),
            "commit" => self.commit(commit),
            "state" => combined_state(commit.statuses.iter().map(Row::Status)),
            "contexts" => {
                Value::list(commit.statuses.iter().map(|it| self.status_context(commit, it)))
            },
            "context" => {
                let named = commit.statuses.iter().find(|it| field.admits("name", &it.context));
                named.map(|it| self.status_context(commit, it))
            },
            "combinedContexts" => self.contexts(commit, field),
        }))
    }

    pub(super) fn status_context(self, commit: &'a Commit, status: &'a Status) -> Value<'a> {
        object!("StatusContext", |field| {
            "id" => self.id_on("SC", commit, status.id),
            "commit" => self.commit(commit),
            "context" => &status.context,
            "state" => status.state,
            "description" => status.description.as_ref(),
            "targetUrl" => status.target_url.as_ref(),
            "creator" => self.context.actor(&status.creator),
            "createdAt" | "updatedAt" => status.created_at,
            "isRequired" => self.is_required(Row::Status(status), field),
        })
    }

    fn is_required(self, row: Row<'_>, field: Field<'_>) -> Result<bool, Problem> {
        let by_id = || NodeId::parse(field.text("pullRequestId")?)?.key.parse().ok();
        let number = field.number("pullRequestNumber").or_else(by_id).ok_or_else(|| Problem {
            kind: "UNPROCESSABLE",
            message: "A pull request ID or pull request number is required.".into(),
        })?;
        let pull = self.repo.pulls.get(&number);
        let pull =
            pull.ok_or_else(|| missing(format!("a PullRequest with the number of {number}")))?;
        Ok(self.repo.is_required(pull, row))
    }

    pub(super) fn suites(self, commit: &'a Commit, field: Field<'_>) -> Value<'a> {
        let filter = field.input("filterBy");
        let wanted = commit.suites.iter().filter(|suite| {
            let name = filter.and_then(|filter| filter.text("checkName"));
            filter.and_then(|filter| filter.number("appId")).is_none_or(|id| id == suite.app.id)
                && name.is_none_or(|name| suite.checks.iter().any(|check| check.name == name))
        });
        self.context.page("CheckSuite", field, wanted, move |suite| self.suite(commit, suite))
    }

    pub(super) fn suite(self, commit: &'a Commit, suite: &'a Suite) -> Value<'a> {
        object!("CheckSuite", |field| {
            "id" => self.id_on("CS", commit, suite.id),
            "databaseId" => suite.id,
            "status" => suite.state().0,
            "conclusion" => suite.state().1,
            "createdAt" => suite.created_at,
            "updatedAt" => suite.updated_at(),
            "url" => {
                self.url(&format!("/commit/{}/checks?check_suite_id={}", commit.oid, suite.id))
            },
            "commit" => self.commit(commit),
            "branch" => self.reference(&suite.branch),
            "repository" => self.repository(),
            "workflowRun" => self.workflow_run(commit, suite),
            "app" => if suite.app.private { self.context.refusal() } else { app(&suite.app) },
            "checkRuns" => {
                let filter = field.input("filterBy");
                let wanted = suite.checks.iter().filter(|check| filter.is_none_or(|filter| {
                    filter.admits("checkName", &check.name)
                        && filter.admits("status", check.status.word())
                        && filter.admits("statuses", check.status.word())
                        && filter.admits("conclusions", check.conclusion.map_or("", |it| it.word()))
                }));
                self.context.page("CheckRun", field, wanted, move |check| {
                    self.check_run(commit, suite, check)
                })
            },
        })
    }

    pub(super) fn workflow_run(self, commit: &'a Commit, suite: &'a Suite) -> Option<Value<'a>> {
        let run = suite.run.as_ref()?;
        Some(object!("WorkflowRun", {
            "id" => self.id_on("WFR", commit, suite.id),
            "databaseId" => run.id,
            "event" => &run.event,
            "runNumber" => run.number,
            "runAttempt" => run.attempt,
            "createdAt" => suite.created_at,
            "updatedAt" => suite.updated_at(),
            "url" => self.url(&format!("/actions/runs/{}", run.id)),
            "checkSuite" => self.suite(commit, suite),
            "workflow" => self.workflow(run),
            "file" => {
                object!("WorkflowRunFile", { "path" => format!(".github/workflows/{}", run.file_name()), })
            },
        }))
    }

    pub(super) fn workflow(self, run: &'a WorkflowRun) -> Value<'a> {
        object!("Workflow", {
            "id" => self.id("W", run.workflow_id),
            "databaseId" => run.workflow_id,
            "name" => &run.workflow,
            "state" => "ACTIVE",
            "url" => self.url(&format!("/actions/workflows/{}", run.file_name())),
            "resourcePath" => {
                format!("/{}/actions/workflows/{}", self.repo.full_name, run.file_name())
            },
        })
    }

    pub(super) fn check_run(
        self,
        commit: &'a Commit,
        suite: &'a Suite,
        check: &'a CheckRun,
    ) -> Value<'a> {
        let context = self.context;
        if check.forbidden {
            return context.refusal();
        }
        context.read_deeply(&commit.oid);
        object!("CheckRun", |field| {
            "id" => self.id_on("CR", commit, check.id),
            "databaseId" => check.id,
            "name" => &check.name,
            "status" => check.status,
            "conclusion" => check.conclusion,
            "startedAt" => check.started_at,
            "completedAt" => check.completed_at,
            "title" => check.title.as_ref(),
            "summary" => check.summary.as_ref(),
            "text" => check.text.as_ref(),
            "url" | "permalink" => self.url(&suite.page_of(check)),
            "detailsUrl" => {
                check.details_url.clone().unwrap_or_else(|| self.url(&suite.page_of(check)))
            },
            "checkSuite" => self.suite(commit, suite),
            "repository" => self.repository(),
            "isRequired" => self.is_required(Row::Check(suite, check), field),
            "annotations" => context.page("CheckAnnotation", field, &check.annotations, annotation),
            "steps" => context.page("CheckStep", field, (1..).zip(&check.steps), step),
        })
    }
}

pub(super) fn app(app: &App) -> Value<'_> {
    object!("App", {
        "id" => format!("A_0_{}", app.slug),
        "databaseId" => app.id,
        "slug" => &app.slug,
        "name" => &app.name,
    })
}

fn annotation(annotation: &Annotation) -> Value<'_> {
    object!("CheckAnnotation", {
        "annotationLevel" => &annotation.level,
        "message" => &annotation.message,
        "title" => annotation.title.as_ref(),
        "path" => &annotation.path,
        "location" => object!("CheckAnnotationSpan", {
            "start" | "end" => object!("CheckAnnotationPosition", { "line" => annotation.line, }),
        }),
    })
}

fn step((number, step): (u64, &Step)) -> Value<'_> {
    object!("CheckStep", {
        "number" => number,
        "name" => &step.name,
        "status" => step.status(),
        "conclusion" => step.conclusion,
        "startedAt" => step.started_at,
        "completedAt" => step.completed_at,
    })
}

fn tally<'a>(kind: &'static str, states: impl Iterator<Item = String>) -> Value<'a> {
    let mut counts = BTreeMap::<String, u64>::new();
    states.for_each(|state| *counts.entry(state).or_default() += 1);
    Value::list(
        counts
            .into_iter()
            .map(|(state, count)| object!(kind, { "state" => &state, "count" => count, })),
    )
}
