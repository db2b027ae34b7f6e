//! Joins an adapter to the traits, so that its methods can stay in files by subject.

/// Implements each method as the adapter's own of the same name.
macro_rules! forward {
    ($($name:ident($($argument:ident: $type:ty),*) -> $answer:ty;)*) => {$(
        // A method that the adapter lacks would call itself.
        #[deny(unconditional_recursion)]
        fn $name(&self, $($argument: $type),*) -> $answer {
            Self::$name(self, $($argument),*)
        }
    )*};
}

/// The same for writes, each with the words in which its observer hears of it.
macro_rules! forward_writes {
    ($($name:ident($($argument:ident: $type:ty),*) -> $answer:ty => $write:expr;)*) => {$(
        #[deny(unconditional_recursion)]
        fn $name(&self, $($argument: $type),*) -> $answer {
            self.http.write(&$write, || Self::$name(self, $($argument),*))
        }
    )*};
}

/// A verb, and the start of what is posted.
pub(crate) fn quoting(verb: &str, body: &str) -> String {
    let mut lines = body.lines().map(str::trim);
    format!(
        "{verb}: {:.120}",
        lines.find(|line| !line.is_empty() && !line.starts_with("<!--")).unwrap_or_default()
    )
}

/// The pull request that a comment's address leads to.
pub(crate) fn parent(comment: &drover_facts::Activity) -> Option<drover_facts::PrNumber> {
    comment.url.as_ref()?.split('#').next()?.rsplit('/').next()?.parse().ok()
}

