//! A stateful GitHub for tests and demos.
//!
//! [`FakeGitHub`] serves a [`World`] on loopback. It executes any valid query against the published
//! schema, enforces GitHub's paging and node limits, prices each query and logs each request. It
//! follows GitHub's documentation and public reports, and knows nothing of the clients that use it.
//!
//! ```
//! use drover_fake_github::{Conclusion, FakeGitHub, Fault, When};
//!
//! let github = FakeGitHub::start()?;
//! github.edit(|world| {
//!     let repo = world.repo("acme/widgets");
//!     repo.protect("main").require("build").approvals(1);
//!     let mut pr = repo.open_pr(38, "feature");
//!     pr.check("build", Conclusion::Success);
//!     pr.comment("alice", "hi");
//!     pr.thread("coderabbitai[bot]", "src/lib.rs", 10, "This can overflow.");
//! });
//! github.fault(When::graphql().times(2), Fault::BadGateway);
//! github.before(When::write(), |world| {
//!     world.repo("acme/widgets").pr(38).push();
//! });
//!
//! // Point a client at github.url() and github.graphql_url(), with github.token(). Then:
//! assert_eq!((github.requests().len(), github.points()), (0, 0));
//! assert!(github.writes().is_empty());
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! An author is a string: `alice`, `name[bot]` for a bot, `ghost` for a deleted account. The token
//! belongs to [`VIEWER`], who also opens every pull request. Ids are the same on every run, and
//! times are the present. Whatever has no verb is a public field.
//!
//! # Verbs
//!
//! | On | Verbs |
//! |---|---|
//! | [`World`] | `repo`, `token`, `viewer`, `set_time`, `advance` |
//! | [`Repo`] | `open_pr`, `open_pr_onto`, `open_fork_pr`, `typical_pr`, `pr`, `commit`, `push`, `file`, `tip`, `set_tip`, `delete_branch`, `new_run`, `protect`, `ruleset`, `merge_queue`, `advance_queue`, `stack`, `ci`, `rename`, `stranger` |
//! | [`Pr`], its state | `push`, `push_sha`, `set_head`, `changes`, `label`, `label_by`, `unlabel`, `draft`, `ready_for_review`, `retarget`, `arm_auto_merge`, `conflict`, `close`, `merge`, `enqueue`, `eject`, `dequeue`, `typical` |
//! | [`Pr`], checks | `check`, `running`, `status`, `test_merge_status`, `workflow`, `new_run`, `app` |
//! | [`Pr`], words | `comment`, `review`, `approve`, `request_changes`, `draft_review`, `request_review`, `thread`, `reply`, `react`; `at(time)` dates any of them |
//! | [`Pr`], overrides | `computing`, `mergeable`, `merge_state`, `review_decision` |
//! | [`Rules`] | `require`, `require_from`, `strict`, `approvals`, `resolved_threads`, `linear_history` |
//! | [`Suite`] | `check`, `running`, `queued`, `conclude`, `event`, `private_app` |
//! | [`CheckRun`] | `annotate`, `annotate_at`, `billing_blocked`, `output`, `step`, `log`, `long_log` |
//! | [`Comment`], [`Thread`] | `edit`, `minimize`, `react`; `resolve`, `unresolve`, `outdate` |
//!
//! # Faults
//!
//! | To get | Use |
//! |---|---|
//! | a failed request: 502, 504, a timeout, a rate limit, SAML, a dropped, cut or lost reply, a raw or rewritten one | [`FakeGitHub::fault`] with a [`When`] and a [`Fault`] |
//! | a change between two requests | [`FakeGitHub::before`] |
//! | slowness, short pages, timeouts on large reads | [`World::latency`], [`World::page_cap`], [`World::max_deep_prs`] |
//! | a spent quota | [`Budget::leave`] on [`World::graphql_budget`] or [`World::rest_budget`] |
//! | a refused type, field, mutation or list element | [`World::forbid`], [`CheckRun::forbidden`], [`PullRequest::unreadable`] |
//! | a token that cannot read checks | `world.viewer().kind = TokenKind::FineGrained` |
//! | a token that cannot push, or lacks a scope | [`Token::is_read_only`], [`Token::scopes`] |
//! | an older Enterprise Server | [`World::enterprise`] |
//! | a list of commits that does not end with the head | [`PullRequest::commits_trail`] |
//! | a merge refused for a passing or a lasting reason | [`Repo::base_modified`], [`Repo::merge_refusals`] |
//! | an ejection, or an enqueue that queues nothing | [`Queue::failures`], [`Queue::swallows`] |
//! | an incident on the status page | [`World::outages`] |
//! | classic protection that an admin cannot see | [`Rules::exempts_admins`], with a fine-grained token |
//! | rules behind a paid plan | [`Repo::free_plan`] |
//!
//! # Writes
//!
//! Clients can comment, reply, resolve, ask for reviews, open, edit, update, merge, enqueue and
//! dequeue pull requests, move and delete branches, run jobs again and set variables. Each is refused
//! for the reasons that GitHub gives. Background work, such as a branch update, an asynchronous
//! merge, [`Repo::ci`] or a queue with [`Queue::auto_after`], advances by requests and not by time.
//! To pair the fake with a git repository, use `set_tip`, `set_head`, `push_sha` and
//! [`Repo::next_shas`].
//!
//! # What is not modelled
//!
//! A non-null field, a root field or a mutation that the model lacks gives an error of type
//! `NOT_MODELLED`, and an unknown REST path gives 501. Any other missing field is null.

// A test that misuses the fake should stop at once, with the reason.
#![allow(clippy::expect_used, clippy::panic)]

mod fault;
mod graphql;
mod http;
mod model;
mod node_id;
mod request;
mod rest;
mod serve;
mod server;
mod verbs;
mod writes;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use fault::Fault;
pub use model::*;
pub use request::{Request, When};
pub use server::FakeGitHub;
pub use verbs::Pr;

/// The token that every world accepts.
pub const TOKEN: &str = "fake-github-token";

/// The login that [`TOKEN`] belongs to.
pub const VIEWER: &str = "octocat";

/// The cryptography of [`FakeGitHub::listen_tls`], for the clients of tests too.
#[expect(deprecated, reason = "a second provider would double the time of a cold build")]
pub fn tls_provider() -> rustls::crypto::CryptoProvider {
    let mut provider = rustls::crypto::ring::default_provider();
    // The benchmark's floor must not pay for a dearer exchange than Drover does.
    provider.kx_groups.sort_by_key(|group| group.name() != rustls::NamedGroup::X25519);
    provider
}

/// A failed assertion inside an edit must not hide itself behind a poisoned lock.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
