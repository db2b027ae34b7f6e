//! Loops, which are run once for each row of their table.

use super::tables::rows;
use super::walker::Walker;
use crate::check::{Effect, Scope};
use crate::claim::{Claim, ROUNDS, Relation};
use crate::constant::{amount, truth};
use crate::pattern::among;
use crate::syntax::Node;
use crate::tokens::{EACH, Tokens, bare, core, last_group, literals, mentions, spell, split};

impl<'a> Walker<'a> {
    pub(super) fn repeat(&mut self, node: &'a Node<'a>) {
        let clause = node
            .parts()
            .find(|it| it.kind.ends_with("_clause") && it.field.is_empty())
            .unwrap_or(node);
        let Some(body) = node.get("body") else { return };
        let Some((names, table)) = clause.get("left pattern name").zip(clause.get("right value"))
        else {
            let start = literals(&self.value_of(clause, "initializer init")).concat();
            let start = spell(&start);
            let condition = self.value_of(clause, "condition");
            // A counted loop runs, unless it counts to nothing.
            let is_idle =
                truth(&condition) == Some(false) || bare(&condition).starts_with(&spell("0 < 0"));
            let counter = clause
                .get("initializer init")
                .and_then(|it| it.all().find(|it| it.kind == "identifier"));
            if let Some(counter) = counter {
                self.set(counter.text, &[spell(EACH), spell("("), start, spell(")")].concat());
            }
            let (runs, checks) =
                (spell(if is_idle { "false" } else { "true" }), self.suite.checks.len());
            self.within(Scope::Loop, |this| this.branch(&runs, node, |this| this.value(body)));
            self.rounds(
                split(bare(&condition), "< <=").last().copied().unwrap_or_default(),
                node,
                checks,
            );
            return;
        };
        let (mut names, table) = (names.tokens(), self.value(table));
        // Go gives the index of a slice first.
        if clause.kind == "range_clause"
            && names.len() > 2
            && table.first().is_none_or(|it| it != "map")
        {
            names.drain(..2);
        }
        let checks = self.suite.checks.len();
        self.each(&table, node, |this, row| {
            this.bind(&names, row);
            this.value(body);
        });
        match core(&table)[..] {
            ["range", count] | ["0", "..", count] | [count] => {
                self.rounds(&spell(count), node, checks)
            }
            _ => {}
        }
    }

    /// Notes how often a loop runs, if it has checked anything since there were `checks`.
    fn rounds(&mut self, count: &[String], node: &Node, checks: usize) {
        if amount(count).is_some() && self.suite.checks[checks..].iter().any(|it| !it.is_step) {
            let claim = Claim::new(&spell(ROUNDS), Relation::Above { or_equal: true }, count);
            self.note(vec![claim], node, false);
        }
    }

    /// Runs `body` for each row, or once for any row if the table is not written out.
    pub(super) fn each(
        &mut self,
        table: &[String],
        node: &Node,
        mut body: impl FnMut(&mut Self, &[String]),
    ) {
        let any = [spell(EACH), spell("("), table.to_vec(), spell(")")].concat();
        let rows = rows(table).unwrap_or_else(|| vec![any.clone()]);
        if rows.is_empty() {
            self.branch(&spell("false"), node, |this| {
                body(this, &any);
                Tokens::new()
            });
        }
        for row in rows {
            self.within(Scope::Loop, |this| {
                if mentions(&row, "marks") && mentions(&row, "skip skipif xfail") {
                    this.hinder(Effect::Skipped, Scope::Loop, &[], node.quote());
                }
                let row = match last_group(&row).filter(|it| mentions(it.0, "param")) {
                    Some((_, inner)) => {
                        let cells =
                            split(inner, ",").into_iter().filter(|it| !among("id marks", &it[0]));
                        [spell("("), cells.collect::<Vec<_>>().join(&",".to_owned()), spell(")")]
                            .concat()
                    }
                    None => row.clone(),
                };
                body(this, &row);
            });
        }
    }
}