macro_rules! impl_forge {
    ($adapter:ty) => {
        const _: () = {
            use drover_facts::*;
            use $crate::adapter::{forward, forward_writes, parent, quoting};
            use $crate::*;

            type Answer<T> = Result<T, ForgeError>;
            type Accepted = Result<(), WriteError>;

            impl ReadForge for $adapter {
                fn next_look(&self, interval: std::time::Duration) -> std::time::Duration {
                    self.http.last_write.next_look(interval)
                }

                forward! {
                    pull_request(number: PrNumber, scope: Scope) -> Answer<PrFacts>;
                    find_by_branch(owner: Option<&str>, branch: &str) -> Answer<Option<PrNumber>>;
                    head_repository(number: PrNumber) -> Answer<Option<RepoName>>;
                    viewer() -> Answer<Actor>;
                    list_open(base: Option<&str>, each: &mut dyn FnMut(Vec<PrSummary>)) -> Answer<()>;
                    read_pages(pages: PrPages<'_>, each: &mut dyn FnMut(PrNumber, Answer<PrFacts>)) -> ();
                    busy_repositories(author: Option<&str>) -> Answer<Vec<RepoName>>;
                    access() -> Answer<Access>;
                    pushes(pr: &PrFacts) -> Answer<Vec<Push>>;
                    probe(targets: &Targets, memory: &mut ProbeMemory) -> Answer<Vec<ChangeProbe>>;
                    change_totals(number: PrNumber) -> Answer<ChangeTotals>;
                    file_changes(number: PrNumber) -> Answer<Vec<FileChange>>;
                    may_write(login: &str) -> Answer<bool>;
                    review_extras(pr: &PrFacts) -> Answer<ReviewExtras>;
                    variable(name: &str) -> Answer<Option<String>>;
                    team_members(team: &str) -> Answer<Vec<String>>;
                    pull_commits(pr: &PrFacts) -> Answer<Vec<PullCommit>>;
                    file_at(commit: &Sha, path: &str) -> Answer<Option<Vec<u8>>>;
                    job(head: &Sha, check: &Check) -> Answer<Option<Job>>;
                    jobs(run_id: u64) -> Answer<Vec<Job>>;
                    job_log(job_id: u64) -> Answer<Option<Box<dyn std::io::Read + Send>>>;
                    annotations(check_id: u64) -> Answer<Vec<Annotation>>;
                    branch_runs(pr: &PrFacts) -> Answer<BranchRuns>;
                    commit_time(commit: &Sha) -> Answer<Option<Time>>;
                    attempts(head: &Sha) -> Answer<Vec<Attempt>>;
                    recent_commits(tip: &Sha, count: usize) -> Answer<Vec<CommitChecks>>;
                    pull_state(repo: &RepoName, number: PrNumber) -> Answer<Option<PrState>>;
                    checks_of(commit: &Sha) -> Answer<Checks>;
                    ci_signs(pr: &PrFacts) -> Answer<CiSigns>;
                    contains(tip: &Sha, commit: &Sha) -> Answer<bool>;
                    commits_between(tip: &Sha, other: &Sha) -> Answer<Vec<PullCommit>>;
                    default_branch() -> Answer<String>;
                    branch(name: &str) -> Answer<Option<Branch>>;
                    has_native_stacks() -> Answer<bool>;
                    merged_pulls(branch: Option<&str>, commit: &Sha) -> Answer<Vec<MergedPull>>;
                    merged_beneath(pr: &PrFacts) -> Answer<Vec<MergedPull>>;
                    queue_removals(pr: &PrFacts) -> Answer<Vec<QueueRemoval>>;
                }
            }

            impl WriteForge for $adapter {
                forward_writes! {
                    open_pull(pull: &NewPull) -> Answer<PrNumber>
                        => Write::to(None, format!("open a pull request from {} into {}", pull.branch, pull.base));
                    post_comment(pr: &PrFacts, body: &str) -> Answer<Activity>
                        => Write::on(pr, quoting("comment", body));
                    reply(pr: &PrFacts, thread: &Thread, body: &str) -> Answer<Activity>
                        => Write::on(pr, quoting("reply", body));
                    open_thread(pr: &PrFacts, path: &str, body: &str) -> Answer<Activity>
                        => Write::on(pr, quoting(&format!("comment on {path}"), body));
                    unresolve_thread(pr: &PrFacts, thread: &Thread) -> Answer<()>
                        => Write::on(pr, "reopen a thread");
                    resolve_threads(pr: &PrFacts, ids: &[String]) -> Answer<Vec<Answer<()>>>
                        => Write::on(pr, format!("resolve {}", counted(ids.len(), "thread")));
                    set_body(pr: &PrFacts, body: &str) -> Answer<()>
                        => Write::on(pr, "edit the description");
                    edit_comment(comment: &Activity, body: &str) -> Answer<()>
                        => Write::to(parent(comment), quoting("edit our comment", body));
                    request_review(pr: &PrFacts, login: &str) -> Answer<()>
                        => Write::on(pr, format!("ask {login} for a review"));
                    rerun_failed_jobs(run_id: u64) -> Answer<()>
                        => Write::to(None, format!("start the failed jobs of run {run_id} again"));
                    merge(pr: &PrFacts, head: &Sha, method: MergeMethod) -> Accepted
                        => Write::on(pr, format!("merge into {} by {}", pr.base_ref, method.as_str()));
                    enqueue(pr: &PrFacts, head: &Sha) -> Accepted
                        => Write::on(pr, "add it to the merge queue");
                    cancel_run(run_id: u64) -> Answer<()>
                        => Write::to(None, format!("cancel run {run_id}"));
                    close_pull(number: PrNumber) -> Accepted
                        => Write::to(Some(number), "close it");
                    mark_merged(pr: &PrFacts, commit: &Sha) -> Accepted
                        => Write::on(pr, format!("mark it as merged by {}", commit.short()));
                    dequeue(pr: &PrFacts) -> Accepted
                        => Write::on(pr, "take it out of the merge queue");
                    update_branch(pr: &PrFacts, head: &Sha) -> Accepted
                        => Write::on(pr, format!("merge {} into its branch", pr.base_ref));
                    retarget(number: PrNumber, base: &str) -> Accepted
                        => Write::to(Some(number), format!("retarget it to {base}"));
                    delete_branch(name: &str, tip: &Sha) -> Accepted
                        => Write::to(None, format!("delete the branch {name} at {tip}"));
                }
            }
        };
    };
}

pub(crate) use {forward, forward_writes, impl_forge};
