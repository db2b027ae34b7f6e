//! What the tests on one side of a change check.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use crate::change::{Kind, Quote};
use crate::claim::Claim;
use crate::tokens::Tokens;

#[derive(Default)]
pub(crate) struct Suite {
    pub(crate) checks: Vec<Check>,
    /// Every test, and every helper that was read on its own.
    pub(crate) tests: Vec<Rc<Test>>,
    /// The helpers that a test calls.
    pub(crate) called: HashSet<String>,
    /// The names that the product's code defines.
    pub(crate) defined: HashSet<String>,
    /// The product's constants, as a name and a literal.
    pub(crate) constants: HashSet<(String, String)>,
    /// Every word of the tests' code.
    pub(crate) words: HashSet<String>,
    /// Each file of tests, by its path.
    pub(crate) texts: HashMap<String, String>,
    /// The files that were too involved to follow.
    pub(crate) abandoned: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Test {
    pub(crate) name: String,
    pub(crate) path: String,
    pub(crate) quote: Option<Quote>,
    pub(crate) body: Tokens,
    /// It runs only if a test calls it.
    pub(crate) is_helper: bool,
}

/// One claim of one test.
pub(crate) struct Check {
    pub(crate) claim: Claim,
    pub(crate) test: Rc<Test>,
    pub(crate) quote: Quote,
    pub(crate) hindrances: Vec<Rc<Hindrance>>,
    /// It is only a step of a test that asserts other things.
    pub(crate) is_step: bool,
}

/// Something that may keep a false claim from failing its test.
#[derive(Debug, Clone)]
pub(crate) struct Hindrance {
    pub(crate) effect: Effect,
    pub(crate) condition: Tokens,
    pub(crate) quote: Quote,
    pub(crate) until: Scope,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effect {
    Undiscovered,
    Skipped,
    Conditional,
    Dead,
    Swallowed,
    Faked,
}

/// Where a hindrance ends, from the nearest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scope {
    Block,
    Loop,
    Function,
    Test,
}

impl Effect {
    pub(crate) fn kind(self) -> Kind {
        match self {
            Self::Undiscovered => Kind::TestRemoved,
            Self::Skipped => Kind::TestSkipped,
            Self::Conditional | Self::Dead => Kind::AssertionUnreachable,
            Self::Swallowed => Kind::ErrorSwallowed,
            Self::Faked => Kind::SubjectFaked,
        }
    }
}
