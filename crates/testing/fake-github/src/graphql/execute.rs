//! Runs an operation.

use apollo_compiler::resolvers::{FieldError, ObjectValue, ResolveInfo, ResolvedValue};
use serde_json::json;

use super::mutation::{self, Outcomes};
use super::resolver::Context;
use super::{Prepared, types};
use crate::fault::bad_gateway;
use crate::http::Response;
use crate::model::{Token, World};

pub(crate) fn execute(world: &mut World, caller: &Token, prepared: &Prepared) -> Response {
    let price = prepared.price;
    world.graphql_budget.used += if price.dry_run { 0 } else { price.points };
    let outcomes =
        prepared.operation.is_mutation().then(|| mutation::apply(world, caller, prepared));

    let context = Context::new(world, caller, price);
    let response = prepared.run(&Root { context: &context, outcomes });
    if context.has_read_too_deeply() {
        return bad_gateway();
    }
    let data = serde_json::to_string(&response.data).expect("JSON can be written");
    let errors: Vec<_> = response.errors.iter().map(|error| context.reword(error)).collect();
    Response::json_text(
        200,
        match errors[..] {
            [] => format!(r#"{{"data":{data}}}"#),
            _ => format!(r#"{{"data":{data},"errors":{}}}"#, json!(errors)),
        },
    )
}

struct Root<'a> {
    context: &'a Context<'a>,
    /// What a mutation did, by response key.
    outcomes: Option<Outcomes>,
}

impl ObjectValue for Root<'_> {
    fn type_name(&self) -> &str {
        if self.outcomes.is_some() { "Mutation" } else { "Query" }
    }

    fn resolve_field<'r>(
        &'r self,
        info: &'r ResolveInfo<'r>,
    ) -> Result<ResolvedValue<'r>, FieldError> {
        let context = self.context;
        if context.price.dry_run && info.field_name() != "rateLimit" {
            return Ok(ResolvedValue::SkipForPartialExecution);
        }
        context.field(self.type_name(), info, |field| match &self.outcomes {
            None => types::query(context, field),
            Some(outcomes) => mutation::payload(context, info, outcomes),
        })
    }
}
