//! Write, read back, retry.

use std::sync::Mutex;
use std::time::Duration;

use drover_facts::{Clock, Time};
use drover_forge::{ForgeError, WriteError, WritePolicy, Written, write_and_confirm};

#[derive(Default)]
struct Slept(Mutex<Duration>);

impl Clock for Slept {
    fn now(&self) -> Time {
        Time::default() + *self.0.lock().unwrap()
    }

    fn sleep(&self, duration: Duration) {
        *self.0.lock().unwrap() += duration;
    }
}

fn lost() -> WriteError {
    ForgeError::Interrupted("cut off".into()).into()
}

#[test]
fn a_write_is_repeated_only_while_it_is_unseen_and_its_failure_may_pass() {
    let (busy, refused) = (WriteError::NotNow("busy".into()), WriteError::Refused("no".into()));
    // How each write ends and which look shows it; then the outcome, the writes and the looks.
    let cases = [
        (Ok(()), 3, Ok(Written::Shown(())), 1, 3),
        (Ok(()), 0, Ok(Written::Accepted(())), 1, 4),
        (Err(lost()), 2, Ok(Written::Shown(())), 1, 2),
        (Err(lost()), 0, Err(lost()), 4, 16),
        (Err(busy.clone()), 0, Err(busy), 4, 4),
        (Err(refused.clone()), 1, Ok(Written::Shown(())), 1, 1),
        (Err(refused.clone()), 0, Err(refused), 1, 1),
    ];
    for (reply, showing, expected, expected_writes, expected_looks) in cases {
        let (mut writes, mut looks) = (0, 0);
        let write = || {
            writes += 1;
            reply.clone()
        };
        let outcome = write_and_confirm(WritePolicy::BACKGROUND, &Slept::default(), write, |_| {
            looks += 1;
            Ok((looks == showing).then_some(()))
        });
        assert_eq!((outcome, writes, looks), (expected, expected_writes, expected_looks));
    }
}

#[test]
fn a_write_that_cannot_be_looked_for_is_not_repeated() {
    let (clock, mut writes) = (Slept::default(), 0);
    let write = || {
        writes += 1;
        Err::<(), _>(lost())
    };
    let look = |_: Result<&(), &WriteError>| Err::<Option<()>, _>(WriteError::HeadMoved);
    let outcome = write_and_confirm(WritePolicy::IMMEDIATE, &clock, write, look);
    assert_eq!((outcome, writes), (Err(WriteError::HeadMoved), 1));
}
