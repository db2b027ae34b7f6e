//! What each mutation asks of the model.

use super::Payload;
use crate::graphql::value::{Field, Problem};
use crate::model::{MergeMethod, Token, World};
use crate::node_id::{self, NodeId};
use crate::writes::{Refusal, Writer};

type Outcome = Result<Payload, Problem>;

pub(super) fn perform(world: &mut World, caller: &Token, input: Field<'_>) -> Outcome {
    // The input that names the target, the kind of node that it must be, and the handler.
    let (key, kind, handler): (_, _, fn(Mutation<'_>) -> Outcome) = match input.name {
        "addComment" => ("subjectId", "PR", add_comment),
        "updateIssueComment" | "deleteIssueComment" => ("id", "IC", edit_comment),
        "addPullRequestReviewThreadReply" => ("pullRequestReviewThreadId", "PRRT", reply),
        "resolveReviewThread" | "unresolveReviewThread" => ("threadId", "PRRT", resolve),
        "requestReviews" | "requestReviewsByLogin" => ("pullRequestId", "PR", request_reviews),
        "createPullRequest" => ("repositoryId", "R", open),
        "updatePullRequest" => ("pullRequestId", "PR", update),
        "updatePullRequestBranch" => ("pullRequestId", "PR", update_branch),
        "mergePullRequest" => ("pullRequestId", "PR", merge),
        "enqueuePullRequest" => ("pullRequestId", "PR", enqueue),
        "dequeuePullRequest" => ("id", "PR", dequeue),
        "createRef" => ("repositoryId", "R", create_ref),
        "deleteRef" => ("refId", "REF", delete_ref),
        "updateRefs" => ("repositoryId", "R", update_refs),
        name => return Err(not_modelled(&format!("Mutation.{name}"))),
    };
    let target = input.text(key).unwrap_or_default();
    let missing = || Problem::no_node(target);
    let id = NodeId::parse(target).filter(|id| id.kind == kind).ok_or_else(missing)?;
    let repo = world.repos.iter_mut().find(|repo| repo.id == id.repo).ok_or_else(missing)?;
    handler(Mutation { writer: Writer { repo, caller }, input, target, id })
}

struct Mutation<'a> {
    writer: Writer<'a>,
    input: Field<'a>,
    target: &'a str,
    id: NodeId<'a>,
}

impl<'a> Mutation<'a> {
    fn text(&self, name: &str) -> &'a str {
        self.input.text(name).unwrap_or_default()
    }

    fn missing(&self) -> Problem {
        Problem::no_node(self.target)
    }

    /// The number of the pull request that the target is, or belongs to.
    fn number(&self) -> Result<u64, Problem> {
        let number = self.id.parent().parse().ok();
        number.filter(|it| self.writer.repo.pulls.contains_key(it)).ok_or_else(|| self.missing())
    }

    fn thread(&self) -> Result<(u64, usize), Problem> {
        let number = self.number()?;
        let index = self.writer.repo.pulls[&number].threads.iter().position(|thread| {
            Some(thread.id) == self.id.child() && thread.is_visible_to(&self.writer.caller.login)
        });
        Ok((number, index.ok_or_else(|| self.missing())?))
    }

    fn id_in(&self, kind: &str, number: u64, id: u64) -> String {
        node_id::in_pull(kind, self.writer.repo, &self.writer.repo.pulls[&number], id)
    }

    /// A payload that holds the target.
    fn target_as(&self, field: &'static str) -> Outcome {
        Ok(vec![(field, self.target.into())])
    }
}

fn add_comment(mut it: Mutation<'_>) -> Outcome {
    let number = it.number()?;
    let id = it.writer.comment(number, it.text("body"))?;
    Ok(vec![("commentEdge", it.id_in("IC", number, id)), ("subject", it.target.into())])
}

fn edit_comment(mut it: Mutation<'_>) -> Outcome {
    let number = it.number()?;
    let comments = &it.writer.repo.pulls[&number].comments;
    let index = comments.iter().position(|comment| Some(comment.id) == it.id.child());
    it.writer.edit_comment(number, index.ok_or_else(|| it.missing())?, it.input.text("body"))?;
    it.target_as("issueComment")
}

fn reply(mut it: Mutation<'_>) -> Outcome {
    let (number, thread) = it.thread()?;
    let id = it.writer.reply(number, thread, it.text("body"))?;
    Ok(vec![("comment", it.id_in("PRRC", number, id))])
}

fn resolve(mut it: Mutation<'_>) -> Outcome {
    let (number, thread) = it.thread()?;
    it.writer.set_resolved(number, thread, it.input.name == "resolveReviewThread")?;
    it.target_as("thread")
}

