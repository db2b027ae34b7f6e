//! Calls: assertions, helpers, callbacks and skips.

use super::flow::is_failure;
use super::tables::without_self;
use super::walker::{Helper, Walker};
use crate::check::{Effect, Scope};
use crate::claim::{Claim, Relation};
use crate::language::Role;
use crate::pattern::{Pattern, among};
use crate::syntax::Node;
use crate::tokens::{Tokens, bare, enclosed, keyed, last_group, mentions, spell, split, tidy};
use crate::vocabulary;

const DEEPEST_HELPER: usize = 5;
static SKIPS: Pattern = Pattern::new(
    r"^((pytest|self|this|t|tb|b|ctx|context|test|testInfo|\w+\.T\(\))\.(skip|skipTest|xfail|importorskip|Skipf?|SkipNow|fixme|todo)|(\w+\.)*(prop_)?assum(e|ing)\w*|(Assumptions\.)?abort|pending|[sS]kip|(std\.)?(sys|os|process|System|runtime)\.(_?[eE]xit|Goexit))$",
);

impl<'a> Walker<'a> {
    pub(super) fn call(&mut self, node: &'a Node<'a>, stands_alone: bool) -> Tokens {
        if self.language.is_script && self.is_test_call(node) {
            self.test_call(node);
            return Tokens::new();
        }
        if is_failure(node) {
            return Tokens::new();
        }
        self.within(Scope::Block, |this| {
            let mut chain = std::iter::successors(Some(node), |it| {
                parts(it).0.filter(|it| it.role == Role::Call)
            });
            if chain.any(is_quiet_catch) {
                this.hinder(Effect::Swallowed, Scope::Block, &[], node.quote());
            }
            this.plain_call(node, stands_alone)
        })
    }

    fn plain_call(&mut self, node: &'a Node<'a>, stands_alone: bool) -> Tokens {
        let (value, is_followed) = self.within(Scope::Block, |this| this.chain(node));
        if is_followed {
            return value;
        }
        let callee = callee(node);
        // Go's `os.Exit(m.Run())` ends the program after its tests.
        let is_after_tests = callee.concat() == "os.Exit" && mentions(&value, "Run");
        if SKIPS.is_in(&callee.concat()) && !is_after_tests {
            self.hinder(Effect::Skipped, Scope::Test, &value, node.quote());
            return value;
        }
        self.fake_called(node);
        let claims = vocabulary::claims(&value, self.language, stands_alone);
        if !claims.is_empty() {
            self.note(claims, node, false);
        } else if stands_alone {
            self.note(vec![Claim::new(&value, Relation::Runs, &[])], node, true);
            self.acted(node, &value);
        }
        value
    }

    /// After `cart.add(1)`, a claim about `cart` is about that too.
    pub(super) fn acted(&mut self, step: &Node, value: &[String]) {
        if let [name, dot, ..] = without_self(&step.tokens())
            && dot == "."
            && self.known.values.contains_key(name)
        {
            self.set(name, &[value, &spell(";")].concat());
        }
    }

    /// The value of a call and of those that it is chained to, and whether it was a helper's.
    fn chain(&mut self, node: &'a Node<'a>) -> (Tokens, bool) {
        let (receiver, name) = parts(node);
        let given = node.get("arguments").or(node.children.last());
        let callback = given.and_then(|it| it.parts().find(|it| it.role == Role::Closure));
        if among("catch_unwind assertThrows Panics", name) {
            self.hinder(Effect::Swallowed, Scope::Block, &[], node.quote());
        }
        let is_own = receiver.is_none_or(|it| among("self this cls super Self s suite", it.text));
        let helper = self.helper(name).filter(|helper| {
            let is_module =
                |it: &Node| it.children.is_empty() && !self.known.values.contains_key(it.text);
            is_own
                || receiver.is_some_and(|it| {
                    helper.path != self.source.path
                        && (is_module(it) || it.kind == "scoped_identifier")
                })
        });
        if let Some(helper) = helper.filter(|_| !self.stack.contains(&name)) {
            let given = given.map(|it| self.value(it)).unwrap_or_default();
            let arguments = last_group(&given).map(|it| split(it.1, ",")).unwrap_or_default();
            return (enclosed(&self.follow(helper, name, &arguments)), true);
        }
        let mut value = match (receiver, node.get("function")) {
            (Some(receiver), _) => [self.receiver(receiver), spell(".")].concat(),
            (None, Some(function)) if name.is_empty() => self.value(function),
            _ => Tokens::new(),
        };
        if let Some(callback) = callback.filter(|_| among("forEach for_each", name)) {
            value.pop();
            self.each(&value, node, |this, row| _ = this.closure(callback, &[row]));
            return (Tokens::new(), true);
        }
        if name == "expect" && self.language.has_modules {
            return ([value, spell("unwrap ( )")].concat(), false);
        }
        value.extend(spell(name));
        let is_continued =
            self.language.is_script && (name == "then" || receiver.is_none() && name != "expect");
        match callback.filter(|it| is_continued && !parameters(it).is_empty()) {
            // What a callback is handed is the call's result.
            Some(callback) => {
                let others =
                    given.into_iter().flat_map(Node::parts).filter(|it| it.role != Role::Closure);
                let others: Tokens = others.flat_map(|it| self.value(it)).collect();
                value.truncate(value.len() - if name == "then" { value.len().min(2) } else { 0 });
                value.extend([spell("("), others, spell(")")].concat());
                let error = [&value[..], &spell(". err")].concat();
                let count = parameters(callback).len().min(2);
                self.closure(callback, &[&error[..], &value][2 - count..]);
            }
            None => value.extend(given.map(|it| self.value(it)).unwrap_or_default()),
        }
        (
            if name == "is" || name == "not" {
                [spell(&crate::tokens::token(name, false)), value[1..].to_vec()].concat()
            } else {
                value
            },
            false,
        )
    }

