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

macro_rules! impl_forge {
    ($adapter:ty) => {
        const _: () = {
            use drover_facts::*;
            use $crate::adapter::forward;
            use $crate::*;

            type Answer<T> = Result<T, ForgeError>;
            type Accepted = Result<(), WriteError>;

            impl ReadForge for $adapter {
                forward! {
                    pull_request(number: PrNumber, scope: Scope) -> Answer<PrFacts>;
                    find_by_branch(owner: Option<&str>, branch: &str) -> Answer<Option<PrNumber>>;
                    head_repository(number: PrNumber) -> Answer<Option<RepoName>>;
                    viewer() -> Answer<Actor>;
                    open_pulls(base: Option<&str>) -> Answer<Vec<PrSummary>>;
                    read_each(pulls: &[PrSummary], each: &mut dyn FnMut(PrNumber, Answer<PrFacts>)) -> ();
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
                forward! {
                    open_pull(pull: &NewPull) -> Answer<PrNumber>;
                    post_comment(pr: &PrFacts, body: &str) -> Answer<Activity>;
                    reply(pr: &PrFacts, thread: &Thread, body: &str) -> Answer<Activity>;
                    open_thread(pr: &PrFacts, path: &str, body: &str) -> Answer<Activity>;
                    unresolve_thread(pr: &PrFacts, thread: &Thread) -> Answer<()>;
                    resolve_threads(pr: &PrFacts, ids: &[String]) -> Answer<Vec<Answer<()>>>;
                    set_body(pr: &PrFacts, body: &str) -> Answer<()>;
                    edit_comment(comment: &Activity, body: &str) -> Answer<()>;
                    request_review(pr: &PrFacts, login: &str) -> Answer<()>;
                    rerun_failed_jobs(run_id: u64) -> Answer<()>;
                    merge(pr: &PrFacts, head: &Sha, method: MergeMethod) -> Accepted;
                    enqueue(pr: &PrFacts, head: &Sha) -> Accepted;
                    cancel_run(run_id: u64) -> Answer<()>;
                    close_pull(number: PrNumber) -> Accepted;
                    mark_merged(pr: &PrFacts, commit: &Sha) -> Accepted;
                    dequeue(pr: &PrFacts) -> Accepted;
                    update_branch(pr: &PrFacts, head: &Sha) -> Accepted;
                    retarget(number: PrNumber, base: &str) -> Accepted;
                    delete_branch(name: &str, tip: &Sha) -> Accepted;
                }
            }
        };
    };
}

pub(crate) use {forward, impl_forge};
