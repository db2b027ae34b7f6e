//! Settings that leave tests out, lower a bar or switch a check off.

use std::collections::HashMap;

use super::settings::{self, Setting};
use crate::change::{Kind, Weakening};
use crate::paths::Purpose;
use crate::pattern::{Pattern, among, without};
use crate::source::{Edit, Source};

/// The rules below hold only for the settings of a checking tool.
static TOOL: Pattern = Pattern::new(
    r"(?i)test|lint|cover|codecov|jest|mocha|karma|cypress|playwright|nyc|c8rc|mypy|pyright|ruff|flake8|pycodestyle|bandit|tox|tsconfig|jsconfig|compiler|clippy|golangci|biome|surefire|failsafe|jacoco|checkstyle|spotbugs|pmd|sonar|tarpaulin|deny\.toml|pre-?commit|rustflags|workspace|modules|\bava\b|\blib\b|prettierignore|check",
);
static ON_TESTS: Pattern =
    Pattern::new(r"(?i)test|mocha|surefire|failsafe|workspace|modules|playwright|cypress");
static ON_QUALITY: Pattern = Pattern::new(r"(?i)cover|lint|tsconfig|mypy|ruff|flake8|jacoco");
static EXCLUDES: Pattern = Pattern::new(
    r"ignore|exclu|omit|^skip|deselect|norecurse|^disable|^allow$|suppress|defaultfilter|grep|namepattern",
);
static INCLUDES: Pattern = Pattern::new(
    r"^(testpaths|testmatch|testregex|testdir|spec|roots|projects|includes?|includetags|groups|(extend)?select|enable|extends|(default)?members|modules?|source|files|python(files|classes|functions)|collectcoveragefrom|goal|id|arg|envlist)$",
);
static NARROWS: Pattern = Pattern::new(
    r"^(testpaths|testmatch|testregex|spec|include|includetags|includetestsmatching|groups|test|python(files|functions)|defaultmembers)$",
);
/// What nobody checks in any case.
static BUILT: Pattern = Pattern::new(
    r"(^|[/>!])\.?(node_modules|dist|build|target|out|venv|git|tox|vendor|coverage|next|__pycache__)(/\**)*$",
);
static LAX: Pattern =
    Pattern::new(r"ignore|^skip|^allow|^disable|passwithno|suppress|^noverify|informational");
static STRICT: Pattern = Pattern::new(
    r"strict|^no(implicit|unused|unchecked|fallthrough|emitonerror)|^disallow|^warn|^check|^fail(on|s)|^halt|^onlyif$|^enable|^(auto|doc)?tests?$|^harness$|^branch$|recommended|forbidonly|warningsaserrors|collectcoverage$",
);
static FLOOR: Pattern = Pattern::new(
    r"failunder|^min(imum)?(cov\w*)?$|^(branches|lines|functions|statements|target)$|^threshold$|^coverage$",
);
static CEILING: Pattern =
    Pattern::new(r"max|retr(y|ies)|rerun|linelength|complexity|toler|threshold|issuesexitcode");

pub(super) fn weakenings(edits: &[Edit]) -> Vec<Weakening> {
    let edits = || {
        edits
            .iter()
            .filter(|edit| edit.after.purpose == Purpose::Settings && !edit.is_huge_setting())
    };
    let was: Vec<_> = edits().flat_map(|edit| of_tools(&edit.before)).collect();
    let now: Vec<_> = edits().flat_map(|edit| of_tools(&edit.after)).collect();
    // A setting may move to another file, where other keys lead to it.
    let identity = |it: &&Found| (it.key().to_owned(), it.setting.value.clone());
    let (lost, gained) = (without(&was, &now, identity), without(&now, &was, identity));
    let replaced: HashMap<_, _> = lost.iter().rev().map(|it| (it.key(), *it)).collect();
    let replacing: HashMap<_, _> = gained.iter().rev().map(|it| (it.key(), *it)).collect();
    let weakening = |old: Option<&Found>, new: Option<&Found>| {
        let it = new.or(old)?;
        let place = it.place();
        let guard = if ON_TESTS.is_in(&place) && !ON_QUALITY.is_in(&place) {
            Kind::TestExcluded
        } else {
            Kind::CheckSilenced
        };
        let quote = |it: &Found| it.source.quote_at(it.setting.offset);
        Some(Weakening::new(guard, it.source.path, old.map(quote), new.map(quote)))
    };
    let eased = gained.iter().map(|new| (replaced.get(new.key()).copied(), *new));
    let eased = eased
        .filter(|(old, new)| is_eased(*old, new))
        .filter_map(|(old, new)| weakening(old, Some(new)));
    let dropped = lost.iter().map(|old| (*old, replacing.get(old.key()).copied()));
    let dropped = dropped.filter(|(old, new)| is_dropped(old, *new));
    eased.chain(dropped.filter_map(|(old, new)| weakening(Some(old), new))).collect()
}

struct Found<'a> {
    source: &'a Source<'a>,
    setting: Setting,
}

