//! Every exit code, in one place.

use std::process::ExitCode;

use drover_classify::Needs;
use drover_shepherd::Status;

/// An exit code. A number may mean different things to different binaries.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Exit(pub(crate) u8);

impl Exit {
    pub(crate) const OK: Self = Self(0);
    pub(crate) const ERROR: Self = Self(1);
    pub(crate) const USAGE: Self = Self(2);
    pub(crate) const NOTHING_RED: Self = Self(10);
    pub(crate) const NOT_STACKED: Self = Self(10);
    pub(crate) const NO_NATIVE_STACKS: Self = Self(11);
    pub(crate) const WAIT: Self = Self(11);
    pub(crate) const WORK: Self = Self(20);
    pub(crate) const PERSON: Self = Self(26);
    pub(crate) const CANNOT_HAPPEN: Self = Self(20);
    pub(crate) const ROW_REFUSED: Self = Self(20);
    pub(crate) const CEILING: Self = Self(124);
}

impl From<Option<Needs>> for Exit {
    fn from(needs: Option<Needs>) -> Self {
        match needs {
            None => Self::OK,
            Some(Needs::Wait) => Self::WAIT,
            Some(Needs::Work) => Self::WORK,
            Some(Needs::Person) => Self::PERSON,
        }
    }
}

impl From<Status> for Exit {
    fn from(status: Status) -> Self {
        match status {
            Status::Merged | Status::Ready => Self::OK,
            Status::Enqueued => Self(10),
            Status::Queued | Status::Updated | Status::Waiting | Status::NotUpdated => Self::WAIT,
            Status::Red => Self(20),
            Status::NoChecks => Self(21),
            Status::Conflict => Self(22),
            Status::LowerOpen => Self(23),
            Status::StackStuck => Self(24),
            Status::UnexpectedHead => Self(25),
            Status::Blocked => Self::PERSON,
            Status::Error => Self::ERROR,
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        exit.0.into()
    }
}
