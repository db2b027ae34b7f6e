//! A program on a real pseudo-terminal, and the screen that it draws.

use std::fs::File;
use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::process::{Child, Command, ExitStatus};
use std::sync::{Arc, Mutex};
use std::thread;

use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{LocalModes, Winsize, tcgetattr, tcsetwinsize};

use crate::run::holds_in_time;

/// A running program, which is killed when this is dropped.
pub struct Pty {
    child: Child,
    keyboard: File,
    parser: Arc<Mutex<vt100::Parser>>,
}

impl Pty {
    /// Starts `command` on a colour terminal of 80 columns and 24 rows.
    pub fn start(command: &mut Command) -> Self {
        let keyboard = File::from(
            openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC)
                .expect("a terminal"),
        );
        let name = grantpt(&keyboard)
            .and(unlockpt(&keyboard))
            .and(ptsname(&keyboard, Vec::new()))
            .expect("its name");
        set_size(&keyboard, 80, 24);
        let end = || {
            File::options()
                .read(true)
                .write(true)
                .open(name.to_str().expect("a plain name"))
                .expect("its other end")
        };
        // In a session of its own, the program cannot reach the terminal that runs the tests.
        let mut session = Command::new("setsid");
        session
            .arg("--ctty")
            .arg(command.get_program())
            .args(command.get_args())
            .env_clear()
            .env("TERM", "xterm-256color");
        session.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        session.current_dir(command.get_current_dir().unwrap_or(".".as_ref()));
        let child =
            session.stdin(end()).stdout(end()).stderr(end()).spawn().expect("setsid starts");

        let parser = Arc::new(Mutex::new(vt100::Parser::new(some(24), some(80), 0)));
        let (mut output, shared) =
            (keyboard.try_clone().expect("a second handle"), Arc::clone(&parser));
        thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = output.read(&mut bytes) {
                shared.lock().expect("no earlier panic").process(&bytes[..count]);
            }
        });
        Self { child, keyboard, parser }
    }

    /// The screen as it stands.
    pub fn screen(&self) -> vt100::Screen {
        self.parser.lock().expect("no earlier panic").screen().clone()
    }

    /// Its text, with no spaces at the ends of lines.
    pub fn text(&self) -> String {
        let screen = self.screen();
        Vec::from_iter(screen.rows(0, screen.size().1.get()).map(|row| row.trim_end().to_owned()))
            .join("\n")
    }

    /// Waits until the screen shows all of these, and gives its text.
    #[track_caller]
    pub fn shows(&self, wanted: &[&str]) -> String {
        let mut text = String::new();
        let has_all = holds_in_time(|| {
            let before = std::mem::replace(&mut text, self.text());
            before == text && wanted.iter().all(|it| text.contains(it))
        });
        assert!(has_all, "the screen never showed {wanted:?}:\n{text}");
        text
    }

    /// Types these keys.
    pub fn press(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).expect("the terminal is open");
    }

    /// Changes the size of the window.
    pub fn resize(&self, columns: u16, rows: u16) {
        self.parser.lock().expect("no earlier panic").set_size(some(rows), some(columns));
        set_size(&self.keyboard, columns, rows);
    }

    /// Sends the program TERM.
    pub fn terminate(&self) {
        kill_process(Pid::from_child(&self.child), Signal::TERM).expect("it is our child");
    }

    /// Waits for the program to end, and asserts that it has left the terminal fit for a shell.
    #[track_caller]
    pub fn end(&mut self) -> ExitStatus {
        assert!(
            holds_in_time(|| matches!(self.child.try_wait(), Ok(Some(_)))),
            "it never ended:\n{}",
            self.text()
        );
        let modes = tcgetattr(&self.keyboard).expect("the terminal's modes").local_modes;
        assert!(modes.contains(LocalModes::ICANON | LocalModes::ECHO), "the terminal is still raw");
        assert!(
            holds_in_time(|| !self.screen().alternate_screen() && !self.screen().hide_cursor()),
            "the screen was not given back"
        );
        self.child.wait().expect("it is our child")
    }
}

fn some(count: u16) -> NonZeroU16 {
    NonZeroU16::new(count).expect("a size above zero")
}

fn set_size(terminal: &File, ws_col: u16, ws_row: u16) {
    tcsetwinsize(terminal, Winsize { ws_col, ws_row, ws_xpixel: 0, ws_ypixel: 0 })
        .expect("a size can be set");
}

impl Drop for Pty {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
