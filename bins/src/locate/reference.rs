//! The ways to name a repository or a pull request.

use std::str::FromStr;

use drover_facts::PrNumber;
use drover_forge::RepoName;
use url::Url;

use super::hosts::authority;

/// `[HOST/]OWNER/REPO`, or a web or clone address.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct RepoReference {
    pub(crate) host: Option<String>,
    pub(crate) name: RepoName,
    /// Whether the host is an SSH one, which has no web port and may be an alias.
    pub(crate) is_ssh: bool,
}

/// A pull request as the user named it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum PrReference {
    Number(Option<RepoReference>, PrNumber),
    Branch { owner: Option<String>, name: String },
}

impl RepoReference {
    /// Reads a URL, or git's `user@host:path`. A local path is neither.
    pub(crate) fn from_address(address: &str) -> Option<Self> {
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
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().trim_end_matches('/');
        let found = if text.contains("://") || text.contains('@') {
            Self::from_address(text)
        } else if text.matches('/').count() == 2 {
            Self::from_address(&format!("https://{text}"))
        } else {
            text.parse().ok().map(|name| Self { host: None, name, is_ssh: false })
        };
        // An address may hold a password.
        let shown = text.rsplit('@').next().unwrap_or(text);
        found.ok_or_else(|| format!("`{shown}` is not a repository; write it as [HOST/]OWNER/REPO"))
    }
}

impl FromStr for PrReference {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let invalid = || {
            let shown = text.rsplit('@').next().unwrap_or(text);
            format!(
                "`{shown}` is not a pull request; give a number, a URL, owner/repo#12 or a branch"
            )
        };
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

#[cfg(test)]
mod tests {
    use super::*;

    fn describe(repo: &RepoReference) -> String {
        format!("{} {}", repo.host.as_deref().unwrap_or("-"), repo.name)
    }

    #[test]
    fn a_repository_is_named_in_any_of_gits_and_ghs_ways() {
        for (text, expected) in [
            ("acme/widgets", "- acme/widgets"),
            ("GHE.example.com/acme/widgets", "ghe.example.com acme/widgets"),
            ("127.0.0.1:3000/acme/widgets", "127.0.0.1:3000 acme/widgets"),
            ("https://user:secret@github.com/acme/widgets.git/", "github.com acme/widgets"),
            ("git@github.com:acme/widgets.git", "github.com acme/widgets"),
            ("ssh://git@example.org:2222/acme/widgets", "example.org acme/widgets"),
            ("http://example.org:3000/git/acme/widgets", "example.org:3000 acme/widgets"),
        ] {
            assert_eq!(describe(&text.parse().unwrap()), expected);
        }
        for text in ["widgets", "a/b/c/d", "acme/..", "acme/wid gets", "https://u:secret@host/a"] {
            assert!(!text.parse::<RepoReference>().unwrap_err().contains("secret"), "{text}");
        }
        for path in ["/srv/git/acme/widgets.git", "../a:b/c", "file:///srv/acme/widgets"] {
            assert_eq!(RepoReference::from_address(path), None);
        }
    }

    #[test]
    fn a_pull_request_is_a_number_an_address_or_a_branch() {
        for (text, expected) in [
            ("12", "#12"),
            ("#12", "#12"),
            ("acme/widgets#12", "- acme/widgets#12"),
            ("https://github.com/acme/pull/pull/12/files#r1", "github.com acme/pull#12"),
            ("http://localhost:3000/git/acme/widgets/pulls/12", "localhost:3000 acme/widgets#12"),
            ("github.com/acme/widgets/pull/12", "github.com acme/widgets#12"),
            ("fix/login", "branch fix/login"),
            ("refs/heads/fix/login", "branch fix/login"),
            ("me/sync/upstream/pull/12", "branch me/sync/upstream/pull/12"),
            ("issue#12", "branch issue#12"),
            ("alice:patch-1", "alice patch-1"),
        ] {
            let described = match text.parse().unwrap() {
                PrReference::Number(repo, number) => {
                    format!("{}#{number}", repo.as_ref().map(describe).unwrap_or_default())
                }
                PrReference::Branch { owner, name } => {
                    format!("{} {name}", owner.as_deref().unwrap_or("branch"))
                }
            };
            assert_eq!(described, expected);
        }
        for text in ["", "#", "0", "99999999999", "a b", "https://github.com/acme/widgets/issues/1"]
        {
            assert!(text.parse::<PrReference>().is_err(), "{text}");
        }
    }
}
