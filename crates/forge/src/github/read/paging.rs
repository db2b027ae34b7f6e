//! Reads every list to its end, by appending later pages to the first before it is decoded.

use drover_facts::PrNumber;
use serde_json::{Value, json};

use super::gaps::Gaps;
use crate::github::GitHub;
use crate::github::graphql::Call;
use crate::github::pages::Pages;
use crate::{ForgeError, Scope};

/// The largest page that GitHub serves.
pub(super) const PAGE_SIZE: usize = 100;

pub(super) const HEAD_COMMIT: &str = "/commits/nodes/0/commit";

/// Each list of a pull request: where it is, and how to select its next page.
const LISTS: [(&str, &str); 7] = [
    ("/comments", "comments(PAGE) { ...CommentPage }"),
    ("/reviews", "reviews(PAGE) { ...ReviewPage }"),
    ("/reviewRequests", "reviewRequests(PAGE) { ...RequestPage }"),
    ("/reviewThreads", "reviewThreads(PAGE) { ...ThreadPage }"),
    ("/baseRef/rules", "baseRef { rules(PAGE) { ...RulePage } }"),
    ("/labels", "labels(PAGE) { ...LabelPage }"),
    (
        "/timelineItems",
        "timelineItems(PAGE, itemTypes: [BASE_REF_CHANGED_EVENT, AUTOMATIC_BASE_CHANGE_SUCCEEDED_EVENT, \
         READY_FOR_REVIEW_EVENT, LABELED_EVENT, REVIEW_REQUESTED_EVENT]) { ...EventPage }",
    ),
];
/// The same for a commit.
const COMMIT_LISTS: [(&str, &str); 2] = [
    ("/statusCheckRollup/contexts", "statusCheckRollup { contexts(PAGE) { ...ContextPage } }"),
    ("/checkSuites", "checkSuites(PAGE) { ...SuitePage }"),
];
const REPLIES: &str =
    "node(id: $thread) { ... on PullRequestReviewThread { comments(PAGE) { ...ReplyPage } } }";

/// How a pull request was asked for, so that its later pages are asked for alike.
#[derive(Clone, Copy)]
pub(super) struct Asked<'a> {
    pub(super) number: PrNumber,
    /// The key under `repository` that holds it.
    pub(super) alias: &'a str,
    pub(super) scope: Scope,
    pub(super) page_size: usize,
    pub(super) omitted: &'a [&'static str],
}

/// How to ask for one list's next page.
struct NextPage {
    operation: String,
    /// Where the page is in the answer.
    pointer: String,
    /// The thread or commit that holds the list.
    holder: Value,
}

/// Pages through one pull request.
struct Pager<'a> {
    github: &'a GitHub,
    asked: Asked<'a>,
    head: Value,

    gaps: &'a mut Gaps,
}

impl GitHub {
    /// A list that cannot be finished leaves a gap; only a moved head is an error.
    pub(super) fn read_later_pages(
        &self,
        pull: &mut Value,
        asked: Asked<'_>,
        gaps: &mut Gaps,
    ) -> Result<(), ForgeError> {
        let mut pager = Pager { github: self, asked, head: pull["headRefOid"].clone(), gaps };
        for (pointer, selection) in LISTS {
            if let Some(list) = pull.pointer_mut(pointer).filter(|list| has_more(list)) {
                let next = NextPage {
                    operation: operation(selection, "", ""),
                    pointer: format!("/repository/pullRequest{pointer}"),
                    holder: Value::Null,
                };
                pager.extend(list, &next, pointer)?;
            }
        }
        let threads = pull.pointer_mut("/reviewThreads/nodes").and_then(Value::as_array_mut);
        for thread in threads.into_iter().flatten().filter(|it| has_more(&it["comments"])) {
            let next = NextPage {
                operation: operation("", "", REPLIES),
                pointer: "/node/comments".to_owned(),
                holder: thread["id"].clone(),
            };
            pager.extend(&mut thread["comments"], &next, "/reviewThreads")?;
        }
        pull.pointer_mut(HEAD_COMMIT).map_or(Ok(()), |commit| pager.finish_commit(commit))
    }

