//! What is known at one point of a test.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use crate::change::Quote;
use crate::check::{Check, Effect, Hindrance, Scope, Suite, Test};
use crate::claim::Claim;
use crate::language::Language;
use crate::source::Source;
use crate::syntax::Node;
use crate::tokens::Tokens;

/// How many nodes are followed in one file. Helpers and tables multiply them.
const STEPS: usize = 3_000_000;
/// Keeps the walk, which goes on into helpers, within a thread's stack.
const DEEPEST: usize = 150;

/// A function of the tests' own.
#[derive(Clone, Copy)]
pub(super) struct Helper<'a> {
    pub(super) node: &'a Node<'a>,
    pub(super) path: &'a str,
}

/// A function for which a stand-in has been put.
#[derive(Clone)]
pub(super) struct Fake {
    pub(super) owner: Option<String>,
    pub(super) name: String,
    pub(super) quote: Quote,
}

/// What a test inherits, and what is forgotten when it ends.
#[derive(Clone, Default)]
pub(super) struct Known {
    pub(super) values: HashMap<String, Rc<Tokens>>,
    pub(super) fakes: Vec<Fake>,
}

pub(super) struct Walker<'a> {
    pub(super) suite: Suite,
    pub(super) source: &'a Source<'a>,
    pub(super) language: &'static Language,
    pub(super) helpers: HashMap<&'a str, Vec<Helper<'a>>>,
    /// The constants of all the files.
    pub(super) shared: Known,
    /// The names that a `mod` declares, and those of the files in the change.
    pub(super) modules: HashSet<&'a str>,
    pub(super) files: HashSet<&'a str>,
    pub(super) known: Known,
    pub(super) hindrances: Vec<Rc<Hindrance>>,
    pub(super) test: Rc<Test>,
    /// The helpers that are being followed.
    pub(super) stack: Vec<&'a str>,
    pub(super) returned: Option<Tokens>,
    steps: usize,
    depth: usize,
}

impl<'a> Walker<'a> {
    pub(super) fn new(source: &'a Source<'a>, language: &'static Language) -> Self {
        Self {
            suite: Suite::default(),
            source,
            language,
            helpers: HashMap::new(),
            shared: Known::default(),
            modules: HashSet::new(),
            files: HashSet::new(),
            known: Known::default(),
            hindrances: Vec::new(),
            test: Rc::default(),
            stack: Vec::new(),
            returned: None,
            steps: 0,
            depth: 0,
        }
    }

    pub(super) fn enter(&mut self, source: &'a Source<'a>, language: &'static Language) {
        (self.source, self.language, self.steps) = (source, language, 0);
        self.known = self.shared.clone();
        self.hindrances.clear();
        self.test = Rc::new(Test { path: source.path.into(), ..Test::default() });
    }

    /// Runs `step`, unless the file has taken too many.
    pub(super) fn metered(&mut self, step: impl FnOnce(&mut Self) -> Tokens) -> Tokens {
        if self.steps > STEPS || self.depth > DEEPEST {
            if self.suite.abandoned.last().is_none_or(|it| it != self.source.path) {
                self.suite.abandoned.push(self.source.path.into());
            }
            return Tokens::new();
        }
        self.depth += 1;
        let value = step(self);
        self.depth -= 1;
        self.steps += 1 + value.len() / 16;
        value
    }

    pub(super) fn hinder(
        &mut self,
        effect: Effect,
        until: Scope,
        condition: &[String],
        quote: Quote,
    ) {
        self.hindrances.push(Rc::new(Hindrance {
            effect,
            until,
            condition: condition.to_vec(),
            quote,
        }));
    }

    /// Runs `body`, and ends the hindrances that it began and that last no longer than `scope`.
    pub(super) fn within<T>(&mut self, scope: Scope, body: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.hindrances.len();
        let known = (scope == Scope::Test).then(|| self.known.clone());
        let value = body(self);
        let begun = self.hindrances.split_off(start);
        self.hindrances.extend(begun.into_iter().filter(|it| it.until > scope));
        if let Some(known) = known {
            self.known = known;
        }
        value
    }

    pub(super) fn is_hindered(&self, effect: Effect) -> bool {
        self.hindrances.iter().any(|it| it.effect == effect)
    }

    pub(super) fn note(&mut self, claims: Vec<Claim>, node: &Node, is_step: bool) {
        for claim in claims {
            let mut hindrances = self.hindrances.clone();
            hindrances.extend(self.fake_in(&claim.subject).map(Rc::new));
            let (test, quote) = (self.test.clone(), node.quote());
            self.suite.checks.push(Check { claim, test, quote, hindrances, is_step });
        }
    }

    /// The helper of this name: this file's, if it has one.
    pub(super) fn helper(&self, name: &str) -> Option<Helper<'a>> {
        let all = self.helpers.get(name)?;
        all.iter().rfind(|helper| helper.path == self.source.path).or(all.first()).copied()
    }
}
