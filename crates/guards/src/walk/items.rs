//! Files, classes and modules, and whether their tests run.

use std::collections::HashMap;
use std::rc::Rc;

use super::walker::Walker;
use crate::change::Quote;
use crate::check::{Effect, Scope, Test};
use crate::claim::{Claim, Relation};
use crate::language::Role;
use crate::paths::{Purpose, stem};
use crate::pattern::{Pattern, among};
use crate::syntax::Node;
use crate::tokens::{Tokens, is_string, keyed, last_group, mentions, spell, split};

static PARKED: Pattern = Pattern::new(
    r"(?i)(^|/)_*(disabled|skip(ped)?|ignored?|quarantined?|archived?|attic|old|broken|flaky|manual|wip|node_modules|testdata|fixtures)_*/|\.(disabled|skip|off)\.|_(windows|plan9|darwin|js|wasm)_test\.go$|(^|/)(_[a-z]|\.)[^/]*/|(^|/)src/main/",
);
static SKIPPED: Pattern = Pattern::new(
    r"\b(ignore|skip\w*|xfail|expectedFailure|Disabled\w*|Enabled\w+|Ignore|[fF]laky\w*|Retry\w*|cfg|[sS]low\w*|manual|(requires|needs|only)_\w+|quarantine\w*|mark . integration)\b|\benabled = false",
);
static SETS_UP: Pattern = Pattern::new(
    r"\bdef (setUp|setup|asyncSetUp)\w*|@Before|autouse\s*=\s*True|^func (\([^)]*\) )?(Setup\w+|init|TestMain)\(",
);
static EXPECTATION: Pattern =
    Pattern::new(r"(?i)expect|want|golden|toler|epsilon|threshold|budget|^max_|^eps$");
static BUILD_TAG: Pattern = Pattern::new(r"^//\s*(go:build|\+build) .*");

impl<'a> Walker<'a> {
    pub(super) fn file(&mut self, root: &'a Node<'a>) {
        let (path, text) = (self.source.path, self.source.text);
        let folder = path.rsplit('/').nth(1).unwrap_or("tests");
        let is_root = among("main lib", stem(path)) || folder == "tests" && !path.contains("src/");
        let is_stray = self.language.has_modules
            && self.source.is_alone
            && !is_root
            && !self.modules.contains(stem(path));
        let reasons = [!self.language.discovered.is_in(path), PARKED.is_in(path), is_stray];
        for (reason, _) in reasons.iter().enumerate().filter(|it| *it.1) {
            self.hinder(
                Effect::Undiscovered,
                Scope::Test,
                &[reason.to_string()],
                Quote::new(1, path),
            );
        }
        for place in BUILD_TAG.places(text).take(1) {
            let tag = vec![format!("\"{}", text[place.clone()].replace([' ', '\r'], ""))];
            self.hinder(Effect::Skipped, Scope::Test, &tag, self.source.quote_at(place.start));
        }
        self.members(root, self.source.purpose == Purpose::Tests);
    }

    /// Constants and set-up come first, wherever they are written.
    pub(super) fn members(&mut self, body: &'a Node<'a>, is_for_tests: bool) {
        body.marks.iter().for_each(|mark| self.marked(&mark.tokens(), mark));
        let mut members: Vec<_> = body.parts().collect();
        members.sort_by_key(|it| match it.role {
            Role::Function if sets_up(it) => 1,
            Role::Function | Role::Container => 2,
            _ => 2 * usize::from(it.parts().next().is_some_and(|it| self.is_test_call(it))),
        });
        // In Python the last function of a name is the only one.
        let is_python = |it: &&&Node| it.kind == "function_definition";
        let last: HashMap<_, _> =
            members.iter().filter(is_python).map(|it| (it.name(), it.line)).collect();
        members.retain(|it| !is_python(&it) || last.get(it.name()) == Some(&it.line));
        for member in members {
            if is_for_tests || self.is_test_code(member) {
                self.value(member);
                self.constants(member);
                self.macros(member);
            } else if let Some(inner) =
                member.get("body").filter(|_| member.role == Role::Container)
            {
                self.within(Scope::Test, |this| {
                    member.marks.iter().for_each(|mark| this.marked(&mark.tokens(), mark));
                    this.members(inner, false);
                });
            } else if member.text.contains("#[test]") {
                self.value(member);
            }
        }
    }

    /// Tests outside the change may compare with a constant that is named as an expectation.
    fn constants(&mut self, member: &'a Node<'a>) {
        let nodes = [member]
            .into_iter()
            .chain(member.parts().flat_map(|it| [it].into_iter().chain(it.parts())));
        let is_outside = !matches!(member.role, Role::Function | Role::Container);
        for node in
            nodes.filter(|it| is_outside && matches!(it.role, Role::Assignment | Role::Declaration))
        {
            let name = node.get("left name").map_or("", |it| it.text);
            let is_used = self.source.text.matches(name).nth(1).is_some();
            if let Some(value) =
                self.known.values.get(name).filter(|_| EXPECTATION.is_in(name) && !is_used)
            {
                let claim = Claim::new(&spell(name), Relation::Equal, value);
                self.unit(name, node, true, |this| this.note(vec![claim], node, false));
            }
        }
    }

