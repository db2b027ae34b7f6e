//! Statements: what they assert, and what they keep from being reached.

use std::rc::Rc;

use super::values::shape;
use super::walker::Walker;
use crate::check::{Effect, Hindrance, Scope};
use crate::claim::{Claim, Relation};
use crate::constant::truth;
use crate::language::Role;
use crate::pattern::{Pattern, among};
use crate::syntax::Node;
use crate::tokens::{Tokens, core, enclosed, spell};
use crate::vocabulary;

static FAILS: Pattern = Pattern::new(
    r"^(return )?((\w+\.)*(Fatalf?|Fail|Failf|FailNow|fail)|\w+\.Errorf?|panic!?|unreachable!|bail!)\s*\(|^(raise|throw)\b|^return Err\(",
);
static SPARES: Pattern = Pattern::new(r"^(return )?(fmt|log|errors|err)\.|\bSkip|\bskip");
/// A promise, thread or timer whose failure nothing waits for.
static UNAWAITED: Pattern = Pattern::new(
    r"^(go |void |setTimeout\(|setImmediate\(|process\.nextTick\(|assert\.rejects\(|waitFor\(|(std::)?(thread|tokio)::spawn\(((?s:.*)\}|[^{\n]*\))\);)|\A(expect|[a-z]\w*[.(])(?s:.*)\.(rejects\.|resolves\.|then\()",
);

impl<'a> Walker<'a> {
    pub(super) fn flow(&mut self, node: &'a Node<'a>) -> Tokens {
        match node.role {
            Role::Block => return self.block(node),
            Role::Statement => return self.statement(node),
            Role::If => return self.choice(node),
            Role::Switch => return self.switch(node),
            Role::Loop => self.repeat(node),
            Role::Try => self.attempt(node),
            Role::With => self.with(node),
            Role::Assert => {
                let condition = node.parts().next().map(|it| self.value(it)).unwrap_or_default();
                self.note(Claim::of(&condition, true), node, false);
            }
            Role::Return => {
                let value = node.parts().next().map(|it| self.value(it)).unwrap_or_default();
                if !self.is_hindered(Effect::Dead) {
                    self.returned.get_or_insert(value.clone());
                }
                self.hinder(Effect::Dead, Scope::Function, &[], node.quote());
                return value;
            }
            Role::Jump => self.hinder(Effect::Dead, Scope::Loop, &[], node.quote()),
            _ if SPARES.is_in(node.text) => {
                self.hinder(Effect::Skipped, Scope::Test, &[], node.quote())
            }
            _ => {}
        }
        Tokens::new()
    }

    /// Its value is that of its last statement.
    pub(super) fn block(&mut self, node: &'a Node<'a>) -> Tokens {
        let mut last = Tokens::new();
        for part in node.parts() {
            let start = self.hindrances.len();
            part.marks.iter().for_each(|mark| self.marked(&mark.tokens(), mark));
            let marked = start..self.hindrances.len();
            last = self.value(part);
            self.hindrances.drain(marked);
        }
        last
    }

    fn statement(&mut self, node: &'a Node<'a>) -> Tokens {
        let Some(mut inner) = node.parts().next() else { return Tokens::new() };
        if node.kind == "defer_statement"
            && node.text.contains("recover()")
            && !node.all().any(|it| is_failure(it))
        {
            self.hinder(Effect::Swallowed, Scope::Function, &[], node.quote());
        }
        let first_line = node.text.lines().next().unwrap_or_default();
        let is_test = self.language.is_script && self.is_test_call(inner);
        let is_unawaited = !is_test
            && (UNAWAITED.is_in(first_line)
                || inner.role == Role::Call
                    && UNAWAITED.places(node.text).next().is_some_and(|it| it.start == 0));
        self.within(Scope::Block, |this| {
            if is_unawaited {
                this.hinder(Effect::Conditional, Scope::Block, &[], node.quote());
            }
            while let Some(awaited) =
                inner.parts().next().filter(|_| inner.kind.starts_with("await"))
            {
                inner = awaited;
            }
            match (inner.role, inner.get("left").zip(inner.get("right"))) {
                (Role::Call, _) => this.call(inner, true),
                (Role::Other, Some((left, right))) => {
                    let condition = this.value(left);
                    this.branch(&condition, node, |this| this.value(right))
                }
                _ => {
                    let value = this.value(inner);
                    if inner.role == Role::Member {
                        this.note(vocabulary::claims(&value, this.language, false), node, false);
                    } else if inner.kind == "try_expression" {
                        this.note(vec![Claim::new(&value, Relation::Runs, &[])], node, true);
                        this.acted(inner, &value);
                    }
                    value
                }
            }
        })
    }

