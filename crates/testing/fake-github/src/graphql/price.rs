//! GitHub's limits on the size of a query, and its price in points.

use apollo_compiler::ExecutableDocument;
use apollo_compiler::ast::{self, Argument};
use apollo_compiler::collections::IndexMap;
use apollo_compiler::executable::{Field, Operation, Selection, SelectionSet};
use apollo_compiler::response::{JsonMap, JsonValue};
use serde_json::{Value, json};

const MAX_PAGE: i64 = 100;
const MAX_TYPE_LOOKUPS: usize = 2;
const MAX_NODES: u64 = 500_000;

#[derive(Clone, Copy)]
pub(super) struct Price {
    pub(super) points: u64,
    pub(super) nodes: u64,
    /// Whether `rateLimit(dryRun: true)` asks for the price alone.
    pub(super) dry_run: bool,
}

/// Prices an operation, or gives the error with which GitHub refuses it.
pub(super) fn price(
    document: &ExecutableDocument,
    operation: &Operation,
    variables: &JsonMap,
) -> Result<Price, Value> {
    let mut meter = Meter { document, variables, path: Vec::new(), requests: 0, nodes: 0 };
    meter.measure(&[&operation.selection_set], 1)?;
    if meter.nodes > MAX_NODES {
        let message = format!(
            "This query requests up to {} possible nodes which exceeds the maximum limit of 500,000.",
            meter.nodes
        );
        return Err(json!({ "type": "MAX_NODE_LIMIT_EXCEEDED", "message": message }));
    }
    let roots = meter.fields(&[&operation.selection_set]);
    if roots.values().filter(|fields| fields[0].name == "__type").count() > MAX_TYPE_LOOKUPS {
        let message = "Introspection fields may only be used 2 times.";
        return Err(json!({ "type": "INTROSPECTION_LIMIT_EXCEEDED", "message": message }));
    }
    let dry_run = roots.values().flatten().any(|field| {
        field.name == "rateLimit" && meter.argument(field, "dryRun") == JsonValue::Bool(true)
    });
    Ok(Price {
        points: (meter.requests.saturating_add(50) / 100).max(1),
        nodes: meter.nodes,
        dry_run,
    })
}

struct Meter<'a> {
    document: &'a ExecutableDocument,
    variables: &'a JsonMap,
    path: Vec<&'a str>,
    requests: u64,
    nodes: u64,
}

/// Selections of one field, keyed by its type and response key, so that repeats count once.
type Fields<'a> = IndexMap<(&'a str, &'a str), Vec<&'a Field>>;

impl<'a> Meter<'a> {
    /// Counts the connections in some selections, once for each parent that could exist.
    fn measure(&mut self, sets: &[&'a SelectionSet], parents: u64) -> Result<(), Value> {
        for ((_, key), fields) in self.fields(sets) {
            let inner: Vec<_> = fields.iter().map(|field| &field.selection_set).collect();
            self.path.push(key);
            let size = self.fan_out(fields[0], &inner, parents)?;
            self.measure(&inner, parents.saturating_mul(size))?;
            self.path.pop();
        }
        Ok(())
    }

    /// How many objects a field can yield.
    fn fan_out(
        &mut self,
        field: &Field,
        inner: &[&'a SelectionSet],
        parents: u64,
    ) -> Result<u64, Value> {
        let name = &field.name;
        if let Some(ids) = self.argument(field, "ids").as_array().filter(|_| name == "nodes") {
            if ids.len() > MAX_PAGE as usize {
                let message = format!(
                    "You may not provide more than 100 node ids; you provided {}.",
                    ids.len()
                );
                return Err(self.refusal("ARGUMENT_LIMIT", message));
            }
            self.nodes += ids.len() as u64;
            return Ok(ids.len() as u64);
        }
        if !field.ty().inner_named_type().ends_with("Connection") {
            return Ok(1);
        }
        let bound = |side| Some((side, self.argument(field, side).as_i64()?));
        let lists = |fields: &Vec<&Field>| matches!(fields[0].name.as_str(), "nodes" | "edges");
        let size = match (bound("first"), bound("last")) {
            (Some(_), Some(_)) => {
                let message = format!(
                    "Passing both `first` and `last` to paginate the `{name}` connection is not supported."
                );
                return Err(self.refusal("INVALID_PAGINATION", message));
            }
            (Some((side, size)), _) | (_, Some((side, size))) if size > MAX_PAGE => {
                let message = format!(
                    "Requesting {size} records on the `{name}` connection exceeds the `{side}` limit of 100 records."
                );
                return Err(self.refusal("EXCESSIVE_PAGINATION", message));
            }
            (Some((side, size)), _) | (_, Some((side, size))) if size < 1 => {
                let message = format!("`{side}` on the `{name}` connection must be at least 1.");
                return Err(self.refusal("INVALID_PAGINATION", message));
            }
            (Some((_, size)), _) | (_, Some((_, size))) => size.unsigned_abs(),
            (None, None) if self.fields(inner).values().any(lists) => {
                let message = format!(
                    "You must provide a `first` or `last` value to properly paginate the `{name}` connection."
                );
                return Err(self.refusal("MISSING_PAGINATION_BOUNDARIES", message));
            }
            // A bare count needs no page, and `gh` relies on that.
            (None, None) => 0,
        };
        self.requests = self.requests.saturating_add(parents);
        self.nodes = self.nodes.saturating_add(parents.saturating_mul(size));
        Ok(size)
    }

    fn refusal(&self, kind: &str, message: String) -> Value {
        json!({ "type": kind, "path": self.path, "message": message })
    }

    fn fields(&self, sets: &[&'a SelectionSet]) -> Fields<'a> {
        let mut fields = Fields::default();
        sets.iter().for_each(|set| self.collect(set, &mut fields));
        fields
    }

    fn collect(&self, set: &'a SelectionSet, fields: &mut Fields<'a>) {
        for selection in set.selections.iter().filter(|selection| self.is_included(selection)) {
            match selection {
                Selection::Field(field) => {
                    let key = (set.ty.as_str(), field.response_key().as_str());
                    fields.entry(key).or_default().push(field);
                }
                Selection::InlineFragment(inline) => self.collect(&inline.selection_set, fields),
                Selection::FragmentSpread(spread) => {
                    self.collect(
                        &self.document.fragments[&spread.fragment_name].selection_set,
                        fields,
                    );
                }
            }
        }
    }

    fn is_included(&self, selection: &Selection) -> bool {
        let condition =
            |name| self.named(&selection.directives().get(name)?.arguments, "if").as_bool();
        condition("skip") != Some(true) && condition("include") != Some(false)
    }

    fn argument(&self, field: &Field, name: &str) -> JsonValue {
        self.named(&field.arguments, name)
    }

    fn named(&self, arguments: &[apollo_compiler::Node<Argument>], name: &str) -> JsonValue {
        match arguments.iter().find(|argument| argument.name == name).map(|it| &*it.value) {
            Some(ast::Value::Variable(name)) => {
                self.variables.get(name.as_str()).cloned().unwrap_or_default()
            }
            Some(ast::Value::Boolean(flag)) => (*flag).into(),
            Some(ast::Value::Int(int)) => int.try_to_i32().unwrap_or(i32::MAX).into(),
            Some(ast::Value::List(items)) => JsonValue::Array(vec![JsonValue::Null; items.len()]),
            _ => JsonValue::Null,
        }
    }
}
