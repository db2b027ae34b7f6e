//! A shepherd on the fake GitHub, with a clock whose minutes take no time.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::Duration;

use drover_facts::{Clock, PrNumber, SystemClock, Time};
use drover_fake_github::Conclusion::{Failure, Success};
use drover_fake_github::{CheckStatus, FakeGitHub, Fault, PrState, Repo, Request, TokenKind, When};
use drover_forge::{Connection, GitHub, Token};
use drover_gate::{Gate, GateOptions};
use drover_respond::Responder;
use drover_shepherd::{Landing, Lanes, MergeOptions, Shepherd};

const REPO: &str = "acme/widgets";
/// The pause between a watch's passes, in which CI passes whatever it has not failed.
const MINUTE: Duration = Duration::from_secs(60);

/// A change to the repository.
pub(crate) type Edit = fn(&mut Repo);
/// The arrangement of a table's row.
pub(crate) type Arrange = fn(&mut Scene);

pub(crate) struct Scene {
    pub(crate) github: FakeGitHub,
    pub(crate) options: MergeOptions,
    pub(crate) lanes: Lanes,
    minutes: Mutex<VecDeque<Arrival>>,
    /// Each pause, and how many requests came before it.
    pauses: Mutex<Vec<(usize, Duration)>>,
}

/// What happens as a minute starts.
type Arrival = fn(&Scene);

impl Scene {
    /// Numbers 1 to `count`, each ready to merge. Number 1 comes from the branch `b1`.
    pub(crate) fn of(count: u64) -> Self {
        let scene = Self {
            github: FakeGitHub::start().unwrap(),
            options: MergeOptions::default(),
            lanes: Lanes::default(),
            minutes: Mutex::default(),
            pauses: Mutex::default(),
        };
        scene.repo(|repo| {
            repo.background_delay = 0;
            (1..=count)
                .for_each(|it| _ = repo.open_pr(it, &format!("b{it}")).check("build", Success));
        });
        scene
    }

    pub(crate) fn arranged(count: u64, arrange: Arrange) -> Self {
        let mut scene = Self::of(count);
        arrange(&mut scene);
        scene
    }

    pub(crate) fn repo<T>(&self, edit: impl FnOnce(&mut Repo) -> T) -> &Self {
        self.github.edit(|world| _ = edit(world.repo(REPO)));
        self
    }

    pub(crate) fn red(&self, number: u64) -> &Self {
        self.repo(|repo| _ = repo.pr(number).check("lint", Failure))
    }

    pub(crate) fn running(&self, number: u64) -> &Self {
        self.repo(|repo| _ = repo.pr(number).running("test"))
    }

    pub(crate) fn merged(&self, number: u64) -> &Self {
        self.repo(|repo| _ = repo.pr(number).merge())
    }

    pub(crate) fn queue(&self) -> &Self {
        self.repo(|repo| _ = repo.merge_queue("main"))
    }

    pub(crate) fn policy(&self, yaml: &str) -> &Self {
        self.repo(|repo| _ = repo.file("main", "sdlc.yaml", yaml))
    }

    /// Has it start from the tip of `base`, and merge into that.
    pub(crate) fn base(&self, number: u64, base: &str) -> &Self {
        self.repo(|repo| {
            let tip = repo.branch(base).tip.clone();
            let mut pr = repo.pr(number);
            (pr.base_branch, pr.base_oid) = (base.into(), tip.clone());
            pr.head_commit().parents = vec![tip];
        })
    }

    /// Moves `main`, and leaves only these behind it.
    pub(crate) fn behind(&self, numbers: &[u64]) -> &Self {
        self.repo(|repo| {
            let tip = repo.commit("main").oid.clone();
            let rest: Vec<_> =
                repo.pulls.keys().copied().filter(|it| !numbers.contains(it)).collect();
            rest.into_iter().for_each(|it| repo.pr(it).head_commit().parents = vec![tip.clone()]);
        })
    }

    pub(crate) fn as_actions_job(&self) {
        self.github.edit(|world| {
            let token = world.viewer();
            (token.login, token.kind) = ("github-actions[bot]".into(), TokenKind::Installation);
        });
    }

    pub(crate) fn before(&self, when: When, edit: Edit) -> &Self {
        self.github.before(when, move |world| edit(world.repo(REPO)));
        self
    }

    pub(crate) fn fault(&self, when: When, fault: Fault) -> &Self {
        self.github.fault(when, fault);
        self
    }

    /// The first call is for the first minute, the next for the second.
    pub(crate) fn next_minute(&self, arrival: Arrival) -> &Self {
        self.minutes.lock().unwrap().push_back(arrival);
        self
    }

