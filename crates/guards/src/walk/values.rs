//! Expressions and variables.

use std::rc::Rc;

use super::tables::{cells, field, without_self};
use super::walker::{Helper, Walker};
use crate::check::{Effect, Scope};
use crate::claim::{Claim, Relation};
use crate::language::Role;
use crate::pattern::among;
use crate::syntax::Node;
use crate::tokens::{Tokens, bare, enclosed, is_word, mentions, spell, split, tidy};

/// A longer value is left as its variable's name.
const LONGEST_VALUE: usize = 20_000;
/// These name the test's libraries, whatever is assigned to them.
const RESERVED: &str = "t _ assert require expect self this it test describe jest vi";

impl<'a> Walker<'a> {
    /// Follows a node, and gives its value.
    pub(super) fn value(&mut self, node: &'a Node<'a>) -> Tokens {
        self.metered(|this| match node.role {
            Role::Call => this.call(node, false),
            Role::Closure => this.closure(node, &[]),
            Role::Member => this.member(node),
            Role::Assignment | Role::Declaration => this.assign(node),
            Role::Function | Role::Container => this.item(node),
            Role::Import => Tokens::new(),
            Role::Text | Role::Mark | Role::Handler | Role::Other => this.expression(node),
            _ => this.flow(node),
        })
    }

    pub(super) fn value_of(&mut self, node: &'a Node<'a>, fields: &str) -> Tokens {
        node.get(fields).map(|child| self.value(child)).unwrap_or_default()
    }

    fn expression(&mut self, node: &'a Node<'a>) -> Tokens {
        match node.kind.as_str() {
            "identifier" | "type_identifier" => {
                self.look_up(node.text).unwrap_or_else(|| node.tokens())
            }
            "shorthand_property_identifier" => {
                let value = self.look_up(node.text).unwrap_or_else(|| node.tokens());
                [node.tokens(), spell(":"), value].concat()
            }
            "type_annotation" | "type_arguments" => Tokens::new(),
            // The names of a Go struct's fields give meaning to the rows of its table.
            "field_declaration" => {
                let names = node.children.iter().filter(|it| it.field == "name");
                names.flat_map(|name| [name.text.to_owned(), ",".to_owned()]).collect()
            }
            "not_operator" => [spell("!"), enclosed(&self.value_of(node, "argument"))].concat(),
            "try_expression" => {
                let value = node.parts().next().map(|it| self.value(it)).unwrap_or_default();
                [value, spell(". unwrap ( )")].concat()
            }
            "non_null_expression" => {
                node.parts().next().map(|it| self.value(it)).unwrap_or_default()
            }
            _ if node.children.is_empty() => node.tokens(),
            _ => self.joined(node),
        }
    }

    pub(super) fn joined(&mut self, node: &'a Node<'a>) -> Tokens {
        let mut all = Tokens::new();
        for child in &node.children {
            let is_label = among("attribute property field name key", &child.field)
                || (all.last().is_some_and(|it| it == ".") && child.children.is_empty());
            all.extend(if is_label { child.tokens() } else { self.value(child) });
        }
        tidy(all)
    }

    pub(super) fn look_up(&mut self, name: &str) -> Option<Tokens> {
        if let Some(value) = self.known.values.get(name) {
            return Some(enclosed(value));
        }
        // A function that is handed to another is run by it.
        let helper = self.helper(name).filter(|it| it.path == self.source.path)?;
        Some(self.follow(helper, name, &[])).filter(|value| !value.is_empty())
    }

    fn member(&mut self, node: &'a Node<'a>) -> Tokens {
        let written = node.tokens();
        let own = without_self(&written);
        let name = written.last().map_or("", String::as_str);
        let is_constant = name.len() > 1 && is_word(name) && !name.contains(char::is_lowercase);
        let values = &self.known.values;
        if let Some(value) = values.get(&own.concat()).or(values.get(name).filter(|_| is_constant))
        {
            return enclosed(value);
        }
        let all = self.joined(node);
        field(&all).unwrap_or_else(|| without_self(&all).to_vec())
    }

