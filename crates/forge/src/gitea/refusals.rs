//! The rules that refuse a merge even to an admin, and that no check or review can satisfy.

use drover_facts::{PrFacts, listed};
use regex::Regex;

use super::Gitea;
use super::branches::Protection;
use crate::ForgeError;

impl Gitea {
    pub(super) fn merge_refusals(
        &self,
        pr: &PrFacts,
        rule: &Protection,
    ) -> Result<Vec<String>, ForgeError> {
        let mut refusals = Vec::new();
        let patterns: Vec<_> =
            rule.protected_file_patterns.split(';').filter_map(pattern).collect();
        if !patterns.is_empty() {
            let mut paths = self.paths_of(pr.number)?;
            paths.retain(|path| patterns.iter().any(|it| it.is_match(&path.to_lowercase())));
            if !paths.is_empty() {
                refusals.push(format!(
                    "it changes files that {} protects: {}",
                    pr.base_ref,
                    listed(paths, 3)
                ));
            }
        }
        if rule.require_signed_commits && !self.has_key("gpg")? && !self.has_key("pub")? {
            refusals.push(format!(
                "{} requires signed commits, and the server has no key to sign a merge",
                pr.base_ref
            ));
        }
        Ok(refusals)
    }

    fn has_key(&self, kind: &str) -> Result<bool, ForgeError> {
        let reply = self.http.send(&self.get(&[&format!("signing-key.{kind}")]))?;
        Ok(reply.status != 404 && !reply.success()?.body.is_empty())
    }
}

/// Gitea's globs differ from git's: they ignore case, and a single `*` stops at a dot as well.
fn pattern(glob: &str) -> Option<Regex> {
    let glob = Some(glob.trim().to_lowercase()).filter(|glob| !glob.is_empty())?;
    let (mut expression, mut letters, mut depth) = (String::new(), glob.chars().peekable(), 0);
    while let Some(letter) = letters.next() {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        expression += &match letter {
            '*' if letters.next_if_eq(&'*').is_some() => ".*".to_owned(),
            '*' => "[^./]*".to_owned(),
            '?' => "[^./]".to_owned(),
            '{' => "(".to_owned(),
            ',' if depth > 0 => "|".to_owned(),
            '}' => ")".to_owned(),
            '[' => {
                let opening = if letters.next_if_eq(&'!').is_some() { "[^" } else { "[" };
                format!(
                    "{opening}{}]",
                    String::from_iter(letters.by_ref().take_while(|it| *it != ']'))
                )
            }
            '\\' => regex::escape(&letters.next()?.to_string()),
            letter => regex::escape(&letter.to_string()),
        };
    }
    Regex::new(&format!("^{expression}$")).ok()
}
