//! The ways to name a repository or a pull request.

use std::str::FromStr;

use drover_facts::PrNumber;
use drover_forge::RepoName;
use url::Url;

use crate::error::LocateError;
use crate::hosts::authority;

/// `[HOST/]OWNER/REPO`, or a web or clone address.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RepoReference {
    /// Its host, if one was named.
    pub host: Option<String>,
    /// Its owner and name.
    pub name: RepoName,
    /// Whether the host is an SSH one, which has no web port and may be an alias.
    pub is_ssh: bool,
}

/// A pull request as the user named it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PrReference {
    /// A number, in the usual repository unless another is named.
    Number(Option<RepoReference>, PrNumber),
    /// The pull request from a branch.
    Branch {
        /// The owner of the fork that holds it.
        owner: Option<String>,
        /// Its name.
        name: String,
    },
}

impl RepoReference {
    /// Reads a URL, or git's `user@host:path`. A local path is neither.
    pub fn from_address(address: &str) -> Option<Self> {
        let url = match address.split_once(':')? {
            (_, rest) if rest.starts_with("//") => Url::parse(address).ok()?,
            (host, _) if host.contains('/') => return None,
            (host, path) => Url::parse(&format!("ssh://{host}/{path}")).ok()?,
        };
        let is_web = matches!(url.scheme(), "http" | "https");
        let host = if is_web { authority(&url)? } else { url.host_str()?.to_lowercase() };
        // A Gitea may be served under a path of its own.
        let mut segments = url.path_segments()?.filter(|segment| !segment.is_empty());
        let (name, owner) = (segments.next_back()?, segments.next_back()?);
        Some(Self {
            host: Some(host),
            name: format!("{owner}/{name}").parse().ok()?,
            is_ssh: !is_web,
        })
    }
}

impl FromStr for RepoReference {
    type Err = LocateError;

    fn from_str(text: &str) -> Result<Self, LocateError> {
        let text = text.trim().trim_end_matches('/');
        let found = if text.contains("://") || text.contains('@') {
            Self::from_address(text)
        } else if text.matches('/').count() == 2 {
            Self::from_address(&format!("https://{text}"))
        } else {
            text.parse().ok().map(|name| Self { host: None, name, is_ssh: false })
        };
        found.ok_or_else(|| LocateError::NotARepository(without_password(text)))
    }
}

impl FromStr for PrReference {
    type Err = LocateError;

    fn from_str(text: &str) -> Result<Self, LocateError> {
        let text = text.trim();
        let invalid = || LocateError::NotAPull(without_password(text));
        if text.contains("://") {
            return Self::from_url(text).ok_or_else(invalid);
        }
        // An address bar hides the scheme. The dot tells a host from the start of a branch's name.
        let has_host = text.split_once('/').is_some_and(|(host, _)| host.contains('.'));
        if let Some(reference) = Self::from_url(&format!("https://{text}")).filter(|_| has_host) {
            return Ok(reference);
        }
        let (repo, digits) = text.rsplit_once('#').unwrap_or(("", text));
        if digits.bytes().all(|byte| byte.is_ascii_digit()) {
            let number = digits.parse().map_err(|_| invalid())?;
            if repo.is_empty() {
                return Ok(Self::Number(None, number));
            } else if let Ok(repo) = repo.parse() {
                return Ok(Self::Number(Some(repo), number));
            }
        }
        let (owner, name) =
            text.split_once(':').map_or((None, text), |(it, name)| (Some(it), name));
        let name = name.strip_prefix("refs/heads/").unwrap_or(name);
        if name.is_empty()
            || text.contains(|letter: char| letter.is_whitespace() || letter.is_control())
        {
            return Err(invalid());
        }
        Ok(Self::Branch { owner: owner.map(str::to_owned), name: name.to_owned() })
    }
}

impl PrReference {
    /// `…/owner/repo/pull/12`, or Gitea's `pulls`, and any page beneath it.
    fn from_url(text: &str) -> Option<Self> {
        let mut url = Url::parse(text).ok()?;
        let segments: Vec<&str> = url.path_segments()?.collect();
        let (path, number) = segments.windows(4).find_map(|window| match window {
            [owner, name, "pull" | "pulls", number] => {
                Some((format!("{owner}/{name}"), number.parse().ok()?))
            }
            _ => None,
        })?;
        url.set_path(&path);
        Some(Self::Number(Some(RepoReference::from_address(url.as_str())?), number))
    }
}

fn without_password(address: &str) -> String {
    address.rsplit('@').next().unwrap_or(address).to_owned()
}
