//! Pure reading of review bots, findings, trust and dispositions.
//!
//! Everything starts from [`PrFacts`](drover_facts::PrFacts) and a [`Policy`], which holds the
//! registry of review agents, the reviewers that are asked for, and whose words count.
//!
//! | Question | Answer |
//! |---|---|
//! | Whose move is it on each thread? | [`open_threads`], [`standing_verdicts`] |
//! | Has each reviewer finished with the head? | [`reviewer_states`], then [`ReviewWait`] and [`retrigger`] |
//! | What was found? | [`findings`], or [`Feedback`] to print; [`blocking_findings`]; [`suggestion_patch`] |
//! | What must be written to answer it? | [`Disposition::parse_all`], then [`AnswerPlan::new`] |
//! | Is it safe to act on? | [`preflight`] |
//!
//! The crate performs no I/O and keeps no state: what has been asked and answered is read from the
//! pull request's own comments.
//!
//! ```
//! use drover_facts::PrFacts;
//! use drover_review::{Disposition, AnswerPlan, Policy, Resolving, findings};
//!
//! let facts = PrFacts::from_json(
//!     r#"{"threads": [{"id": "T1", "location": {"path": "src/db.rs", "line": 7}}],
//!         "activity": [{"kind": "review-comment", "threadId": "T1", "author": "maya",
//!                       "association": "member", "body": "Close the pool first."}]}"#,
//! )?;
//! let policy = Policy::default();
//! assert_eq!(findings(&facts, &policy)[0].dedup_key, "src/db.rs:close-pool-first");
//!
//! let rows = Disposition::parse_all(
//!     r#"[{"dedup_key": "src/db.rs:close-pool-first", "verdict": "pushed-back",
//!          "reply_draft": "Dropping the pool closes it."}]"#,
//! )?;
//! let plan = AnswerPlan::new(&facts, &policy, &rows, &[], Resolving::Bots)?;
//! assert_eq!((plan.replies.len(), plan.resolve.len()), (1, 0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod authorship;
mod ci_files;
mod findings;
mod inert;
mod markdown;
mod marker;
mod policy;
mod preflight;
mod registry;
mod resolve;
mod reviewers;
mod threads;
mod verdicts;

pub use ci_files::is_ci_config;
pub use findings::{
    Duplicate, Feedback, Finding, Freshness, Omitted, Patch, Reply, Shown, SkippedSuggestion,
    Surface, blocking_findings, findings, suggestion_patch,
};
pub use inert::{inert, unprivileged};
pub use markdown::prose;
pub use marker::{find_note, is_signed, note_on, reopening};
pub use policy::{Policy, PolicyError, Trust};
pub use preflight::{ChangedFile, Risk, RiskKind, Strictness, preflight};
pub use registry::{Definition, ReviewerEntry};
pub use resolve::{
    AnswerPlan, Commit, Disposition, DispositionError, FindingVerdict, GateFailure, KeptOpen,
    PlanError, Resolving, RowProblem, ThreadReply,
};
pub use reviewers::{
    Deadlines, Occasion, Retrigger, ReviewWait, ReviewerClass, ReviewerState, ReviewerStatus,
    WaitOutcome, WaitVerdict, Wanted, requested_people, retrigger, reviewer_states,
};
pub use threads::{OpenThread, Standing, open_threads};
pub use verdicts::standing_verdicts;
