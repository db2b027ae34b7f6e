//! What every write needs.

use std::path::PathBuf;

use drover_facts::Clock;
use drover_forge::Forge;

use crate::recent::Recent;

/// Writes in the conversations of one repository's pull requests.
pub struct Responder<'a> {
    pub(crate) forge: &'a dyn Forge,
    pub(crate) clock: &'a dyn Clock,
    pub(crate) cursors: PathBuf,
    pub(crate) recent: Recent,
    pub(crate) warn: &'a (dyn Fn(&str) + Sync),
}

impl<'a> Responder<'a> {
    /// A responder that records its posts in the cursors of `cursor_folder`.
    pub fn new(
        forge: &'a dyn Forge,
        clock: &'a dyn Clock,
        cursor_folder: impl Into<PathBuf>,
    ) -> Self {
        let (cursors, recent) = (cursor_folder.into(), Recent::default());
        Self { forge, clock, cursors, recent, warn: &|_| {} }
    }

    /// Tells `warn` of what is wrong but stops nothing, such as a malformed cursor.
    #[must_use]
    pub fn on_warning(self, warn: &'a (dyn Fn(&str) + Sync)) -> Self {
        Self { warn, ..self }
    }
}
