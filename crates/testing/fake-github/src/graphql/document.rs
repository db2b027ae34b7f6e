//! From a request's body to a validated, priced operation.

use std::collections::HashMap;
use std::sync::Arc;

use apollo_compiler::executable::Operation;
use apollo_compiler::request::coerce_variable_values;
use apollo_compiler::response::JsonMap;
use apollo_compiler::validation::{DiagnosticList, Valid};
use apollo_compiler::{ExecutableDocument, Node, ast};
use serde::Deserialize;
use serde_json::{Value, json};

use super::price::{Price, price};
use super::schema::Api;
use super::undefined::undefined_names;
use crate::{Request, World};

/// How many validated documents are remembered. Clients send a few of them over and over.
const CACHE_SIZE: usize = 64;

/// The schema in force, and the documents that have been validated against it.
#[derive(Default)]
pub(crate) struct Documents {
    api: Option<(Vec<String>, Arc<Api>)>,
    valid: HashMap<String, Arc<Valid<ExecutableDocument>>>,
}

/// An operation that is ready to run.
pub(crate) struct Prepared {
    pub(super) api: Arc<Api>,
    pub(super) document: Arc<Valid<ExecutableDocument>>,
    pub(super) operation: Node<Operation>,
    pub(super) variables: Valid<JsonMap>,
    pub(super) price: Price,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope {
    query: String,
    operation_name: Option<String>,
    variables: Option<JsonMap>,
}

impl Documents {
    /// Notes the operation in `request`. An error is the body of the reply that rejects it.
    pub(crate) fn prepare(
        &mut self,
        world: &World,
        request: &mut Request,
    ) -> Result<Prepared, String> {
        self.try_prepare(world, request).map_err(|errors| json!({ "errors": errors }).to_string())
    }

    fn try_prepare(
        &mut self,
        world: &World,
        request: &mut Request,
    ) -> Result<Prepared, Vec<Value>> {
        request.is_write = false;
        let envelope: Envelope = serde_json::from_str(&request.body)
            .map_err(|_| plain("A query attribute must be specified and must be a string."))?;
        request.operation.clone_from(&envelope.operation_name);
        request.is_write = envelope.query.trim_start().starts_with("mutation");

        let api = self.api(world);
        let document = self.validate(&api, envelope.query)?;
        let operation = document.operations.get(envelope.operation_name.as_deref());
        let operation = operation.map_err(|error| plain(error.message()))?.clone();
        request.operation = operation.name.as_ref().map(ToString::to_string);
        request.is_write = operation.is_mutation();
        if request.is_write {
            let fields = operation.root_fields(&document);
            request.mutations = fields.map(|field| field.name.to_string()).collect();
        }
        let variables = envelope.variables.unwrap_or_default();
        let variables = coerce_variable_values(&api.schema, &operation, &variables)
            .map_err(|error| plain(error.message()))?;
        let price = price(&document, &operation, &variables).map_err(|error| vec![error])?;
        Ok(Prepared { api, document, operation, variables, price })
    }

    fn api(&mut self, world: &World) -> Arc<Api> {
        let missing = &world.missing_fields;
        if self.api.take_if(|(built_for, _)| built_for != missing).is_some() {
            self.valid.clear();
        }
        Arc::clone(&self.api.get_or_insert_with(|| (missing.clone(), Api::without(missing))).1)
    }

    fn validate(
        &mut self,
        api: &Api,
        query: String,
    ) -> Result<Arc<Valid<ExecutableDocument>>, Vec<Value>> {
        if let Some(document) = self.valid.get(&query) {
            return Ok(Arc::clone(document));
        }
        let syntax = ast::Document::parse(&query, "query").map_err(|it| diagnostics(&it.errors))?;
        let undefined = undefined_names(&api.schema, &syntax);
        if !undefined.is_empty() {
            return Err(undefined);
        }
        let document = Arc::new(match syntax.to_executable_validate(&api.schema) {
            Ok(document) => document,
            Err(invalid) if is_tolerated(&invalid.errors) => Valid::assume_valid(invalid.partial),
            Err(invalid) => return Err(diagnostics(&invalid.errors)),
        });
        if self.valid.len() >= CACHE_SIZE {
            self.valid.clear();
        }
        self.valid.insert(query, Arc::clone(&document));
        Ok(document)
    }
}

/// GitHub lets two members of a union answer to one name with different types. `gh` depends on
/// that for `User.name`, which is nullable, and `Team.name`, which is not.
fn is_tolerated(list: &DiagnosticList) -> bool {
    list.iter().all(|it| it.error.unstable_error_name() == Some("ConflictingFieldType"))
}

fn plain(message: impl ToString) -> Vec<Value> {
    vec![json!({ "message": message.to_string() })]
}

fn diagnostics(list: &DiagnosticList) -> Vec<Value> {
    list.iter().map(|diagnostic| json!(diagnostic.to_json())).collect()
}
