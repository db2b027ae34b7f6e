//! Opens pull requests.

use drover_facts::PrNumber;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Gitea;
use crate::http::{Method, Request};
use crate::{ForgeError, NewPull, RepoName};

#[derive(Deserialize)]
struct Opened {
    number: PrNumber,
}

impl Gitea {
    pub(crate) fn open_pull(&self, pull: &NewPull) -> Result<PrNumber, ForgeError> {
        // Gitea has no other mark of a draft than this prefix.
        let title = if pull.draft { format!("WIP: {}", pull.title) } else { pull.title.clone() };
        let order =
            json!({ "head": pull.head(), "base": pull.base, "title": title, "body": pull.body });
        let request = Request::write(Method::POST, self.url(&["pulls"]), Some(order));
        Ok(self.http.send(&request)?.success()?.json::<Opened>()?.number)
    }

    pub(crate) fn head_repository(&self, number: PrNumber) -> Result<Option<RepoName>, ForgeError> {
        let pull: Option<Value> = self.http.fetch(&self.get(&["pulls", &number.to_string()]))?;
        let pull = pull.ok_or_else(|| self.no_pull(number))?;
        Ok(pull["head"]["repo"]["full_name"].as_str().and_then(|name| name.parse().ok()))
    }
}
