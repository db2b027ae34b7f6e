//! Reads every list to its end, by appending later pages to the first before it is decoded.
//!
//! One request holds the next page of every list, so the longest list alone sets the cost.

use drover_facts::PrNumber;
use serde_json::{Value, json};

use super::gaps::Gaps;
use crate::github::GitHub;
use crate::github::graphql::Call;
use crate::github::pages::Pages;
use crate::http::Retry;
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
const REPLIES: &str = "... on PullRequestReviewThread { comments(PAGE) { ...ReplyPage } }";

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

/// A list that has further pages.
struct Unread {
    /// Where the list is, in the pull request or commit that is being read.
    pointer: String,
    holder: Holder,
    /// The section that a failure leaves unknown.
    place: String,
    pages: Pages,
    after: String,
}

enum Holder {
    /// The list's path under the pull request, and its selection.
    Pull(&'static str, &'static str),
    /// The same under this commit.
    Commit(Value, &'static str, &'static str),
    /// The replies of this thread.
    Thread(Value),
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
        let mut lists = pager.of_commit(pull, HEAD_COMMIT);
        for (path, selection) in LISTS {
            lists.extend(pager.unread(pull, path.to_owned(), path, Holder::Pull(path, selection)));
        }
        pager.finish(pull, lists)?;
        let threads = pull["reviewThreads"]["nodes"].as_array().map_or(0, Vec::len);
        for index in 0..threads {
            let thread = &mut pull["reviewThreads"]["nodes"][index];
            let replies = pager.unread(
                thread,
                "/comments".to_owned(),
                "/reviewThreads",
                Holder::Thread(thread["id"].clone()),
            );
            pager.finish(thread, Vec::from_iter(replies))?;
        }
        Ok(())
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
        let mut pager = Pager { github: self, asked, head: Value::Null, gaps };
        let lists = pager.of_commit(commit, "");
        pager.finish(commit, lists)
    }
}

impl Pager<'_> {
    fn of_commit(&mut self, root: &Value, commit: &str) -> Vec<Unread> {
        let id = root.pointer(&format!("{commit}/oid")).cloned().unwrap_or_default();
        let unread = |(path, selection)| {
            let holder = Holder::Commit(id.clone(), path, selection);
            self.unread(root, format!("{commit}{path}"), &format!("/commits{path}"), holder)
        };
        COMMIT_LISTS.into_iter().filter_map(unread).collect()
    }

    fn unread(
        &mut self,
        root: &Value,
        pointer: String,
        place: &str,
        holder: Holder,
    ) -> Option<Unread> {
        let list = root.pointer(&pointer).filter(|list| list["pageInfo"]["hasNextPage"] == true)?;
        let mut pages = Pages::default();
        let after = pages.after(list).map_err(|error| self.gaps.cut_short(place, error)).ok()??;
        Some(Unread { pointer, holder, place: place.to_owned(), pages, after })
    }

    fn finish(&mut self, root: &mut Value, mut lists: Vec<Unread>) -> Result<(), ForgeError> {
        while !lists.is_empty() {
            let mut data = match (self.fetch(&lists), &lists[..]) {
                (Ok(data), _) => data,
                (Err(ForgeError::HeadKeptMoving), _) => return Err(ForgeError::HeadKeptMoving),
                (Err(error), [list]) => {
                    self.gaps.cut_short(&list.place, error);
                    return Ok(());
                }
                // Together they may be too heavy, and one that fails must not hide the others.
                (Err(_), _) => {
                    return lists.into_iter().try_for_each(|list| self.finish(root, vec![list]));
                }
            };
            lists.retain_mut(|list| {
                list.append(root, &mut data)
                    .map_err(|error| self.gaps.cut_short(&list.place, error))
                    == Ok(true)
            });
        }
        Ok(())
    }

    fn fetch(&mut self, lists: &[Unread]) -> Result<Value, ForgeError> {
        let Asked { number, page_size, omitted, .. } = self.asked;
        let mut variables = json!({ "number": number, "size": page_size });
        let [mut declared, mut in_pull, mut in_commit, mut in_thread] =
            [const { String::new() }; 4];
        for (index, list) in lists.iter().enumerate() {
            let (selections, selection, id) = match &list.holder {
                Holder::Pull(_, selection) => (&mut in_pull, *selection, None),
                Holder::Commit(id, _, selection) => {
                    (&mut in_commit, *selection, Some(("commit", id)))
                }
                Holder::Thread(id) => (&mut in_thread, REPLIES, Some(("thread", id))),
            };
            *selections +=
                &selection.replace("PAGE", &format!("first: $size, after: $after{index} "));
            declared += &format!(", $after{index}: String!");
            variables[format!("after{index}")] = list.after.as_str().into();
            id.into_iter().for_each(|(name, id)| variables[name] = id.clone());
        }
        if !in_commit.is_empty() {
            in_commit =
                format!("commit: object(oid: $commit) {{ ... on Commit {{ {in_commit} }} }}");
        }
        if !in_thread.is_empty() {
            in_thread = format!("node(id: $thread) {{ {in_thread} }}");
        }
        let operation = format!(
            "query NextPage($owner: String!, $name: String!, $size: Int!{declared}
              $number: Int!
              $commit: GitObjectID!
              $thread: ID!
            ) {{
              rateLimit {{ cost }}
              repository(owner: $owner, name: $name) {{
                pullRequest(number: $number) {{ headRefOid {in_pull} }}
                {in_commit}
              }}
              {in_thread}
            }}"
        );
        let retry = if lists.len() > 1 { Retry::Shrinkable } else { Retry::Read };
        let answer = self.github.graphql(&Call {
            omitted,
            retry,
            ..Call::read("NextPage", &operation, variables)
        })?;
        self.gaps.note(&answer.problems, "pullRequest");
        match answer.data["repository"]["pullRequest"].get("headRefOid") {
            Some(head) if *head != self.head => Err(ForgeError::HeadKeptMoving),
            _ => Ok(answer.data),
        }
    }
}

impl Unread {
    /// Moves its page from an answer to the end of the list, and says whether there are more.
    fn append(&mut self, root: &mut Value, data: &mut Value) -> Result<bool, ForgeError> {
        let source = match self.holder {
            Holder::Pull(path, _) => format!("/repository/pullRequest{path}"),
            Holder::Commit(_, path, _) => format!("/repository/commit{path}"),
            Holder::Thread(_) => "/node/comments".to_owned(),
        };
        let missing = || ForgeError::Interrupted("a page is missing".to_owned());
        let page = data
            .pointer_mut(&source)
            .filter(|page| page["pageInfo"].is_object())
            .ok_or_else(missing)?;
        let after = self.pages.after(page);
        match (root.pointer_mut(&format!("{}/nodes", self.pointer)), page["nodes"].take()) {
            (Some(Value::Array(nodes)), Value::Array(more)) => nodes.extend(more),
            _ => return Err(missing()),
        }
        Ok(after?.map(|after| self.after = after).is_some())
    }
}
