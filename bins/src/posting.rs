//! Posts a comment once, and records it as our own.

use std::path::Path;

use drover_cursor::CursorFile;
use drover_facts::{Activity, PrFacts};
use drover_forge::Scope;

use crate::context::Pull;
use crate::error::Error;
use crate::output;

const ATTEMPTS: usize = 3;

/// Posts `body` in the conversation, and gives the comment as the forge shows it.
///
/// The intent is saved before the request. If the reply is lost or the process is killed, the
/// next attempt looks for the comment before it posts again.
pub(crate) fn post_comment(pull: &Pull, cursors: &Path, body: &str) -> Result<Activity, Error> {
    let facts = pull.read(Scope::Conversation)?;
    let mut file = CursorFile::open(cursors, pull.number)?;
    file.damage().inspect(|damage| output::warning(damage));

    let posted = post_once(pull, &facts, &mut file, body)?;
    file.cursor.end_post(body);
    file.cursor.record_post(&posted);
    file.save()?;
    drop(file);
    read_back(pull, &posted)?;
    Ok(posted)
}

fn post_once(
    pull: &Pull,
    facts: &PrFacts,
    file: &mut CursorFile,
    body: &str,
) -> Result<Activity, Error> {
    let mut attempts = 0;
    loop {
        if file.cursor.is_posting(body) {
            if let Some(arrived) = find_arrival(pull, file, body)? {
                return Ok(arrived);
            }
        } else {
            file.cursor.begin_post(facts, body);
            file.save()?;
        }
        attempts += 1;
        match pull.site.forge.post_comment(facts, body) {
            Ok(posted) => return Ok(posted),
            Err(error) if !error.may_have_landed() => {
                file.cursor.end_post(body);
                file.save()?;
                return Err(error.into());
            }
            Err(error) if attempts == ATTEMPTS => return Err(in_doubt(&error)),
            // A request that timed out may still be on its way through the forge.
            Err(_) => std::thread::sleep(std::time::Duration::from_millis(500)),
        }
    }
}

fn find_arrival(pull: &Pull, file: &CursorFile, body: &str) -> Result<Option<Activity>, Error> {
    let facts = pull.read(Scope::Conversation).map_err(|error| in_doubt(&error))?;
    // A token that may not ask whose it is cannot tell its own comments, so the body must do.
    let is_ours = |comment: &&Activity| comment.by_viewer || pull.site.forge.viewer().is_err();
    match (file.cursor.arrivals(&facts, body).into_iter().find(is_ours), facts.activity.gap()) {
        (None, Some(gap)) => Err(in_doubt(&gap)),
        (arrived, _) => Ok(arrived.cloned()),
    }
}

/// The forge's reply is already its own word, so only a whole read that lacks the comment refutes it.
fn read_back(pull: &Pull, posted: &Activity) -> Result<(), Error> {
    let is_absent = || {
        let facts = pull.read(Scope::Conversation).ok();
        let activity = facts.as_ref().and_then(|facts| facts.activity.known());
        activity
            .is_some_and(|all| !all.iter().any(|it| it.kind == posted.kind && it.id == posted.id))
    };
    for attempt in 0..ATTEMPTS as u32 {
        std::thread::sleep(std::time::Duration::from_millis(500) * attempt);
        if !is_absent() {
            return Ok(());
        }
    }
    let cure = "look at the pull request before you post it again";
    Err(Error::Failed(format!("the forge accepted the comment and does not show it; {cure}")))
}

fn in_doubt(cause: &dyn std::fmt::Display) -> Error {
    let cure = "run the same command again, which will not post it twice";
    Error::Failed(format!("the comment may or may not have been posted ({cause}); {cure}"))
}