    /// Macros are not expanded. One that asserts must stay as it is, and a table keep its rows.
    fn macros(&mut self, member: &'a Node<'a>) {
        let node =
            member.parts().next().filter(|_| member.role == Role::Statement).unwrap_or(member);
        let is_definition = node.kind == "macro_definition" && node.text.contains("assert");
        if !(is_definition || node.kind == "macro_invocation" && !node.text.contains("fn ")) {
            return;
        }
        let written = node.tokens();
        let body = last_group(&written).map_or(&written[..], |it| it.1);
        let parts = if is_definition || !node.text.ends_with('}') {
            vec![body]
        } else {
            split(body, ", ;")
        };
        let name = node.get("name macro").map_or("", |it| it.text);
        let claim = |part: &[String]| {
            Claim::new(
                &spell(name),
                Relation::Other("macro".into()),
                keyed(part).map_or(part, |it| it.1),
            )
        };
        let claims = parts.into_iter().map(claim).collect();
        self.unit(name, node, false, |this| this.note(claims, node, false));
    }

    pub(super) fn item(&mut self, node: &'a Node<'a>) -> Tokens {
        let name = node.name();
        if node.role == Role::Function && sets_up(node) {
            self.body(node);
            return Tokens::new();
        }
        self.within(Scope::Test, |this| {
            let marks: Vec<_> = node.marks.iter().map(|mark| (this.joined(mark), mark)).collect();
            marks.iter().for_each(|(tokens, mark)| this.marked(tokens, mark));
            match (node.role, node.get("body")) {
                (Role::Container, Some(body)) => {
                    let is_found = match node.kind.as_str() {
                        "class_definition" => {
                            node.get("superclasses").is_some()
                                || name.starts_with("Test") && !body.text.contains("def __init__")
                        }
                        "class_declaration" => {
                            !node.header().contains("abstract ")
                                && (stem(this.source.path) == name
                                    || node.header().contains("@Nested"))
                        }
                        _ => true,
                    };
                    if !is_found {
                        this.hinder(Effect::Undiscovered, Scope::Test, &[], node.quote());
                    }
                    this.members(body, true);
                }
                // The tests of a module that is declared here may be outside the change.
                (Role::Container, None) if !this.files.contains(name) => {
                    let claim = Claim::new(&spell(name), Relation::Other("mod".into()), &[]);
                    this.unit(name, node, false, |this| this.note(vec![claim], node, false));
                }
                (Role::Function, _) if this.test.quote.is_some() => {}
                (Role::Function, _) if !this.is_test(node) => {
                    this.unit(name, node, true, |this| _ = this.run(node, &[]))
                }
                (Role::Function, _) => {
                    this.unit(name, node, false, |this| this.test_function(node, &marks))
                }
                _ => {}
            }
        });
        Tokens::new()
    }

    /// Follows one test, or one helper on its own.
    pub(super) fn unit(
        &mut self,
        name: &str,
        node: &Node,
        is_helper: bool,
        body: impl FnOnce(&mut Self),
    ) {
        let written =
            node.marks.iter().chain([node.get("body").unwrap_or(node)]).flat_map(Node::tokens);
        let quote = Some(Quote::new(node.line, node.text.lines().next().unwrap_or_default()));
        let test = Rc::new(Test {
            name: name.into(),
            path: self.source.path.into(),
            quote,
            body: written.collect(),
            is_helper,
        });
        self.suite.tests.push(test.clone());
        let (outer, start) = (std::mem::replace(&mut self.test, test), self.suite.checks.len());
        self.within(Scope::Test, |this| {
            body(this);
            if is_helper {
                // Its callers, which may be outside the change, go on unless it skips them.
                this.note(vec![Claim::new(&[], Relation::Runs, &[])], node, false);
            } else if this.suite.checks[start..].iter().all(|check| check.is_step) {
                // A test that asserts nothing checks that its steps do not fail.
                this.suite.checks[start..].iter_mut().for_each(|check| check.is_step = false);
                this.note(vec![Claim::new(&[], Relation::Runs, &[])], node, false);
            }
        });
        self.test = outer;
    }

    /// Heeds a decorator, attribute or annotation.
    pub(super) fn marked(&mut self, tokens: &[String], mark: &Node) {
        let is_table =
            mentions(tokens, "parametrize expand case test_case allow expect derive rustfmt serde");
        let said: Vec<_> = tokens
            .iter()
            .filter(|it| !is_string(it) || mentions(tokens, "Tag"))
            .map(String::as_str)
            .collect();
        if SKIPPED.is_in(&said.join(" "))
            && !is_table
            && said.concat().replace('!', "") != "#[cfg(test)]"
        {
            self.hinder(Effect::Skipped, Scope::Test, tokens, mark.quote());
        }
        mark.parts().filter(|it| it.role == Role::Call).for_each(|it| self.fake_called(it));
    }
}

fn sets_up(function: &Node) -> bool {
    function
        .marks
        .iter()
        .map(|mark| mark.text)
        .chain([function.header()])
        .any(|it| SETS_UP.is_in(it))
}
