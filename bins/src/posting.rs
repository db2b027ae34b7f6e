//! The responder through which every binary writes in a conversation.

use std::path::Path;

use drover_facts::SystemClock;
use drover_respond::{RespondError, Responder};

use crate::context::{Context, Site};
use crate::error::Error;
use crate::output;

impl Context {
    /// A responder that records its posts in `cursor_dir`, or else where `pr-classify` looks.
    pub(crate) fn responder<'a>(
        &self,
        site: &'a Site,
        cursor_dir: Option<&Path>,
    ) -> Result<Responder<'a>, Error> {
        let cursors = self.cursor_folder(cursor_dir, Some(&site.repo))?;
        let responder = Responder::new(&*site.forge, &SystemClock, cursors);
        Ok(responder.on_warning(&|warning| output::warning(warning)))
    }
}

impl From<RespondError> for Error {
    fn from(error: RespondError) -> Self {
        match error {
            RespondError::Forge(error) => Self::Forge(error),
            RespondError::Store(error) => Self::Store(error),
            other => Self::Failed(other.to_string()),
        }
    }
}