fn request_reviews(mut it: Mutation<'_>) -> Outcome {
    let input = it.input;
    let mut reviewers = Vec::new();
    for (key, kind) in [("userIds", "U"), ("botIds", "BOT"), ("teamIds", "T")] {
        for text in input.texts(key) {
            let id = NodeId::parse(text).filter(|id| id.kind == kind);
            reviewers.push(id.ok_or_else(|| Problem::no_node(text))?.key.to_owned());
        }
    }
    let named = input.texts("userLogins").into_iter().chain(input.texts("teamSlugs"));
    reviewers.extend(named.map(str::to_owned));
    let bots = input.texts("botLogins").into_iter();
    reviewers.extend(bots.map(|login| format!("{}[bot]", login.trim_end_matches("[bot]"))));
    it.writer.request_reviews(it.number()?, &reviewers, input.flag("union"))?;
    it.target_as("pullRequest")
}

fn open(mut it: Mutation<'_>) -> Outcome {
    let number =
        it.writer.open(it.text("headRefName"), it.text("baseRefName"), it.text("title"))?;
    let body = it.text("body").into();
    let pull = it.writer.repo.pull_mut(number);
    (pull.body, pull.draft) = (body, it.input.flag("draft"));
    Ok(vec![("pullRequest", node_id::of("PR", it.writer.repo, number))])
}

fn update(mut it: Mutation<'_>) -> Outcome {
    let input = it.input;
    it.writer
        .update(it.number()?, |key| input.text(if key == "base" { "baseRefName" } else { key }))?;
    it.target_as("pullRequest")
}

fn update_branch(mut it: Mutation<'_>) -> Outcome {
    let rebase = it.text("updateMethod") == "REBASE";
    it.writer.update_branch(it.number()?, it.input.text("expectedHeadOid"), rebase)?;
    it.target_as("pullRequest")
}

fn merge(mut it: Mutation<'_>) -> Outcome {
    let method = MergeMethod::parse(it.text("mergeMethod")).unwrap_or(MergeMethod::Merge);
    it.writer.merge(it.number()?, method, it.input.text("expectedHeadOid"))?;
    it.target_as("pullRequest")
}

fn enqueue(mut it: Mutation<'_>) -> Outcome {
    let number = it.number()?;
    it.writer.enqueue(number, it.input.text("expectedHeadOid"))?;
    Ok(vec![("mergeQueueEntry", node_id::of("MQE", it.writer.repo, number))])
}

fn dequeue(mut it: Mutation<'_>) -> Outcome {
    it.writer.dequeue(it.number()?)?;
    Ok(Vec::new())
}

fn create_ref(mut it: Mutation<'_>) -> Outcome {
    let name = branch_name(it.text("name"))?;
    it.writer.create_branch(name, it.text("oid"))?;
    Ok(vec![("ref", node_id::of("REF", it.writer.repo, name))])
}

fn delete_ref(mut it: Mutation<'_>) -> Outcome {
    if !it.writer.repo.branches.contains_key(it.id.key) {
        return Err(it.missing());
    }
    it.writer.delete_branch(it.id.key)?;
    Ok(Vec::new())
}

/// All of the updates happen, or none.
fn update_refs(mut it: Mutation<'_>) -> Outcome {
    let mut allowed = Vec::new();
    for arguments in
        it.input.items("refUpdates").unwrap_or_default().iter().filter_map(|it| it.as_object())
    {
        let update = Field { arguments, ..it.input };
        let name = branch_name(update.text("name").unwrap_or_default())?;
        let after = update.text("afterOid").filter(|oid| oid.bytes().any(|digit| digit != b'0'));
        it.writer.check_ref(name, update.text("beforeOid"), after, update.flag("force"))?;
        allowed.push((name, after));
    }
    allowed.into_iter().for_each(|(name, after)| it.writer.set_ref(name, after));
    Ok(Vec::new())
}

fn branch_name(qualified: &str) -> Result<&str, Problem> {
    qualified.strip_prefix("refs/heads/").ok_or_else(|| not_modelled("refs outside refs/heads/"))
}

fn not_modelled(what: &str) -> Problem {
    Problem { kind: "NOT_MODELLED", message: format!("The fake GitHub does not model {what}") }
}

impl From<Refusal> for Problem {
    fn from(Refusal { status, message }: Refusal) -> Self {
        Self { kind: if status == 403 { "FORBIDDEN" } else { "UNPROCESSABLE" }, message }
    }
}