    pub(super) fn assign(&mut self, node: &'a Node<'a>) -> Tokens {
        let (Some(target), Some(source)) = (
            node.get("left pattern name"),
            node.get("right value").or(node.get("type").filter(|_| node.kind == "type_spec")),
        ) else {
            return Tokens::new();
        };
        let written = target.tokens();
        let closure =
            [Some(source), source.parts().next().filter(|_| source.kind == "expression_list")];
        if let Some(closure) = closure.into_iter().flatten().find(|it| it.role == Role::Closure) {
            self.fake_assigned(&written, true, node);
            self.known.values.remove(target.text);
            let helper = Helper { node: closure, path: self.source.path };
            self.helpers.entry(target.text).or_default().push(helper);
            return Tokens::new();
        }
        let mut value = self.value(source);
        if mentions(&value[..value.len().min(2)], "require import") {
            return Tokens::new();
        }
        self.fake_assigned(&written, mentions(&value, "Mock MagicMock AsyncMock fn stub"), node);
        if among("pytestmark __test__", target.text) {
            self.marked(&value, node);
            if value == ["false"] {
                self.hinder(Effect::Undiscovered, Scope::Test, &[], node.quote());
            }
        }
        if node.get("alternative").is_some_and(|it| self.fails(it)) {
            self.note(vec![Claim::new(&value, Relation::Equal, &shape(&written))], node, false);
        } else if let Some(otherwise) = node.get("alternative") {
            self.branch(&value, node, |this| this.value(otherwise));
        } else if source.all().any(|it| it.role == Role::Call) {
            self.note(vec![Claim::new(&value, Relation::Runs, &[])], node, true);
            if among("err _", target.text) {
                self.acted(source, &value);
            }
        }
        let old = self.known.values.get(&without_self(&written).concat());
        if let Some(old) = old.filter(|_| node.role == Role::Assignment) {
            let operator = node.get("operator").filter(|it| it.text != "=").map(|_| "+");
            let is_unsure = self.hindrances.iter().any(|it| it.until == Scope::Block);
            if let Some(operator) = operator.or(is_unsure.then_some("?")) {
                value = [enclosed(old), spell(operator), enclosed(&value)].concat();
            }
        }
        self.bind(&written, &value);
        value
    }

    /// Gives each name in `pattern` its part of `value`.
    pub(super) fn bind(&mut self, pattern: &[String], value: &[String]) {
        let pattern = without_self(bare(pattern));
        let is_path = pattern.first().is_some_and(|it| it.starts_with(char::is_lowercase))
            && pattern.get(1).is_some_and(|it| among(". [", it));
        if pattern.len() == 1 || is_path {
            return self.set(&pattern.concat(), value);
        }
        let names = cells(pattern)
            .filter(|_| split(pattern, ",").len() == 1)
            .unwrap_or_else(|| split(pattern, ","));
        let parts = Some(split(value, ",")).filter(|it| it.len() > 1).or_else(|| cells(value));
        let is_by_name = pattern.last().is_some_and(|it| it == "}");
        for (place, name) in names.iter().enumerate().filter(|(_, name)| name.len() < pattern.len())
        {
            let (key, name) = crate::tokens::keyed(name).unwrap_or((&name[0], name));
            let part = match parts.as_ref().filter(|it| it.len() == names.len()) {
                _ if is_by_name => {
                    let path = [value, &spell("."), &[key.to_owned()]].concat();
                    field(&path).unwrap_or(path)
                }
                Some(parts) => parts[place].to_vec(),
                None if name == ["err"] || name == ["ok"] => [value, &spell("."), name].concat(),
                None if place == 0 => value.to_vec(),
                None => [value, &spell(&format!(". #{place}"))].concat(),
            };
            self.bind(name, &part);
        }
    }

    pub(super) fn set(&mut self, name: &str, value: &[String]) {
        if value.is_empty() || value.len() > LONGEST_VALUE {
            self.known.values.remove(name);
        } else if !among(RESERVED, name) {
            self.known.values.insert(name.to_owned(), Rc::new(value.to_vec()));
        }
    }
}

/// A pattern without the names that it binds.
pub(super) fn shape(pattern: &[String]) -> Tokens {
    pattern
        .iter()
        .filter(|it| !is_word(it) || it.starts_with(char::is_uppercase))
        .cloned()
        .collect()
}
