//! The `Depends-On:` lines of a description.

use std::fmt;
use std::sync::LazyLock;

use drover_facts::{PrFacts, PrNumber};
use regex::{Captures, Regex};

use crate::wording::pattern;

/// Bullets, boxes, headings, emphasis and pictures.
const LEAD: &str = r"^(?:[^\p{L}\d#!]|#+\s|\d+[.)]\s|\[[xX]\])*";
const REFERENCE: &str = r"(?i)https?://(?<host>[^/\s]+)/(?:\S*/)?(?<path>[\w.-]+/[\w.-]+)/(?:pulls?|issues)/(?<page>\d+)\S*|(?<link>https?://[^\s,>)]+)|(?:(?<repo>[\w.-]+(?:/[\w.-]+)?)?#|\B!|\bgh-|\bpr\s*#?)(?<number>\d+)\b";

static KEY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"(?i){LEAD}depends?[^\p{{L}}\d]*(?:up)?on(?<mark>[^\p{{L}}\d#!]*)(?<rest>.*)"
    ))
});
static ANY: LazyLock<Regex> = LazyLock::new(|| pattern(REFERENCE));
static FIRST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(r"(?i){LEAD}(?:(?:prs?|pull requests?)\W+?)?(?:{REFERENCE})"))
});
static STRUCK: LazyLock<Regex> = LazyLock::new(|| pattern("~~.*?~~"));
static LINK: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[[^\]]*\]\((https?://[^)\s]+)[^)]*\)"));
/// What is said about a dependency, or beside it, names no further one.
static ASIDE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\(\p{L}[^)/]*\)|(?:\.\s|\b(?:fix(?:es)?|closes?|resolves?|see|related|blocks|supersedes)\b:?\s+#).*",
    )
});

/// Something that must merge first.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dependency {
    /// A pull request on the same forge. It displays as its key in the facts.
    Pull {
        /// `owner/name`, in lower case.
        repository: String,
        /// Its number there.
        number: PrNumber,
    },
    /// An address that the forge cannot be asked about.
    Elsewhere(String),
}

impl fmt::Display for Dependency {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pull { repository, number } => write!(formatter, "{repository}#{number}"),
            Self::Elsewhere(address) => formatter.write_str(address),
        }
    }
}

/// What the description says must merge first, on a `Depends-On:` line or in a list under one.
pub fn dependencies(facts: &PrFacts) -> Vec<Dependency> {
    if !facts.body.to_lowercase().contains("depend") {
        return Vec::new();
    }
    let mut found = Vec::new();
    let mut is_in_list = false;
    for line in drover_review::prose(&facts.body).lines().filter(|line| !line.trim().is_empty()) {
        let line = STRUCK.replace_all(line, " ");
        let line = LINK.replace_all(&line, " $1 ");
        // The same words in code or quotation marks are an example.
        let key = KEY
            .captures(&line)
            .filter(|_| !line.trim_start_matches(['-', '*', ' ']).starts_with(['`', '"']));
        let named = match &key {
            Some(key)
                if key["mark"].contains([':', '='])
                    || FIRST.is_match(&key["rest"])
                    || is_numbers(&key["rest"]) =>
            {
                &key["rest"]
            }
            None if is_in_list && FIRST.is_match(&line) => &line,
            _ => {
                is_in_list &= key.is_none() && line.trim_start().starts_with(['-', '*', '+']);
                is_in_list |= key.is_some_and(|key| key["rest"].is_empty());
                continue;
            }
        };
        is_in_list = key.is_none() || named.is_empty();
        let named = named
            .trim_start_matches(|it: char| it.is_ascii_digit() && !is_numbers(named))
            .trim_start_matches('.');
        let named = ASIDE.replace_all(named, " ");
        match is_numbers(&named) {
            true => found.extend(named.split([',', ' ']).filter_map(|it| pull(facts, None, it))),
            false => {
                found.extend(ANY.captures_iter(&named).filter_map(|it| dependency(facts, &it)))
            }
        }
    }
    let own = pull(facts, None, &facts.number.to_string());
    found.retain(|it| Some(it) != own.as_ref());
    found.sort();
    found.dedup();
    found
}

fn is_numbers(text: &str) -> bool {
    !text.is_empty() && text.trim().chars().all(|it| it.is_ascii_digit() || it == ',' || it == ' ')
}

fn dependency(facts: &PrFacts, found: &Captures<'_>) -> Option<Dependency> {
    let part = |name| found.name(name).map(|it| it.as_str());
    let is_here = |host: &str| {
        let host = host.to_lowercase();
        facts.url.to_lowercase().contains(&format!("//{}/", host.trim_start_matches("www.")))
    };
    match (part("number"), part("host")) {
        (Some(number), _) => {
            pull(facts, part("repo").filter(|it| !it.eq_ignore_ascii_case("pr")), number)
        }
        (None, Some(host)) if is_here(host) => pull(facts, part("path"), part("page")?),
        _ => Some(Dependency::Elsewhere(found[0].to_owned())),
    }
}

/// A repository with no owner is one of the same owner's.
fn pull(facts: &PrFacts, repository: Option<&str>, number: &str) -> Option<Dependency> {
    let here = &facts.repository.name_with_owner;
    let repository = match (repository, here.split_once('/')) {
        (Some(name), Some((owner, _))) if !name.contains('/') => format!("{owner}/{name}"),
        (named, _) => named.unwrap_or(here).to_owned(),
    };
    Some(Dependency::Pull {
        repository: repository.to_lowercase(),
        number: number.trim().parse().ok()?,
    })
}
