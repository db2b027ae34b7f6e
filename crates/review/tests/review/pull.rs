//! A pull request that tests act on. Each act takes ten seconds.

use chrono::TimeDelta;
use drover_facts::{
    Activity, ActivityKind, Actor, Association, Check, Location, PrFacts, ReviewRequest,
    ReviewState, Sha, Thread, Time, build, parse_time,
};
use drover_review::{
    AnswerPlan, Commit, Disposition, Finding, Policy, Resolving, ReviewerStatus, Standing,
    findings, open_threads, reviewer_states,
};
use serde_json::Value;

pub(crate) const RABBIT: &str = "coderabbitai[bot]";
pub(crate) const CODEX: &str = "chatgpt-codex-connector[bot]";
pub(crate) const COPILOT: &str = "copilot-pull-request-reviewer[bot]";
pub(crate) const GREPTILE: &str = "greptile-apps[bot]";
pub(crate) const CLAUDE: &str = "claude[bot]";
pub(crate) const GEMINI: &str = "gemini-code-assist[bot]";
pub(crate) const ACTIONS: &str = "github-actions[bot]";

/// `me` is the author and the caller, `stranger` has no tie, and other people are members.
pub(crate) struct Pull {
    pub(crate) facts: PrFacts,
    pub(crate) policy: Policy,
    pub(crate) commits: Vec<Commit>,
    pub(crate) now: Time,
}

impl Pull {
    pub(crate) fn new() -> Self {
        let mut pull = Self {
            facts: build!(PrFacts {
                author: account("me"),
                author_association: Some(Association::Member),
            }),
            policy: Policy::default(),
            commits: Vec::new(),
            now: parse_time("2026-03-01T09:00:00Z").unwrap_or_default(),
        };
        pull.push();
        pull
    }

    #[track_caller]
    pub(crate) fn awaiting(name: &str) -> Self {
        let policy = Policy::default().with_reviewers(&[name.to_owned()]);
        assert_eq!(policy.as_ref().err(), None);
        Self { policy: policy.unwrap_or_default(), ..Self::new() }
    }

    pub(crate) fn wait(&mut self, minutes: i64) {
        self.now += TimeDelta::minutes(minutes);
    }

    pub(crate) fn push(&mut self) -> Sha {
        let sha = Sha::from(format!("{:02x}", 0xa0 + self.commits.len()).repeat(20));
        self.facts.head_committed_at = Some(self.tick());
        self.facts.head_sha = Some(sha.clone());
        self.facts.checks.rows.seen_mut().clear();
        self.commits.push(Commit::new(sha.clone(), Some(self.now)));
        sha
    }

    pub(crate) fn head(&self) -> Sha {
        self.facts.head_sha.clone().unwrap_or_default()
    }

    pub(crate) fn check(&mut self, name: &str, state: &str, description: &str) -> Check {
        let check = build!(Check {
            name: name.into(),
            state: state.into(),
            description: Some(description.into()),
            started_at: Some(self.tick()),
        });
        self.facts.checks.rows.seen_mut().push(check.clone());
        check
    }

    pub(crate) fn request(&mut self, who: &str) {
        self.facts.review_requests.seen_mut().extend(account(who).map(ReviewRequest::Account));
    }

    pub(crate) fn comment(&mut self, who: &str, body: &str) -> &mut Activity {
        let at = Some(self.tick());
        let all = self.facts.activity.seen_mut();
        all.push_mut(build!(Activity {
            id: all.len().to_string(),
            author: account(who),
            association: Some(if who == "stranger" {
                Association::None
            } else {
                Association::Member
            }),
            by_viewer: who == "me",
            at,
            body: body.into(),
        }))
    }

    pub(crate) fn review(&mut self, who: &str, state: &str, body: &str) -> &mut Activity {
        let head = self.head();
        let review = self.comment(who, body);
        review.kind = ActivityKind::Review;
        review.review_state = Some(ReviewState::from(state));
        review.commit_sha = Some(head);
        review
    }

    /// Opens a thread on `src/pool.rs`, and gives its id.
    pub(crate) fn thread(&mut self, who: &str, line: u32, body: &str) -> String {
        let threads = self.facts.threads.seen_mut();
        let id = format!("T{}", threads.len());
        let location = build!(Location { path: "src/pool.rs".into(), line: Some(line) });
        threads.push(build!(Thread { id: id.clone(), viewer_can_resolve: true, location }));
        self.reply(&id, who, body);
        id
    }

    pub(crate) fn reply(&mut self, thread: &str, who: &str, body: &str) -> &mut Activity {
        let reply = self.review(who, "commented", body);
        reply.kind = ActivityKind::ReviewComment;
        reply.thread_id = Some(thread.into());
        reply
    }

    /// Edits the entry at this place among all that were written.
    pub(crate) fn edit(&mut self, place: usize, body: &str) {
        let now = self.tick();
        let entry = &mut self.facts.activity.seen_mut()[place];
        (entry.body, entry.edited_at) = (body.into(), Some(now));
    }

    pub(crate) fn standings(&self) -> Vec<Standing> {
        open_threads(&self.facts, &self.policy).iter().map(|open| open.standing).collect()
    }

    pub(crate) fn statuses(&self) -> Vec<ReviewerStatus> {
        reviewer_states(&self.facts, &self.policy, self.now)
    }

    #[track_caller]
    pub(crate) fn status(&self) -> ReviewerStatus {
        let mut statuses = self.statuses();
        assert_eq!(statuses.len(), 1, "{statuses:?}");
        statuses.remove(0)
    }

    pub(crate) fn findings(&self) -> Vec<Finding> {
        findings(&self.facts, &self.policy)
    }

    pub(crate) fn open(&self) -> Vec<Finding> {
        self.findings().into_iter().filter(Finding::is_open).collect()
    }

    #[track_caller]
    pub(crate) fn plan(&self, rows: &Value) -> AnswerPlan {
        let rows = Disposition::parse_all(&rows.to_string());
        assert_eq!(rows.as_ref().err(), None);
        let rows = rows.unwrap_or_default();
        let plan =
            AnswerPlan::new(&self.facts, &self.policy, &rows, &self.commits, Resolving::Bots);
        assert_eq!(plan.as_ref().err(), None);
        plan.unwrap_or_default()
    }

    pub(crate) fn carry_out(&mut self, plan: &AnswerPlan) {
        if let Some(body) = &plan.body {
            self.facts.body.clone_from(body);
        }
        for reply in &plan.replies {
            self.reply(&reply.thread_node_id, "me", &reply.body);
        }
        if let Some(comment) = &plan.comment {
            self.comment("me", comment);
        }
        for thread in self.facts.threads.seen_mut() {
            thread.is_resolved |= plan.resolve.contains(&thread.id);
        }
    }

    fn tick(&mut self) -> Time {
        self.now += TimeDelta::seconds(10);
        self.now
    }
}

/// A review body in which CodeRabbit lists one finding outside the diff.
pub(crate) fn outside_diff(line: u32, title: &str) -> String {
    format!(
        "> <details>\n> <summary>⚠️ Outside diff range comments (1)</summary><blockquote>\n>\n\
         > <details>\n> <summary>src/pool.rs (1)</summary><blockquote>\n>\n\
         > `{line}-{line}`: _⚠️ Potential issue_ | _🟠 Major_\n>\n> **{title}**\n>\n\
         > </blockquote></details>\n> </blockquote></details>\n"
    )
}

fn account(who: &str) -> Option<Actor> {
    match who {
        "ghost" => None,
        bot if bot.ends_with("[bot]") => Some(Actor::bot(bot)),
        person => Some(Actor::person(person)),
    }
}
