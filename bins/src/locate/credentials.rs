//! The endpoints and the token of a host. A token goes to its own host only.

use std::process::Command;
use std::time::Duration;

use drover_exec::Exec;
use drover_forge::{Connection, Token};
use url::Url;

use super::Hosts;
use super::hosts::{GITHUB, address, is_github_cloud};
use crate::environment::Environment;
use crate::error::Error;

/// A keyring may have to be unlocked first.
const GH_DEADLINE: Duration = Duration::from_secs(10);
const CLOUD_TOKENS: [&str; 2] = ["GH_TOKEN", "GITHUB_TOKEN"];
const ENTERPRISE_TOKENS: [&str; 2] = ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];

impl Hosts {
    pub(crate) fn connection(
        &self,
        host: &str,
        environment: &Environment,
    ) -> Result<Connection, Error> {
        if self.kind(host).is_none() {
            return Err(Error::Failed(format!(
                "{host} is not a forge that you have named; set GH_HOST={host} for GitHub \
                 Enterprise, or GITEA_URL for Gitea"
            )));
        }
        if let Some(site) = self.gitea_site(host) {
            let variable = site.token_variable;
            let secret = environment.get(variable);
            let secret = secret
                .ok_or_else(|| Error::Failed(format!("no token for {host}; set {variable}")))?;
            let root = site.url.as_str().trim_end_matches('/').trim_end_matches("/api/v1");
            return Ok(Connection::new(url(&format!("{root}/api/v1"))?, token(variable, secret)?));
        }

        let is_replaced = host == self.default || self.actions.as_deref() == Some(host);
        let replacement =
            |variable| if is_replaced { address(environment, variable) } else { Ok(None) };
        let api_url = match replacement("GITHUB_API_URL")? {
            Some(api_url) => api_url,
            None if is_github_cloud(host) => url(&format!("https://api.{host}"))?,
            None => url(&format!("https://{host}/api/v3"))?,
        };
        let mut connection = Connection::new(api_url, self.github_token(host, environment)?);
        connection.graphql_url = replacement("GITHUB_GRAPHQL_URL")?;
        Ok(connection)
    }

    fn github_token(&self, host: &str, environment: &Environment) -> Result<Token, Error> {
        // The Enterprise pair belongs to the default host, if that is an Enterprise one.
        let is_another_server = host != self.default && !is_github_cloud(&self.default);
        let mut variables = match is_github_cloud(host) {
            true => CLOUD_TOKENS.to_vec(),
            false if is_another_server => Vec::new(),
            false => ENTERPRISE_TOKENS.to_vec(),
        };
        // Inside Actions, that is where the server puts the token that it issued.
        if host != GITHUB && self.actions.as_deref() == Some(host) {
            variables.extend(CLOUD_TOKENS);
        }
        if let Some((name, secret)) =
            variables.iter().find_map(|it| Some((it, environment.get(it)?)))
        {
            return token(name, secret);
        }
        let stored = self.gh_logins.get(host).cloned().flatten();
        match stored.or_else(|| ask_gh(host, environment)) {
            Some(secret) => token("gh's login", &secret),
            None => {
                let set =
                    variables.first().map(|name| format!("set {name}, or ")).unwrap_or_default();
                let login = format!("gh auth login --hostname {host}");
                let gitea = (environment.get("GITEA_URL").filter(|_| host == self.default))
                    .map_or("", |_| "; for Gitea, name the repository as HOST/OWNER/REPO");
                Err(Error::Failed(format!("no token for {host}; {set}run `{login}`{gitea}")))
            }
        }
    }
}

fn ask_gh(host: &str, environment: &Environment) -> Option<String> {
    let mut gh = Command::new(environment.get("GH_PATH").unwrap_or("gh"));
    gh.args(["auth", "token", "--hostname", host]).env("GH_NO_UPDATE_NOTIFIER", "1");
    let output = Exec::new(&mut gh, GH_DEADLINE).run().ok()?;
    let secret = output.stdout.text().trim().to_owned();
    (output.status.success() && !secret.is_empty()).then_some(secret)
}

fn token(source: &str, secret: &str) -> Result<Token, Error> {
    let token = Token::new(secret).map(|token| token.found_in(source));
    token.map_err(|error| Error::Failed(format!("{source}: {error}; set it again")))
}

fn url(text: &str) -> Result<Url, Error> {
    Url::parse(text).map_err(|error| Error::Failed(format!("{text} is not an address: {error}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The API address and the token for `host`, or the error. Nothing is sent anywhere.
    fn connect(host: &str, variables: &str) -> String {
        let variables = variables.split(' ').filter_map(|pair| pair.split_once('='));
        let environment: Environment = variables.chain([("GH_PATH", "/nonexistent")]).collect();
        match Hosts::new(&environment).and_then(|hosts| hosts.connection(host, &environment)) {
            Ok(connection) => format!("{} {}", connection.api_url, connection.token.expose()),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn each_host_gets_its_own_address_and_token() {
        let all = "GH_TOKEN=cloud GITHUB_TOKEN=second GH_ENTERPRISE_TOKEN=server GH_HOST=ghe.test \
            GITEA_URL=http://tea.test:3000/git/ GITEA_TOKEN=tea FORGEJO_TOKEN=berg";
        for (host, variables, expected) in [
            ("github.com", all, "https://api.github.com/ cloud"),
            ("acme.ghe.com", all, "https://api.acme.ghe.com/ cloud"),
            ("ghe.test", all, "https://ghe.test/api/v3 server"),
            ("tea.test:3000", all, "http://tea.test:3000/git/api/v1 tea"),
            ("codeberg.org", all, "https://codeberg.org/api/v1 berg"),
            (
                "github.com",
                "GH_TOKEN= GITHUB_TOKEN=t GITHUB_API_URL=http://a.test",
                "http://a.test/ t",
            ),
            (
                "ghe.test",
                "GITHUB_SERVER_URL=https://ghe.test GITHUB_TOKEN=job",
                "https://ghe.test/api/v3 job",
            ),
        ] {
            assert_eq!(connect(host, variables), expected);
        }
    }

    #[test]
    fn no_token_goes_to_another_host() {
        for (host, variables, error) in [
            (
                "other.test",
                "GH_TOKEN=a GH_ENTERPRISE_TOKEN=b GITEA_TOKEN=c",
                "other.test is not a forge",
            ),
            (
                "ghe.test",
                "GH_HOST=ghe.test GH_TOKEN=a",
                "no token for ghe.test; set GH_ENTERPRISE_TOKEN",
            ),
            ("github.com", "GH_ENTERPRISE_TOKEN=b", "no token for github.com; set GH_TOKEN"),
            ("tea.test", "GITEA_URL=tea.test GH_TOKEN=a", "no token for tea.test; set GITEA_TOKEN"),
            (
                "codeberg.org",
                "FORGEJO_URL=mine.test FORGEJO_TOKEN=a",
                "codeberg.org is not a forge",
            ),
            ("github.com", "GH_TOKEN=a\nb", "GH_TOKEN: the token is empty, or holds"),
        ] {
            let outcome = connect(host, variables);
            assert!(outcome.starts_with(error), "{outcome}");
        }
    }
}
