//! Clones that share a remote.

use std::sync::Barrier;
use std::thread;
use std::time::Duration;

use chrono::TimeDelta;
use drover_facts::{PrNumber, Time};
use drover_shepherd::{LeaseError, Leases};
use drover_testkit::{GitRepo, Gitea, Sandbox};
use drover_worktree::Git;

const PR: PrNumber = PrNumber(38);
const REF: &str = "refs/drover/leases/38";

fn minute(minutes: i64) -> Time {
    "2026-03-20T12:00:00Z".parse::<Time>().unwrap() + TimeDelta::minutes(minutes)
}

/// Leases of ten minutes.
fn leases(sandbox: &Sandbox, clone: &GitRepo, holder: &str) -> Leases {
    let sandbox = sandbox.clone();
    Leases::new(
        Git::with_launcher(clone.path(), move || sandbox.command("git")),
        "origin",
        holder,
        Duration::from_secs(600),
    )
}

fn two_clones(holders: [&str; 2]) -> (GitRepo, [Leases; 2]) {
    let sandbox = Sandbox::new();
    let remote = GitRepo::bare(&sandbox, "remote");
    let side = |n: usize| {
        let clone = GitRepo::clone_of(&sandbox, &remote.url(), &format!("clone-{n}"));
        leases(&sandbox, &clone, holders[n])
    };
    let sides = [side(0), side(1)];
    (remote, sides)
}

/// Both ask at once for a free lease, then for one that has expired. The winner ends by releasing.
fn race(sides: &[Leases; 2], number: PrNumber) {
    let run = |now| {
        let start = Barrier::new(2);
        let answers = thread::scope(|scope| {
            let ask = |side: &Leases| {
                start.wait();
                side.acquire(number, now)
            };
            let first = scope.spawn(move || ask(&sides[0]));
            let second = ask(&sides[1]);
            [first.join().unwrap(), second]
        });
        match answers {
            [Ok(lease), Err(LeaseError::Held { .. })] => (&sides[0], lease),
            [Err(LeaseError::Held { .. }), Ok(lease)] => (&sides[1], lease),
            other => panic!("not exactly one winner: {other:?}"),
        }
    };
    run(minute(0));
    let (winner, lease) = run(minute(20));
    winner.release(&lease).unwrap();
}

#[test]
fn a_lease_keeps_others_out_until_it_is_released() {
    let (remote, [ana, ben]) = two_clones(["ana", "ben"]);
    let mut lease = ana.acquire(PR, minute(0)).unwrap();
    let held = |minutes| Err(LeaseError::Held { holder: "ana".into(), until: minute(minutes) });
    assert_eq!(ben.acquire(PR, minute(9)), held(10));
    assert_eq!((lease.is_due(minute(3)), lease.is_due(minute(4))), (false, true));

    let id = lease.id();
    ana.renew(&mut lease, minute(9)).unwrap();
    assert_eq!(ben.acquire(PR, minute(11)), held(19));
    assert_eq!(lease.id(), id);
    assert!(ben.acquire(PrNumber(3), minute(11)).is_ok());

    ana.release(&lease).unwrap();
    assert_eq!(remote.git(&["for-each-ref", REF]), "");
    assert_eq!(ben.acquire(PR, minute(11)).unwrap().taken_from, None);
}

#[test]
fn an_expired_lease_is_taken_over_and_its_holder_cannot_undo_that() {
    let (_remote, [ana, ben]) = two_clones(["ana", "ben"]);
    let mut old = ana.acquire(PR, minute(0)).unwrap();
    let mut new = ben.acquire(PR, minute(10)).unwrap();
    assert_eq!(new.taken_from.as_deref(), Some("ana"));

    assert_eq!(ana.renew(&mut old, minute(11)), Err(LeaseError::Lost));
    ana.release(&old).unwrap();
    assert_eq!(ben.renew(&mut new, minute(12)), Ok(()));
}

#[test]
fn a_clone_resumes_its_own_lease_and_a_namesake_does_not() {
    let (_remote, [killed, namesake]) = two_clones(["ci", "ci"]);
    let first = killed.acquire(PR, minute(0)).unwrap();
    assert!(matches!(namesake.acquire(PR, minute(0)), Err(LeaseError::Held { .. })));
    assert_eq!(killed.acquire(PR, minute(1)).unwrap().id(), first.id());
}

#[test]
fn a_ref_that_holds_no_lease_is_left_alone() {
    let (remote, [ana, _]) = two_clones(["ana", "ben"]);
    let other = remote.git(&["commit-tree", "-m", "Hello", &remote.git(&["mktree"])]);
    remote.git(&["update-ref", REF, &other]);
    assert_eq!(ana.acquire(PR, minute(0)), Err(LeaseError::Unreadable(REF.into())));
    assert_eq!(remote.git(&["rev-parse", REF]), other);
}

#[test]
fn a_remote_that_refuses_the_ref_makes_coordination_unavailable() {
    let (remote, [ana, _]) = two_clones(["ana", "ben"]);
    remote.git(&["config", "receive.hideRefs", "refs/drover"]);
    let refusal = ana.acquire(PR, minute(0)).unwrap_err();
    assert!(matches!(&refusal, LeaseError::Git(said) if said.contains("hidden")), "{refusal}");
}

#[test]
fn of_two_racing_clones_one_wins() {
    let (_remote, sides) = two_clones(["same", "same"]);
    (1..=3).for_each(|number| race(&sides, PrNumber(number)));
}

#[test]
fn of_two_racing_clones_one_wins_on_gitea() {
    let Some(gitea) = Gitea::shared() else { return };
    let repo = gitea.repo();
    let sandboxes = [Sandbox::new(), Sandbox::new()];
    let clones = sandboxes.each_ref().map(|sandbox| repo.clone_in(sandbox));
    race(&[0, 1].map(|n| leases(&sandboxes[n], &clones[n], "same")), PR);
    assert_eq!(clones[0].git(&["ls-remote", "origin", REF]), "");
}
