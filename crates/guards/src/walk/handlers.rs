//! `try` and `with`, which may expect an error or swallow one.

use super::flow::is_failure;
use super::walker::Walker;
use crate::check::{Effect, Scope};
use crate::claim::{Claim, Relation};
use crate::language::Role;
use crate::pattern::among;
use crate::syntax::Node;
use crate::text::catches_all;
use crate::tokens::{Tokens, bare, spell, words};

impl<'a> Walker<'a> {
    pub(super) fn attempt(&mut self, node: &'a Node<'a>) {
        let Some(body) = node.get("body") else { return };
        let is_passed_on = |handler: &&Node| handler.parts().any(|part| self.fails(part));
        let quiet: Vec<_> =
            node.parts().filter(|it| it.role == Role::Handler && !is_passed_on(it)).collect();
        let otherwise = node.parts().find(|it| it.kind == "else_clause");
        let must_raise = self.fails(body) || otherwise.is_some_and(|it| self.fails(it));
        if let Some(handler) = quiet.first().filter(|_| must_raise) {
            let code = body.parts().filter(|it| !is_failure(it)).map(|it| self.value(it)).last();
            let caught = handler.parts().filter(|it| it.role != Role::Block).flat_map(Node::tokens);
            let caught: Tokens = caught.filter(|it| it.starts_with(char::is_uppercase)).collect();
            self.note(
                vec![Claim::new(&code.unwrap_or_default(), Relation::Raises, &caught)],
                node,
                false,
            );
            handler.parts().filter(|it| it.role == Role::Block).for_each(|it| _ = self.value(it));
        } else {
            self.within(Scope::Block, |this| {
                for handler in &quiet {
                    // What follows may depend on a step whose failure a broad handler hides.
                    let until = if catches_all(handler) { Scope::Function } else { Scope::Block };
                    this.hinder(Effect::Swallowed, until, &[], handler.quote());
                }
                this.value_of(node, "resources");
                this.value(body);
            });
            for handler in quiet {
                self.branch(&spell("#caught"), handler, |this| this.block(handler));
            }
        }
        for rest in node.parts().filter(|it| among("else_clause finally_clause", &it.kind)) {
            self.block(rest);
        }
    }

    pub(super) fn with(&mut self, node: &'a Node<'a>) {
        let mut raised = Vec::new();
        let code = self.within(Scope::Block, |this| {
            for item in node.parts().take(1).flat_map(Node::parts).filter_map(|it| it.get("value"))
            {
                let manager =
                    item.parts().next().filter(|_| item.kind == "as_pattern").unwrap_or(item);
                let start = this.suite.checks.len();
                let value = this.value(manager);
                raised.extend(
                    this.suite.checks.drain(start..).filter(|it| !it.is_step).map(|it| it.claim),
                );
                if words(&value)
                    .iter()
                    .any(|it| among("suppress raises assertRaises assertRaisesRegex", it))
                {
                    this.hinder(Effect::Swallowed, Scope::Block, &[], node.quote());
                }
                this.bind(&item.get("alias").map(Node::tokens).unwrap_or_default(), &value);
            }
            this.value_of(node, "body")
        });
        raised.iter_mut().for_each(|claim| claim.subject = bare(&code).to_vec());
        self.note(raised, node, false);
    }
}
