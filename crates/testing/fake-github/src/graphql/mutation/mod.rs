//! Mutations run in two passes: one changes the world, and one reads the payloads from it.

mod fields;

use std::cell::RefCell;
use std::collections::HashMap;

use apollo_compiler::resolvers::{FieldError, ObjectValue, ResolveInfo, ResolvedValue};

use super::Prepared;
use super::resolver::Context;
use super::types::node;
use super::value::{Field, Problem, Value};
use crate::model::{Token, World};

/// The fields of a payload that are set, each with the id of the node that it holds.
type Payload = Vec<(&'static str, String)>;

/// What each top-level field did, by response key.
pub(super) type Outcomes = HashMap<String, Result<Payload, Problem>>;

pub(super) fn apply(world: &mut World, caller: &Token, prepared: &Prepared) -> Outcomes {
    let pass = FirstPass { world: RefCell::new(world), caller, outcomes: RefCell::default() };
    prepared.run(&pass);
    pass.outcomes.into_inner()
}

pub(super) fn payload<'a>(
    context: &'a Context<'a>,
    info: &ResolveInfo<'_>,
    outcomes: &Outcomes,
) -> Value<'a> {
    let nodes = match &outcomes[info.field_selections()[0].response_key().as_str()] {
        Ok(nodes) => nodes.clone(),
        Err(problem) => return problem.clone().into(),
    };
    let input = Field { name: info.field_name(), arguments: info.arguments() }.input("input");
    let echo = input.and_then(|input| input.text("clientMutationId")).map(str::to_owned);
    object!(info.field_definition().ty.inner_named_type().as_str(), |field| {
        "clientMutationId" => echo.as_ref(),
        "actor" => context.actor(&context.caller.login),
        _ => match nodes.iter().find(|(name, _)| *name == field.name) {
            Some(("commentEdge", id)) => {
                let id = id.clone();
                object!("IssueCommentEdge", { "node" => node(context, &id), })
            }
            // What a mutation has removed is null, not an error.
            Some((_, id)) => match node(context, id) {
                Value::Problem(_) => Value::NULL,
                found => found,
            },
            None => Value::Unmodelled,
        }
    })
}

struct FirstPass<'a> {
    world: RefCell<&'a mut World>,
    caller: &'a Token,
    outcomes: RefCell<Outcomes>,
}

impl ObjectValue for FirstPass<'_> {
    fn type_name(&self) -> &str {
        "Mutation"
    }

    fn resolve_field<'a>(
        &'a self,
        info: &'a ResolveInfo<'a>,
    ) -> Result<ResolvedValue<'a>, FieldError> {
        let field = Field { name: info.field_name(), arguments: info.arguments() };
        let mut world = self.world.borrow_mut();
        let outcome = if world.forbidden.contains(&format!("Mutation.{}", field.name)) {
            Err(Problem { kind: "FORBIDDEN", message: self.caller.refusal().into() })
        } else {
            fields::perform(&mut world, self.caller, field.input("input").unwrap_or(field))
        };
        let key = info.field_selections()[0].response_key().to_string();
        self.outcomes.borrow_mut().insert(key, outcome);
        Ok(ResolvedValue::SkipForPartialExecution)
    }
}
