//! The `hosts.yml` of GitHub's own command-line tool.

use std::collections::BTreeMap;

use serde::Deserialize;

/// Each host that `gh` is logged in to, with its token unless that is in the system's keyring.
/// A file that cannot be read lists none.
pub fn gh_hosts(text: &str) -> BTreeMap<String, Option<String>> {
    #[derive(Deserialize)]
    struct Login {
        oauth_token: Option<String>,
    }
    let text = if crate::limits::excess(text).is_some() { "" } else { text };
    let hosts: BTreeMap<String, Option<Login>> = serde_yaml::from_str(text).unwrap_or_default();
    let token = |login: Option<Login>| login?.oauth_token.filter(|token| !token.is_empty());
    hosts.into_iter().map(|(host, login)| (host.to_lowercase(), token(login))).collect()
}
