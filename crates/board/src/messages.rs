//! What the board hears, and what it asks for.

use crossterm::event::KeyEvent;
use drover_classify::Readiness;
use drover_facts::{PrNumber, Sha};
use drover_forge::PrSummary;

/// A pull request: its repository as `host/owner/name`, and its number.
pub type Key = (String, PrNumber);

/// The headings and lines that explain one pull request.
pub(crate) type Sections = Vec<(&'static str, Vec<String>)>;

/// Something that has happened.
#[derive(Debug)]
pub enum Event {
    /// A key was pressed.
    Pressed(KeyEvent),
    /// These are open in that repository.
    Listed(String, Vec<PrSummary>),
    /// One of that repository has been read.
    Read(String, Box<Readiness>),
    /// A look at the whole fleet has ended, with this fault if it missed something.
    Ticked(Option<String>),
    /// What explains a pull request has been read.
    Inspected(Key, Sections),
    /// There is something to tell the person.
    Said(String),
    /// A write that the person asked for has ended, like this.
    Finished(String),
}

/// Something to do.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Action {
    /// Leave.
    Quit,
    /// Look at the fleet now.
    Refresh,
    /// Read what explains it.
    Inspect(Key),
    /// Show this address in the browser.
    Open(String),
    /// Start its failed jobs again.
    Rerun(Key),
    /// Take it one step towards merged, at this head only.
    Merge(Key, Sha),
    /// Land these heads of that repository in batches.
    Train(String, Vec<(PrNumber, Sha)>),
}