    pub(crate) fn with_gate<T>(&self, job: impl FnOnce(&Gate<'_>) -> T) -> T {
        let token = Token::new(self.github.token()).unwrap();
        let mut connection = Connection::new(self.github.url().parse().unwrap(), token);
        connection.first_pause = Duration::ZERO;
        // The stories count in whole minutes.
        connection.first_look = MINUTE;
        let forge = GitHub::new(connection, REPO.parse().unwrap());
        job(&Gate::new(&forge, self, GateOptions::default()))
    }

    pub(crate) fn advance(&self, numbers: &[u32]) -> Story {
        self.watch(numbers, 0)
    }

    pub(crate) fn watch(&self, numbers: &[u32], minutes: u32) -> Story {
        let numbers: Vec<_> = numbers.iter().copied().map(PrNumber).collect();
        self.story(|_, shepherd| shepherd.watch(&numbers, MINUTE * minutes, MINUTE))
    }

    pub(crate) fn story(
        &self,
        call: impl FnOnce(&Gate<'_>, &Shepherd<'_>) -> Vec<Landing>,
    ) -> Story {
        self.github.clear_log();
        self.pauses.lock().unwrap().clear();
        let landings = self.with_gate(|gate| {
            let cursors = tempfile::tempdir().unwrap();
            let responder = Responder::new(gate.forge(), self, cursors.path());
            let shepherd = Shepherd::new(gate, self.lanes.clone(), self.options.clone());
            call(gate, &shepherd.with_responder(&responder))
        });
        let mut log: Vec<_> = self.github.requests().iter().map(word).collect();
        for (place, pause) in self.pauses.lock().unwrap().iter().rev() {
            log.insert(
                *place,
                if *pause > MINUTE / 2 { "minute".into() } else { format!("sleep {pause:?}") },
            );
        }
        Story { landings, log }
    }
}

impl Clock for Scene {
    fn now(&self) -> Time {
        SystemClock.now() + self.pauses.lock().unwrap().iter().map(|it| it.1).sum::<Duration>()
    }

    fn sleep(&self, duration: Duration) {
        self.pauses.lock().unwrap().push((self.github.request_count(), duration));
        if duration > MINUTE / 2 {
            self.github.edit(|world| world.advance(60));
            self.repo(finish_ci);
            let arrival = self.minutes.lock().unwrap().pop_front();
            arrival.inspect(|arrival| arrival(self));
        }
    }
}

fn finish_ci(repo: &mut Repo) {
    let open = repo.pulls.values().filter(|it| it.state == PrState::Open).map(|it| it.number);
    for number in open.collect::<Vec<_>>() {
        let mut pr = repo.pr(number);
        let checks = pr.head_commit().suites.iter_mut().flat_map(|suite| &mut suite.checks);
        let finish = checks.map(|it| {
            if it.status != CheckStatus::Completed {
                (it.status, it.conclusion) = (CheckStatus::Completed, Some(Success))
            }
        });
        if finish.count() == 0 {
            pr.check("build", Success);
        }
    }
}

/// A request in a word or two, such as `merge 1` or `read`.
fn word(request: &Request) -> String {
    let path =
        request.path.split_once("/pulls/").map(|(_, rest)| rest).filter(|_| request.is_write);
    match (
        path.map(|path| path.split_once('/').unwrap_or((path, "retarget"))),
        request.name().as_str(),
    ) {
        (Some((number, verb)), _) => format!("{} {number}", verb.trim_end_matches("-branch")),
        (_, "PullRequest") => "read".into(),
        (_, "PullRequests") => "survey".into(),
        (_, "enqueuePullRequest") => "enqueue".into(),
        (_, "dequeuePullRequest") => "dequeue".into(),
        (_, "updateRefs") => "delete".into(),
        _ if request.is_write => "write".into(),
        (_, name) => format!("look {name}"),
    }
}

/// The next request that starts with these words.
pub(crate) fn on(words: &'static str) -> When {
    When::matching(move |request| word(request).starts_with(words))
}

/// A lasting refusal of a write.
pub(crate) fn refusal() -> Fault {
    Fault::message(422, "a rule")
}

pub(crate) fn forbidden() -> Fault {
    Fault::message(403, "no")
}

/// A write is accepted, and has no effect.
pub(crate) fn ignored() -> Fault {
    Fault::raw(200, r#"{"merged":true}"#)
}

/// What one call did, and what it said.
pub(crate) struct Story {
    pub(crate) landings: Vec<Landing>,
    log: Vec<String>,
}

impl Story {
    /// The requests and pauses that start with any of these words.
    pub(crate) fn requests(&self, words: &[&str]) -> String {
        let requests = self.log.iter().filter(|it| words.iter().any(|word| it.starts_with(word)));
        requests.cloned().collect::<Vec<_>>().join(", ")
    }

    /// The writes, and the minutes between them.
    pub(crate) fn writes(&self) -> String {
        self.requests(&[
            "merge", "enqueue", "dequeue", "update", "retarget", "delete", "write", "minute",
        ])
    }

    pub(crate) fn statuses(&self) -> String {
        self.landings.iter().map(|it| it.status.to_string()).collect::<Vec<_>>().join(", ")
    }

    /// The ending, and the notes.
    pub(crate) fn all_said(&self) -> String {
        [vec![self.ending()], self.landings.last().unwrap().notes.clone()].concat().join("; ")
    }

    /// The status and the detail of the last one named.
    pub(crate) fn ending(&self) -> String {
        let last = self.landings.last().unwrap();
        format!("{}: {}", last.status, last.detail)
    }
}
