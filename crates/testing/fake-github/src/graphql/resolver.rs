//! Joins the model's values to apollo-compiler's executor.

use std::cell::RefCell;
use std::collections::HashSet;

use apollo_compiler::resolvers::{Execution, FieldError, ObjectValue, ResolveInfo, ResolvedValue};
use apollo_compiler::response::{ExecutionResponse, GraphQLError};
use serde_json::json;

use super::Prepared;
use super::price::Price;
use super::value::{Field, Problem, Resolve, Value};

use crate::model::{Token, TokenKind, World};

/// The executor's errors hold only text, so a problem travels through it as its index in these.
const MARK: char = '\u{1}';

const HIDDEN_FROM_FINE_GRAINED: [&str; 6] = [
    "Ref.branchProtectionRule",
    "Commit.statusCheckRollup",
    "Commit.checkSuites",
    "PullRequest.statusCheckRollup",
    "CheckRun",
    "CheckSuite",
];

/// What the resolvers of one request share.
pub(super) struct Context<'a> {
    pub(super) world: &'a World,
    pub(super) caller: &'a Token,
    pub(super) price: Price,
    /// The commits whose checks, or whose pull request's threads, have been read.
    deep: RefCell<HashSet<String>>,
    forbidden: Vec<&'a str>,
    problems: RefCell<Vec<Problem>>,
}

impl Prepared {
    pub(super) fn run(&self, root: &dyn ObjectValue) -> ExecutionResponse {
        Execution::new(&self.api.schema, &self.document)
            .operation(&self.operation)
            .implementers_map(&self.api.implementers)
            .coerced_variable_values(&self.variables)
            .enable_schema_introspection(true)
            .execute_sync(root)
            .expect("the operation and its variables have been checked")
    }
}

impl<'a> Context<'a> {
    pub(super) fn new(world: &'a World, caller: &'a Token, price: Price) -> Self {
        let mut forbidden: Vec<&str> = world.forbidden.iter().map(String::as_str).collect();
        match caller.kind {
            TokenKind::Classic => {}
            TokenKind::FineGrained => forbidden.extend(HIDDEN_FROM_FINE_GRAINED),
            TokenKind::Installation => forbidden.push("Ref.branchProtectionRule"),
        }
        Self {
            world,
            caller,
            price,
            forbidden,
            deep: RefCell::default(),
            problems: RefCell::default(),
        }
    }

    pub(super) fn has_read_too_deeply(&self) -> bool {
        self.world.max_deep_prs.is_some_and(|most| self.deep.borrow().len() > most)
    }

    pub(super) fn read_deeply(&self, oid: &str) {
        if self.world.max_deep_prs.is_some() {
            self.deep.borrow_mut().insert(oid.into());
        }
    }

    pub(super) fn refusal(&self) -> Value<'a> {
        Problem { kind: "FORBIDDEN", message: self.caller.refusal().into() }.into()
    }

    fn forbids(&self, what: impl FnOnce() -> String) -> bool {
        !self.forbidden.is_empty() && self.forbidden.contains(&what().as_str())
    }

    pub(super) fn reword(&self, error: &GraphQLError) -> serde_json::Value {
        let mut reworded = json!(error);
        let index = error.message.split(MARK).nth(1).and_then(|index| index.parse::<usize>().ok());
        if let Some(index) = index {
            let problem = &self.problems.borrow()[index];
            reworded["type"] = problem.kind.into();
            reworded["message"] = problem.message.as_str().into();
        }
        reworded
    }

    fn mark(&self, problem: Problem) -> String {
        let mut problems = self.problems.borrow_mut();
        problems.push(problem);
        format!("{MARK}{}{MARK}", problems.len() - 1)
    }

    /// Reads one field of an object of type `owner`.
    pub(super) fn field<'r>(
        &'a self,
        owner: &str,
        info: &ResolveInfo<'_>,
        read: impl FnOnce(Field<'_>) -> Value<'a>,
    ) -> Result<ResolvedValue<'r>, FieldError>
    where
        'a: 'r,
    {
        let name = info.field_name();
        let value = match self.forbids(|| format!("{owner}.{name}")) {
            true => self.refusal(),
            false => read(Field { name, arguments: info.arguments() }),
        };
        let problem = match value {
            Value::Problem(problem) => problem,
            Value::Unmodelled if info.field_definition().ty.is_non_null() || owner == "Query" => {
                Problem {
                    kind: "NOT_MODELLED",
                    message: format!("The fake GitHub does not model {owner}.{name}"),
                }
            }
            Value::List(mut items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    if self.forbids(|| format!("{owner}.{name}.{index}")) {
                        *item = self.refusal();
                    }
                }
                return Ok(self.lower(Value::List(items)));
            }
            value => return Ok(self.lower(value)),
        };
        Err(FieldError { message: self.mark(problem) })
    }

    fn lower<'r>(&'a self, value: Value<'a>) -> ResolvedValue<'r>
    where
        'a: 'r,
    {
        match value {
            Value::Leaf(json) => ResolvedValue::Leaf(json),
            Value::Unmodelled => ResolvedValue::null(),
            Value::List(items) => {
                ResolvedValue::list(items.into_iter().map(|item| self.lower(item)))
            }
            Value::Object(name, _) if self.forbids(|| name.clone()) => self.lower(self.refusal()),
            Value::Object(name, resolve) => {
                ResolvedValue::object(Bound { context: self, name, resolve })
            }
            // An error from a list's iterator would null the whole list. An object of a type that
            // does not exist nulls only its own element, and the error quotes the type's name.
            Value::Problem(problem) => {
                self.lower(Value::object(self.mark(problem), |_| Value::NULL))
            }
        }
    }
}

struct Bound<'a> {
    context: &'a Context<'a>,
    name: String,
    resolve: Resolve<'a>,
}

impl ObjectValue for Bound<'_> {
    fn type_name(&self) -> &str {
        &self.name
    }

    fn resolve_field<'r>(
        &'r self,
        info: &'r ResolveInfo<'r>,
    ) -> Result<ResolvedValue<'r>, FieldError> {
        self.context.field(&self.name, info, &self.resolve)
    }
}