fn of_tools<'a>(source: &'a Source<'a>) -> impl Iterator<Item = Found<'a>> {
    let all = settings::read(source).into_iter().map(move |setting| Found { source, setting });
    all.filter(|it| {
        let is_other = it
            .setting
            .keys
            .iter()
            .any(|key| key.contains("dependenc") || among("scripts steps on", key));
        let is_plugin = it.source.path.ends_with("pom.xml")
            && it.setting.keys.iter().any(|key| key == "configuration" || key == "goals");
        !is_other && (is_plugin || TOOL.is_in(&it.place())) || it.is_in_pipeline()
    })
}

impl Found<'_> {
    fn key(&self) -> &str {
        self.setting.keys.last().map_or("", String::as_str)
    }

    fn place(&self) -> String {
        format!(
            "{} {}",
            self.source.path.rsplit('/').next().unwrap_or_default(),
            self.setting.keys.join(" ")
        )
    }

    /// Whether it says when a job runs, on what, and whether it may fail.
    fn is_in_pipeline(&self) -> bool {
        among("allowfailure continueonerror", self.key())
            || self.is_under("if")
            || self.is_under("matrix")
    }

    fn is_under(&self, key: &str) -> bool {
        self.setting.keys.iter().any(|it| it == key)
    }

    fn flag(&self) -> Option<bool> {
        self.setting.value.to_lowercase().parse().ok()
    }

    fn number(&self) -> Option<f64> {
        self.setting.value.trim_end_matches('%').parse().ok()
    }

    /// How loudly a lint speaks.
    fn level(&self) -> Option<usize> {
        let is_rule = self.setting.keys.iter().any(|key| key == "rules");
        let levels = [
            ("off allow none ignore never", "0"),
            ("warn warning basic info", "1"),
            ("error deny forbid strict", "2"),
        ];
        levels.iter().position(|(names, digit)| {
            among(names, &self.setting.value)
                || is_rule && self.setting.value == *digit && !CEILING.is_in(self.key())
        })
    }

    fn is_floor(&self) -> bool {
        FLOOR.is_in(self.key())
            && !self.source.path.contains("clippy")
            && !(self.key() == "threshold" && self.source.path.contains("codecov"))
    }
}

/// Whether a value that is new, or that replaces `old`, asks for less.
fn is_eased(old: Option<&Found>, new: &Found) -> bool {
    let (key, value) = (new.key(), new.setting.value.as_str());
    if new.is_under("if") {
        return true;
    }
    if let Some(flag) = new.flag() {
        return if LAX.is_in(key) || key == "continueonerror" {
            flag
        } else {
            !flag && STRICT.is_in(key)
        };
    }
    if let Some(level) = new.level() {
        return old.and_then(Found::level).map_or(level == 0, |old| level < old);
    }
    let is_excluded = new.setting.keys.iter().rev().take(3).any(|key| EXCLUDES.is_in(key))
        || new.source.path.ends_with("ignore")
        || key == "filterwarnings" && value.starts_with("ignore");
    match (new.number(), old.and_then(Found::number)) {
        (Some(now), Some(was)) if new.is_floor() || key == "issuesexitcode" => now < was,
        (Some(now), Some(was)) => CEILING.is_in(key) && now > was,
        (Some(now), None) => {
            now > 0.0 && (key.contains("retr") || key.contains("rerun"))
                || now == 0.0 && key == "issuesexitcode"
        }
        _ if is_excluded => !BUILT.is_in(value),
        _ if INCLUDES.is_in(key) && value.starts_with('!') => !BUILT.is_in(value),
        // These replace the names that pytest looks for.
        _ if old.is_none()
            && among("pythonfiles pythonclasses pythonfunctions", key)
            && !value.to_lowercase().contains("test") =>
        {
            !has_key(new, key)
        }
        // To name one test, where all were found, leaves the others out.
        _ => {
            old.is_none()
                && NARROWS.is_in(key)
                && !value.contains('*')
                && (value.contains(['.', '/']) || value.ends_with("Test"))
                && !has_key(new, key)
        }
    }
}

/// Whether its file lists other values under this key.
fn has_key(found: &Found, key: &str) -> bool {
    settings::read(found.source)
        .iter()
        .filter(|it| it.keys.last().is_some_and(|it| it == key))
        .nth(1)
        .is_some()
}

/// Whether a value that is gone, or that `new` replaces, asked for something.
fn is_dropped(old: &Found, new: Option<&Found>) -> bool {
    let (key, value) = (old.key(), old.setting.value.as_str());
    let is_excluded = old.setting.keys.iter().any(|key| EXCLUDES.is_in(key));
    match (old.flag(), old.level(), old.number()) {
        _ if is_excluded => false,
        _ if old.is_under("matrix") => new.is_none(),
        (Some(flag), ..) => new.is_none() && flag && STRICT.is_in(key),
        (_, Some(level), _) => new.is_none_or(|it| it.level().is_none()) && level == 2,
        (.., Some(_)) => new.is_none() && old.is_floor(),
        _ => {
            let is_wider = |new: &Found| {
                let now = &new.setting.value;
                value.starts_with(now.as_str())
                    || now == "ALL"
                    || now.matches(['*', '{', '|']).count() > value.matches(['*', '{', '|']).count()
                        && now.split('/').count() <= value.split('/').count() + 1
            };
            INCLUDES.is_in(key) && !value.starts_with('!') && !new.is_some_and(is_wider)
        }
    }
}
