//! What can be told from lines, and from what the whole change has more or less of.

mod commands;
mod errors;
mod lines;
mod marks;
mod recordings;
mod results;
mod settings;
mod tunings;

pub(crate) use errors::catches_all;

use crate::change::Weakening;
use crate::request::Request;
use crate::source::Edit;

pub(crate) fn weakenings(edits: &[Edit], requests: &[Request]) -> Vec<Weakening> {
    [
        lines::weakenings(edits, requests),
        marks::weakenings(edits),
        errors::weakenings(edits),
        recordings::weakenings(edits, requests),
        results::weakenings(edits),
        tunings::weakenings(edits),
        commands::weakenings(edits),
    ]
    .concat()
}
