//! Remotes and upstreams, as git's settings describe them.

/// A remote that has a URL.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remote {
    /// Its name, such as `origin`.
    pub name: String,
    /// The URL as written in the configuration. It may contain credentials.
    pub configured_url: String,
    /// The URL that git fetches from, after `insteadOf` rewriting. It may contain credentials.
    pub url: String,
    /// What `gh repo set-default` recorded: `base`, or a repository's name.
    pub gh_resolved: Option<String>,
}

/// The branch that a local branch tracks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Upstream {
    /// A remote's name, a URL, or `.` for this repository.
    pub remote: String,
    /// The full ref name on that remote, such as `refs/heads/main` or `refs/pull/7/head`.
    pub merge_ref: String,
}

/// Keys and values, in the order that git reads them.
pub(crate) struct Config(pub(crate) Vec<(String, String)>);

impl Config {
    pub(crate) fn remotes(&self) -> Vec<Remote> {
        let mut remotes: Vec<Remote> = Vec::new();
        for (name, url) in self.settings("remote", "url") {
            if url.is_empty() {
                // An empty value clears the URLs so far.
                remotes.retain(|remote| remote.name != name);
            } else if remotes.iter().all(|remote| remote.name != name) {
                remotes.push(Remote {
                    name: name.to_owned(),
                    configured_url: url.to_owned(),
                    url: self.rewrite(url),
                    gh_resolved: self.values("remote", name, "gh-resolved").last(),
                });
            }
        }
        remotes
    }

    pub(crate) fn upstream_of(&self, branch: &str) -> Option<Upstream> {
        Some(Upstream {
            remote: self.values("branch", branch, "remote").last()?,
            merge_ref: self.values("branch", branch, "merge").next()?,
        })
    }

    /// The longest matching prefix wins, and the first of equals.
    fn rewrite(&self, url: &str) -> String {
        self.settings("url", "insteadof")
            .filter_map(|(base, prefix)| Some((base, url.strip_prefix(prefix)?)))
            .min_by_key(|(_, rest)| rest.len())
            .map_or_else(|| url.to_owned(), |(base, rest)| format!("{base}{rest}"))
    }

    fn values(&self, section: &str, name: &str, key: &str) -> impl Iterator<Item = String> {
        self.settings(section, key)
            .filter(move |(found, _)| *found == name)
            .map(|(_, value)| value.to_owned())
    }

    /// The name and value of each `<section>.<name>.<key>`.
    fn settings(&self, section: &str, key: &str) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().filter_map(move |(full_key, value)| {
            let (found_section, rest) = full_key.split_once('.')?;
            let (name, found_key) = rest.rsplit_once('.')?;
            (found_section == section && found_key == key).then_some((name, value.as_str()))
        })
    }
}
