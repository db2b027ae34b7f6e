//! Ends the children's groups when this process is told to end.

use std::io::{self, IsTerminal};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{
    Pid, Signal, WaitOptions, kill_process_group, test_kill_process_group, waitpgid,
};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

/// How long a group has to clean up between TERM and KILL.
pub(crate) const GRACE: Duration = Duration::from_secs(2);
const PAUSE: Duration = Duration::from_millis(10);

static LEADERS: Mutex<Vec<Pid>> = Mutex::new(Vec::new());
static LAST_ACT: OnceLock<fn()> = OnceLock::new();

/// Has `act` run first when a signal ends this process, as to give a terminal back.
pub fn before_ending(act: fn()) {
    LAST_ACT.get_or_init(|| act);
}

/// The leaders that have been started and not yet reaped.
pub(crate) fn leaders() -> MutexGuard<'static, Vec<Pid>> {
    LEADERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes Ctrl-C, TERM and the closing of the terminal end every running child's group, and then
/// this process, which dies of the same signal. A binary calls it once, before it starts a child.
pub fn end_children_on_signal() -> io::Result<()> {
    // Under `nohup` neither stream is a terminal, and a hang-up must stay ignored.
    let hangs_up = io::stdout().is_terminal() || io::stderr().is_terminal();
    let wanted = [SIGINT, SIGTERM].into_iter().chain(hangs_up.then_some(SIGHUP));
    let mut signals = Signals::new(wanted)?;
    let watch = move || {
        let Some(signal) = signals.forever().next() else { return };
        LAST_ACT.get().inspect(|act| act());
        // Held to the end, so that no thread starts a child, or takes one's death for a failure.
        let mut leaders = leaders();
        end(&mut leaders);
        let _ = signal_hook::low_level::emulate_default_handler(signal);
        std::process::exit(128 + signal);
    };
    thread::Builder::new().name("signals".to_owned()).spawn(watch).map(drop)
}

fn end(leaders: &mut Vec<Pid>) {
    let tell = |leaders: &[Pid], signal| {
        leaders.iter().for_each(|leader| _ = kill_process_group(*leader, signal));
    };
    tell(leaders, Signal::TERM);
    tell(leaders, Signal::CONT);
    let started = Instant::now();
    while !leaders.is_empty() && started.elapsed() < GRACE {
        thread::sleep(PAUSE);
        leaders.retain(|leader| {
            let _ = waitpgid(*leader, WaitOptions::NOHANG);
            test_kill_process_group(*leader).is_ok()
        });
    }
    tell(leaders, Signal::KILL);
}
