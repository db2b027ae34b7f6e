//! One writer for each pull request, across machines.
//!
//! Each [`Lease`] is held as a git ref on the forge, so that the forge settles a race.
//! A [`Notice`] tells the user's own command what happened, and [`Declaration`] is the report's
//! `coordination:` line.

mod events;

use std::fmt;

use drover_facts::one_line;
use drover_shepherd::Lease;

pub use self::events::{Emission, HelpReason, Notice};

/// The one `coordination:` line of a coordinated run's report. Other runs have none.
#[derive(Debug, Clone, PartialEq, Eq, schemars::JsonSchema)]
#[schemars(with = "String")]
pub enum Declaration {
    /// The lease with this [id](Lease::id) was held.
    Registered(String),
    /// No lease could be kept, for this reason.
    Unavailable(String),
}

impl From<&Lease> for Declaration {
    fn from(lease: &Lease) -> Self {
        Self::Registered(lease.id())
    }
}

impl fmt::Display for Declaration {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Registered(id) => write!(formatter, "coordination: registered {}", one_line(id)),
            Self::Unavailable(reason) => {
                write!(formatter, "coordination: unavailable — {}", one_line(reason))
            }
        }
    }
}

impl serde::Serialize for Declaration {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
