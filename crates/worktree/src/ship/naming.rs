//! Chooses the branch that carries the work.

use super::error::ShipError;
use super::request::ShipRequest;
use drover_exec::Git;

const LONGEST_NAME: usize = 48;

/// Names a new branch. `message` is that of the work's first commit.
pub(super) fn choose(
    git: &Git,
    request: &ShipRequest,
    message: &str,
    is_barred: &dyn Fn(&str) -> bool,
) -> Result<String, ShipError> {
    let is_local = |name: &str| git.commit(&format!("refs/heads/{name}")).is_some();
    if let Some(name) = request.branch.as_deref() {
        let checked = git.call(&["check-ref-format", "--branch", name]).text();
        return match name {
            _ if checked.as_deref() != Ok(name) => Err(ShipError::BadName(name.into())),
            _ if is_barred(name) => Err(ShipError::Lasting(name.into())),
            _ if is_local(name) => Err(ShipError::NameTaken(name.into())),
            _ => Ok(name.to_owned()),
        };
    }
    let stem = kebab(message);
    let (mut name, mut count) = (stem.clone(), 1);
    while is_local(&name) || super::tree::fetch_tip(git, &request.push_remote, &name)?.is_some() {
        count += 1;
        name = format!("{stem}-{count}");
    }
    Ok(name)
}

/// The first words of a message's subject, in lower case and joined by hyphens.
fn kebab(message: &str) -> String {
    let subject = message.trim().lines().next().unwrap_or_default().to_lowercase();
    let words = subject.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
    let mut name = words.collect::<Vec<_>>().join("-");
    if let Some((end, next)) = name.char_indices().nth(LONGEST_NAME) {
        name.truncate(name[..end].rfind('-').filter(|_| next != '-').unwrap_or(end));
    }
    if name.is_empty() { "work".to_owned() } else { name }
}