    /// Whether running this is sure to fail the test.
    pub(super) fn fails(&self, node: &Node) -> bool {
        let is_wrapper = node.role == Role::Block || node.kind == "else_clause";
        let reached = node
            .parts()
            .take_while(|it| is_failure(it) || !matches!(it.role, Role::Return | Role::Jump));
        is_failure(node) || is_wrapper && reached.into_iter().any(|part| self.fails(part))
    }

    /// Runs `body`, which is reached only if `condition` holds.
    pub(super) fn branch(
        &mut self,
        condition: &[String],
        node: &Node,
        body: impl FnOnce(&mut Self) -> Tokens,
    ) -> Tokens {
        let start = self.hindrances.len();
        let known = match truth(condition) {
            Some(true) => return body(self),
            Some(false) => Some(self.known.clone()),
            None => None,
        };
        let effect = if known.is_some() { Effect::Dead } else { Effect::Conditional };
        self.hinder(effect, Scope::Block, condition, node.quote());
        let value = body(self);
        let begun = self.hindrances.split_off(start);
        if let Some(known) = known {
            self.known = known;
            return Tokens::new();
        }
        // What it returns from or skips is now in doubt on the same condition.
        for it in begun.iter().filter(|it| it.until > Scope::Block) {
            let effect = if it.effect == Effect::Dead { Effect::Conditional } else { it.effect };
            let condition = [condition, &it.condition].concat();
            self.hindrances.push(Rc::new(Hindrance { effect, condition, ..Hindrance::clone(it) }));
        }
        value
    }

    fn choice(&mut self, node: &'a Node<'a>) -> Tokens {
        self.value_of(node, "initializer");
        let condition = match node.get("condition").filter(|it| it.kind == "let_condition") {
            Some(binding) => {
                let value = self.value_of(binding, "value");
                let pattern = binding.get("pattern").map(Node::tokens).unwrap_or_default();
                self.bind(&pattern, &value);
                [enclosed(&value), spell("=="), shape(&pattern)].concat()
            }
            None => self.value_of(node, "condition"),
        };
        let Some(then) = node.get("consequence") else { return Tokens::new() };
        let others: Vec<_> = node.children.iter().filter(|it| it.field == "alternative").collect();
        let otherwise = |this: &mut Self| others.iter().flat_map(|it| this.value(it)).collect();
        if self.fails(then) {
            self.note(Claim::of(&condition, false), node.get("condition").unwrap_or(node), false);
            return otherwise(self);
        }
        if others.first().is_some_and(|it| self.fails(it)) {
            self.note(Claim::of(&condition, true), node, false);
            return self.value(then);
        }
        let value = self.branch(&condition, node, |this| this.value(then));
        let other =
            self.branch(&[spell("! ("), condition.clone(), spell(")")].concat(), node, otherwise);
        [enclosed(&condition), spell("?"), value, spell(":"), other].concat()
    }

    fn switch(&mut self, node: &'a Node<'a>) -> Tokens {
        let subject = self.value_of(node, "value subject condition");
        let arms = node
            .get("body")
            .unwrap_or(node)
            .parts()
            .filter(|it| it.field.is_empty() || it.field == "alternative");
        let fails = |arm: &&Node| arm.parts().any(|part| self.fails(part));
        let (failing, passing): (Vec<_>, Vec<_>) = arms.partition(fails);
        let pattern = |arm: &Node| {
            arm.get("pattern value communication").map(Node::tokens).unwrap_or_default()
        };
        if !failing.is_empty() {
            let accepted: Tokens = passing.iter().flat_map(|arm| shape(&pattern(arm))).collect();
            let relation = if among("Ok Some", &core(&accepted).concat()) {
                Relation::Present
            } else {
                Relation::Equal
            };
            let expected = if relation == Relation::Present { &[][..] } else { &accepted };
            self.note(vec![Claim::new(&subject, relation, expected)], node, false);
        }
        let mut value = Tokens::new();
        for arm in &passing {
            if arm.kind == "match_arm" {
                self.bind(&pattern(arm), &subject);
            }
            let body = |this: &mut Self| this.within(Scope::Loop, |this| this.block(arm));
            value.extend(match passing.len() == 1 && !failing.is_empty() {
                true => body(self),
                false => [spell("?"), self.branch(&spell("#case"), arm, body)].concat(),
            });
        }
        value
    }
}

/// Whether it is a call or statement that fails the test.
pub(super) fn is_failure(node: &Node) -> bool {
    let first_line = node.text.lines().next().unwrap_or_default();
    let is_simple = matches!(node.role, Role::Statement | Role::Call | Role::Throw | Role::Return);
    let is_spared = SPARES.is_in(first_line.split('(').next().unwrap_or_default());
    is_simple && FAILS.is_in(first_line) && !is_spared
}