    /// The first part of a chain is no assertion by itself.
    fn receiver(&mut self, node: &'a Node<'a>) -> Tokens {
        self.metered(|this| match node.role {
            Role::Call => this.chain(node).0,
            _ => this.value(node),
        })
    }

    /// Runs a helper's body, and gives what it returns.
    pub(super) fn follow(
        &mut self,
        helper: Helper<'a>,
        name: &str,
        arguments: &[&[String]],
    ) -> Tokens {
        let Some((name, _)) = self.helpers.get_key_value(name) else { return Tokens::new() };
        let name = *name;
        if self.stack.len() >= DEEPEST_HELPER || self.stack.contains(&name) {
            return spell(name);
        }
        if !self.test.is_helper {
            self.suite.called.insert(name.to_owned());
        }
        self.stack.push(name);
        let values = self.known.values.clone();
        let value = self.run(helper.node, arguments);
        self.known.values = values;
        self.stack.pop();
        value
    }

    pub(super) fn closure(&mut self, node: &'a Node<'a>, arguments: &[&[String]]) -> Tokens {
        let names: Tokens = parameters(node).into_iter().flat_map(|(name, _)| name).collect();
        let shadowed: Vec<_> = names.iter().map(|it| self.known.values.get(it).cloned()).collect();
        let value = self.run(node, arguments);
        for (name, old) in names.iter().zip(shadowed) {
            self.set(name, old.as_deref().map_or(&[], |it| it));
        }
        tidy([spell("{"), value, spell("}")].concat())
    }

    /// Runs a function with these arguments.
    pub(super) fn run(&mut self, function: &'a Node<'a>, arguments: &[&[String]]) -> Tokens {
        for (place, (name, node)) in parameters(function).into_iter().enumerate() {
            let named = arguments.iter().filter_map(|it| keyed(it)).find(|it| name == [it.0]);
            let placed =
                arguments.get(place).copied().filter(|it| it.get(1).is_none_or(|it| it != "="));
            let value = match named.map(|it| it.1).or(placed) {
                _ if node.text.contains("testing.") => spell("t"),
                Some(value) => value.to_vec(),
                None if node.get("value right").is_some() => self.value_of(node, "value right"),
                None => spell(&format!("#{place}")),
            };
            self.bind(&name, &value);
        }
        self.body(function)
    }

    pub(super) fn body(&mut self, function: &'a Node<'a>) -> Tokens {
        let outer = self.returned.take();
        let last = self.within(Scope::Function, |this| match function.get("body") {
            Some(body) if body.role == Role::Call => this.call(body, true),
            _ => this.value_of(function, "body"),
        });
        let value = std::mem::replace(&mut self.returned, outer).unwrap_or(last);
        bare(value.strip_prefix(&spell("yield")[..]).unwrap_or(&value)).to_vec()
    }
}

/// Whether it is `.catch(…)` with a handler that lets the test pass.
fn is_quiet_catch<'a>(call: &'a Node<'a>) -> bool {
    let mut handler = call.get("arguments").into_iter().flat_map(Node::all);
    parts(call).1 == "catch"
        && !handler.any(|it| is_failure(it) || among("expect assert done", it.text))
}

/// What a call is made on, and the name that it calls.
pub(super) fn parts<'a>(call: &'a Node<'a>) -> (Option<&'a Node<'a>>, &'a str) {
    let mut function = call.get("function macro").unwrap_or(call);
    if function.kind == "generic_function" || function.kind == "await_expression" {
        function = function.parts().next().unwrap_or(function);
    }
    match function.get("attribute property field name") {
        Some(name) => (function.get("object operand value path"), name.text),
        None => (None, if function.children.is_empty() { function.text } else { "" }),
    }
}

/// What a call calls, as written.
pub(super) fn callee(call: &Node) -> Tokens {
    let count = call.children.len().saturating_sub(1);
    call.children[..count].iter().flat_map(Node::tokens).filter(|it| it != "!").collect()
}

/// Each parameter's name or pattern, and its node.
pub(super) fn parameters<'a>(function: &'a Node<'a>) -> Vec<(Tokens, &'a Node<'a>)> {
    let Some(list) = function.get("parameters parameter") else { return Vec::new() };
    if list.children.is_empty() {
        return vec![(list.tokens(), list)];
    }
    let mut all = Vec::new();
    for node in list.parts().filter(|it| !among("self cls", it.text) && it.kind != "self_parameter")
    {
        let names: Vec<_> =
            node.children.iter().filter(|it| among("name pattern", &it.field)).collect();
        let bare = node.parts().next().filter(|_| node.kind == "typed_parameter").unwrap_or(node);
        let names = if names.is_empty() { vec![bare] } else { names };
        all.extend(names.into_iter().map(|name| (name.tokens(), node)));
    }
    all
}
