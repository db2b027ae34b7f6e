//! The endpoints and the token of a host. A token goes to its own host only.

use std::process::Command;
use std::time::Duration;

use drover_exec::Exec;
use drover_forge::{Connection, Token};
use url::Url;

use crate::environment::Environment;
use crate::error::LocateError;
use crate::hosts::{GITHUB, Hosts, address, authority, is_github_cloud};

/// A keyring may have to be unlocked first.
const GH_DEADLINE: Duration = Duration::from_secs(10);
const CLOUD_TOKENS: [&str; 2] = ["GH_TOKEN", "GITHUB_TOKEN"];
const ENTERPRISE_TOKENS: [&str; 2] = ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];

impl Hosts {
    /// Where to reach a host, and with which token. Nothing is sent.
    pub fn connection(
        &self,
        host: &str,
        environment: &Environment,
    ) -> Result<Connection, LocateError> {
        if self.kind(host).is_none() {
            return Err(LocateError::UnknownHost(host.to_owned()));
        }
        if let Some(site) = self.gitea_site(host) {
            let variable = site.token_variable;
            let secret = environment.get(variable);
            let secret = secret.ok_or_else(|| no_token(host, format!("set {variable}")))?;
            let root = site.url.as_str().trim_end_matches('/').trim_end_matches("/api/v1");
            return Ok(Connection::new(url(&format!("{root}/api/v1"))?, token(variable, secret)?));
        }

        let replacement = |variable| {
            let url = address(environment, variable)?;
            Ok::<_, LocateError>(url.filter(|url| self.host_served_by(url) == host))
        };
        let api_url = match replacement("GITHUB_API_URL")? {
            Some(api_url) => api_url,
            None if is_github_cloud(host) => url(&format!("https://api.{host}"))?,
            None => url(&format!("https://{host}/api/v3"))?,
        };
        let mut connection = Connection::new(api_url, self.github_token(host, environment)?);
        connection.graphql_url = replacement("GITHUB_GRAPHQL_URL")?;
        Ok(connection)
    }

    /// The one host whose endpoint a variable replaces. Inside Actions the job's server sets it.
    fn host_served_by(&self, endpoint: &Url) -> &str {
        let name = authority(endpoint).unwrap_or_default();
        let is_the_defaults =
            name == self.default || name.strip_prefix("api.") == Some(&self.default);
        self.actions.as_deref().filter(|_| !is_the_defaults).unwrap_or(&self.default)
    }

    fn github_token(&self, host: &str, environment: &Environment) -> Result<Token, LocateError> {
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
                Err(no_token(host, format!("{set}run `{login}`{gitea}")))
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

fn token(source: &str, secret: &str) -> Result<Token, LocateError> {
    let token = Token::new(secret).map(|token| token.found_in(source));
    token.map_err(|error| LocateError::BadToken(source.to_owned(), error))
}

fn no_token(host: &str, cure: String) -> LocateError {
    LocateError::NoToken { host: host.to_owned(), cure }
}

fn url(text: &str) -> Result<Url, LocateError> {
    Url::parse(text).map_err(|_| LocateError::NotAnAddress(text.to_owned()))
}
