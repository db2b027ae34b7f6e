//! What each mutation asks of the model.

use super::Payload;
use crate::graphql::value::{Field, Problem};
use crate::model::{Token, World};
use crate::node_id::{self, NodeId};

pub(super) fn write(
    world: &mut World,
    caller: &Token,
    input: Field<'_>,
) -> Result<Payload, Problem> {
    if input.name != "addComment" {
        let message = format!("The fake GitHub does not model Mutation.{}", input.name);
        return Err(Problem { kind: "NOT_MODELLED", message });
    }
    let (text, body) =
        (input.text("subjectId").unwrap_or_default(), input.text("body").unwrap_or_default());
    let found = NodeId::parse(text).filter(|id| id.kind == "PR").and_then(|id| {
        let repo = world.repos.iter_mut().find(|repo| repo.id == id.repo)?;
        Some((repo.pulls.get(&id.key.parse().ok()?)?.number, repo))
    });
    let (number, repo) = found.ok_or_else(|| Problem::no_node(text))?;
    if body.trim().is_empty() {
        return Err(Problem { kind: "UNPROCESSABLE", message: "Body can't be blank".into() });
    }
    let id = repo.pr(number).comment(&caller.login, body).id;
    let id = node_id::in_pull("IC", repo, &repo.pulls[&number], id);
    Ok(vec![("commentEdge", id), ("subject", text.into())])
}
