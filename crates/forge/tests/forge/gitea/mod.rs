//! The Gitea adapter against a real Gitea.

mod answering;
mod batches;
mod checks;
mod conversation;
mod evidence;
mod landing;
mod later;
mod pulls;
mod reviews;
mod squash;
mod stacks;

use drover_facts::{PrFacts, PrNumber};
use drover_forge::{Connection, ReadForge, Scope, Token};
use drover_testkit::{Gitea, GiteaPr, GiteaRepo, User};

type Adapter = drover_forge::Gitea;

fn connection(gitea: &Gitea, user: &User) -> Connection {
    let api_url = format!("{}/api/v1", gitea.url()).parse().unwrap();
    Connection::new(api_url, Token::new(&user.token).unwrap())
}

fn adapter(gitea: &Gitea, repo: &GiteaRepo<'_>, user: &User) -> Adapter {
    Adapter::new(connection(gitea, user), repo.slug().parse().unwrap())
}

/// A new repository, and the adapter as its owner uses it.
fn fresh(gitea: &Gitea) -> (GiteaRepo<'_>, Adapter) {
    let repo = gitea.repo();
    let forge = adapter(gitea, &repo, &gitea.owner);
    (repo, forge)
}

fn number(pr: &GiteaPr<'_>) -> PrNumber {
    PrNumber(pr.number.try_into().unwrap())
}

#[track_caller]
fn read(forge: &Adapter, pr: &GiteaPr<'_>) -> PrFacts {
    forge.pull_request(number(pr), Scope::Full).unwrap()
}