    /// The same for a commit that is read for itself.
    pub(super) fn read_later_checks(
        &self,
        commit: &mut Value,
        gaps: &mut Gaps,
    ) -> Result<(), ForgeError> {
        let asked = Asked {
            number: PrNumber::default(),
            alias: "commit",
            scope: Scope::Verdict,
            page_size: PAGE_SIZE,
            omitted: &["pullRequest"],
        };
        Pager { github: self, asked, head: Value::Null, gaps }.finish_commit(commit)
    }
}

impl Pager<'_> {
    fn finish_commit(&mut self, commit: &mut Value) -> Result<(), ForgeError> {
        let id = commit["oid"].clone();
        for (pointer, selection) in COMMIT_LISTS {
            if let Some(list) = commit.pointer_mut(pointer).filter(|list| has_more(list)) {
                let selection =
                    format!("commit: object(oid: $commit) {{ ... on Commit {{ {selection} }} }}");
                let next = NextPage {
                    operation: operation("", &selection, ""),
                    pointer: format!("/repository/commit{pointer}"),
                    holder: id.clone(),
                };
                self.extend(list, &next, &format!("/commits{pointer}"))?;
            }
        }
        Ok(())
    }

    fn extend(&mut self, list: &mut Value, next: &NextPage, place: &str) -> Result<(), ForgeError> {
        match self.append_pages(list, next) {
            Err(ForgeError::HeadKeptMoving) => return Err(ForgeError::HeadKeptMoving),
            Err(error) => self.gaps.cut_short(place, error),
            Ok(()) => {}
        }
        Ok(())
    }

    fn append_pages(&mut self, list: &mut Value, next: &NextPage) -> Result<(), ForgeError> {
        let mut pages = Pages::default();
        let mut after = pages.after(list);
        while let Some(cursor) = after? {
            let mut page = self.fetch(next, &cursor)?;
            after = pages.after(&page);
            match (list["nodes"].as_array_mut(), page["nodes"].take()) {
                (Some(nodes), Value::Array(more)) => nodes.extend(more),
                _ => return Err(ForgeError::Interrupted("a page is missing".to_owned())),
            }
        }
        Ok(())
    }

    fn fetch(&mut self, next: &NextPage, after: &str) -> Result<Value, ForgeError> {
        let Asked { number, page_size, omitted, .. } = self.asked;
        let variables = json!({ "number": number, "size": page_size, "after": after, 
"thread": next.holder, "commit": next.holder });
        let call = Call { omitted, ..Call::read("NextPage", &next.operation, variables) };
        let mut answer = self.github.graphql(&call)?;
        self.gaps.note(&answer.problems, "pullRequest");

        let pull = &answer.data["repository"]["pullRequest"];
        if pull.get("headRefOid").is_some_and(|head| *head != self.head) {
            return Err(ForgeError::HeadKeptMoving);
        }
        let page = answer.data.pointer_mut(&next.pointer).map(Value::take);
        page.filter(|page| page["pageInfo"].is_object())
            .ok_or_else(|| ForgeError::Interrupted("a page is missing".to_owned()))
    }
}

fn has_more(list: &Value) -> bool {
    list["pageInfo"]["hasNextPage"] == true
}

fn operation(under_pull: &str, beside_pull: &str, beside_repository: &str) -> String {
    format!(
        "query NextPage($owner: String!, $name: String!, $size: Int!, $after: String!
          $number: Int!
          $commit: GitObjectID!
            $thread: ID!
        ) {{
            rateLimit {{ cost }}
            repository(owner: $owner, name: $name) {{
                pullRequest(number: $number) {{ headRefOid {under_pull} }}
            {beside_pull}
            }}
            {beside_repository}
        }}"
    )
    .replace("PAGE", "first: $size, after: $after")
}
