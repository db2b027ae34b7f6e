//! Opens pull requests.

use drover_facts::PrNumber;
use serde_json::{Value, json};

use super::GitHub;
use super::graphql::decode;
use crate::http::Method;
use crate::{ForgeError, NewPull, RepoName};

impl GitHub {
    pub(crate) fn open_pull(&self, pull: &NewPull) -> Result<PrNumber, ForgeError> {
        let NewPull { base, title, body, draft, .. } = pull;
        let mut order = json!({
            "head": pull.head(), "base": base, "title": title, "body": body, "draft": draft,
        });
        if let (Some(owner), Some(name)) = (&pull.fork_owner, &pull.fork_name)
            && owner.eq_ignore_ascii_case(self.repo.owner())
        {
            order["head_repo"] = format!("{owner}/{name}").into();
        }
        let reply = self.http.send(&self.change(Method::POST, &["pulls"], order))?;
        // The message says only "Validation Failed"; the reason is among the errors.
        let reason = |body: Value| {
            let error = &body["errors"][0];
            match (error["message"].as_str(), error["field"].as_str()) {
                (Some(message), _) => Some(message.to_owned()),
                (_, Some("base")) => Some(format!("{} has no branch {base}", self.repo)),
                (_, Some("head")) => Some(format!(
                    "GitHub finds no branch {}; check that it is pushed, here or to a fork",
                    pull.head()
                )),
                (_, field) => field.map(|field| format!("GitHub does not accept the {field}")),
            }
        };
        match reply.json().ok().and_then(reason) {
            Some(reason) if reply.status == 422 => Err(ForgeError::Rejected(reason)),
            _ => decode(&reply.success()?.json::<Value>()?["number"]),
        }
    }

    pub(crate) fn head_repository(&self, number: PrNumber) -> Result<Option<RepoName>, ForgeError> {
        let pull: Option<Value> = self.http.fetch(&self.get(&["pulls", &number.to_string()]))?;
        let pull = pull.ok_or_else(|| ForgeError::NoPullRequest(self.repo.to_string(), number))?;
        Ok(pull["head"]["repo"]["full_name"].as_str().and_then(|name| name.parse().ok()))
    }
}
