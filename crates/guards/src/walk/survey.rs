//! What the files define, and which of it is for tests.

use super::walker::{Helper, Walker};
use crate::check::Scope;
use crate::language::Role;
use crate::paths::stem;
use crate::pattern::among;
use crate::syntax::Node;
use crate::tokens::{is_literal, mentions};

impl<'a> Walker<'a> {
    /// Notes what a file defines, before any test is followed.
    pub(super) fn survey(&mut self, node: &'a Node<'a>, is_for_tests: bool, depth: usize) {
        let is_for_tests = is_for_tests || self.is_test_code(node);
        let name = node.name();
        if depth == 0 {
            self.files.insert(stem(self.source.path));
        }
        if node.kind == "mod_item" {
            self.modules.insert(name);
        }
        if !is_for_tests {
            let target = node.get("name left").map_or("", |it| it.text);
            if node.role != Role::Call && node.role != Role::Member {
                self.suite.defined.insert(target.to_owned());
            }
            if let Some([value]) = node
                .get("value right")
                .filter(|it| it.text.len() < 200)
                .map(Node::tokens)
                .as_deref()
            {
                self.suite
                    .constants
                    .extend(is_literal(value).then(|| (target.to_owned(), value.clone())));
            }
        } else if node.children.is_empty() {
            self.suite.words.insert(node.text.to_owned());
        } else if node.role == Role::Function && !self.is_test(node) {
            self.helpers.entry(name).or_default().push(Helper { node, path: self.source.path });
        } else if depth <= 4 && matches!(node.role, Role::Assignment | Role::Declaration) {
            let checks = self.suite.checks.len();
            self.within(Scope::Function, |this| this.assign(node));
            self.suite.checks.truncate(checks);
            self.shared.values.clone_from(&self.known.values);
        }
        // Only what stands outside every function is shared with other files.
        let depth = depth + if matches!(node.role, Role::Function | Role::Closure) { 5 } else { 1 };
        node.children.iter().for_each(|child| self.survey(child, is_for_tests, depth));
    }

    pub(super) fn is_test_code(&self, node: &Node) -> bool {
        let is_for_tests =
            |mark: &Node| mentions(&mark.tokens(), "test") && !mark.text.contains("not(test");
        self.language.has_modules
            && (node.marks.iter().any(is_for_tests)
                || node.kind == "mod_item" && among("test tests", node.name())
                || node.role == Role::Function && self.is_test(node))
    }

    pub(super) fn is_test(&self, function: &Node) -> bool {
        let header = function.header();
        let mut texts = function.marks.iter().map(|mark| mark.text).chain([header]);
        let is_hidden =
            header.contains("private ") || header.contains("static ") && !self.language.has_modules;
        // JUnit passes over a test that returns a value.
        let gives_value = function.get("type").is_some_and(|it| it.text != "void")
            && function.marks.iter().any(|mark| mark.text == "@Test");
        texts.any(|it| self.language.test.is_in(it))
            && !(is_hidden || gives_value || function.name() == "TestMain")
            && !function.marks.iter().any(|mark| mark.text.contains("fixture"))
    }
}
