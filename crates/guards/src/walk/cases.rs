//! One test, with each set of parameters that it is given.

use super::calls::{callee, parameters};
use super::tables::{cells, text_row};
use super::walker::Walker;
use crate::change::Quote;
use crate::check::{Effect, Scope};
use crate::claim::{Claim, Relation};
use crate::language::Role;
use crate::pattern::{Pattern, among};
use crate::syntax::Node;
use crate::tokens::{Tokens, is_literal, is_word, keyed, links, literals, mentions, spell, split};

static TEST_CALL: Pattern = Pattern::new(r"^(t\.)?[xf]?(it|test|describe|suite|context|specify)\b");

impl<'a> Walker<'a> {
    pub(super) fn test_function(&mut self, node: &'a Node<'a>, marks: &[(Tokens, &'a Node<'a>)]) {
        let names: Vec<_> = parameters(node).into_iter().map(|(name, _)| name).collect();
        for (name, parameter) in parameters(node) {
            let fixture =
                self.helper(&name.concat()).map(|it| self.follow(it, &name.concat(), &[]));
            self.bind(
                &name,
                &if parameter.text.contains("testing.") {
                    spell("t")
                } else {
                    fixture.unwrap_or_default()
                },
            );
        }
        if let Some((tokens, mark)) = marks.iter().find(|it| {
            mentions(&it.0, "should_panic")
                || mentions(&it.0, "Test") && mentions(&it.0, "expected")
        }) {
            let expected = tokens
                .iter()
                .skip_while(|it| *it != "=")
                .filter(|it| is_word(it) || is_literal(it));
            let expected: Tokens = expected.cloned().collect();
            let code = self.within(Scope::Block, |this| {
                this.hinder(Effect::Swallowed, Scope::Block, &[], mark.quote());
                this.body(node)
            });
            return self.note(vec![Claim::new(&code, Relation::Raises, &expected)], mark, false);
        }
        // What a property is tried on is part of what it says.
        let drawn = marks.iter().filter(|it| {
            mentions(&it.0[..it.0.len().min(4)], "given example proptest_config")
                || mentions(&it.0, "max_examples")
        });
        let mut drawn: Vec<_> = drawn.map(|it| it.0.clone()).collect();
        drawn
            .extend(node.get("parameters").filter(|it| it.text.contains(" in ")).map(Node::tokens));
        let claim =
            |it: &Tokens| Claim::new(&spell("#inputs"), Relation::Other("drawn".into()), it);
        self.note(drawn.iter().map(claim).collect(), node, false);
        let (mut tables, mut listed) = (Vec::new(), Vec::new());
        for (tokens, _) in marks {
            let inner = tokens
                .strip_prefix(&spell("# [")[..])
                .and_then(|it| it.split_last())
                .map_or(&tokens[..], |it| it.1);
            let chain = links(inner);
            let Some((link, given)) =
                chain.last().and_then(|it| Some((it, it.arguments.as_ref()?)))
            else {
                continue;
            };
            let first = given.first().map_or(&[][..], |it| keyed(it).map_or(*it, |it| it.1));
            match (if chain[0].name == "case" { "case" } else { link.name }, &given[..]) {
                ("parametrize", [names, table, ..]) => {
                    let names = literals(names).join(",").replace('"', "").replace(',', " , ");
                    tables.push((spell(&names), keyed(table).map_or(*table, |it| it.1).to_vec()));
                }
                ("case" | "test_case", _) => {
                    let row = given.join(&",".to_owned());
                    listed.push(
                        [
                            &spell("("),
                            split(&row, ";").first().copied().unwrap_or_default(),
                            &spell(")"),
                        ]
                        .concat(),
                    );
                }
                ("CsvSource", _) => listed.extend(
                    literals(first)
                        .iter()
                        .flat_map(|it| it[1..].lines())
                        .filter(|it| !it.is_empty())
                        .map(|it| text_row(it, ',')),
                ),
                ("ValueSource" | "expand", _) => {
                    tables.push((names.join(&",".to_owned()), first.to_vec()))
                }
                ("MethodSource", _) => {
                    let table = self
                        .look_up(first.concat().trim_start_matches('"'))
                        .unwrap_or_else(|| first.to_vec());
                    tables.push((names.join(&",".to_owned()), table));
                }
                _ => {}
            }
        }
        if !listed.is_empty() {
            tables.push((
                names.join(&",".to_owned()),
                [spell("["), listed.join(&",".to_owned()), spell("]")].concat(),
            ));
        }
        self.cases(node, &tables);
    }

    fn cases(&mut self, node: &'a Node<'a>, tables: &[(Tokens, Tokens)]) {
        let Some(((names, table), rest)) = tables.split_first() else {
            self.body(node);
            return;
        };
        self.each(table, node.marks.first().unwrap_or(node), |this, row| {
            this.within(Scope::Test, |this| {
                this.bind(names, row);
                this.metered(|this| {
                    this.cases(node, rest);
                    Tokens::new()
                });
            });
        });
    }

    /// Whether it is `it(…)`, `describe.each(…)(…)` or the like.
    pub(super) fn is_test_call(&self, node: &Node) -> bool {
        let named = node
            .get("arguments")
            .and_then(|it| it.parts().next())
            .is_some_and(|it| it.role != Role::Closure);
        let has_body =
            node.get("arguments").is_some_and(|it| it.parts().any(|it| it.role == Role::Closure));
        node.role == Role::Call
            && self.language.is_script
            && named
            && has_body
            && TEST_CALL.places(node.text).next().is_some_and(|it| it.start == 0)
    }

    pub(super) fn test_call(&mut self, node: &'a Node<'a>) {
        let given: Vec<_> = node.get("arguments").into_iter().flat_map(Node::parts).collect();
        let Some(callback) = given.iter().copied().find(|it| it.role == Role::Closure) else {
            return;
        };
        let (name, callee) = (given[0].tokens().concat(), callee(node));
        let chain = links(&callee);
        let function =
            node.get("function").filter(|_| chain.iter().any(|it| among("each for", it.name)));
        let table =
            function.map(|it| self.value_of(it, "arguments")).map(|table| match &table[..] {
                [text] => {
                    let rows = text[1..]
                        .lines()
                        .filter(|it| it.contains("${"))
                        .map(|it| text_row(it, '|'));
                    [spell("["), rows.collect::<Vec<_>>().join(&",".to_owned()), spell("]")]
                        .concat()
                }
                _ => table,
            });
        let is_group = chain
            .iter()
            .any(|it| among("describe suite context", it.name.trim_start_matches(['x', 'f'])));
        let run = |this: &mut Self, row: &[String]| {
            this.within(Scope::Test, |this| {
                let spread = cells(row).filter(|_| {
                    parameters(callback).len() > 1 || row.first().is_some_and(|it| it == "[")
                });
                let names = parameters(callback);
                let values = spread.unwrap_or_else(|| vec![row]);
                let is_text_row = row.first().is_some_and(|it| it == "(");
                for ((name, _), value) in names.iter().zip(values).filter(|_| !row.is_empty()) {
                    let placed: Tokens =
                        name.iter().filter(|it| !among("{ }", it)).cloned().collect();
                    this.bind(if is_text_row { &placed } else { name }, value);
                }
                match callback.get("body").filter(|it| is_group && it.role == Role::Block) {
                    Some(body) => this.members(body, true),
                    None => _ = this.body(callback),
                }
            });
        };
        self.within(Scope::Test, |this| {
            let options: Tokens =
                given.iter().filter(|it| it.kind == "object").flat_map(|it| it.tokens()).collect();
            let skips = "skip skipIf runIf todo fixme failing fails retry";
            if chain.iter().any(|it| it.name.starts_with('x') || among(skips, it.name))
                || mentions(&options, skips)
            {
                let condition = chain
                    .iter()
                    .filter(|it| among(skips, it.name))
                    .flat_map(|it| it.arguments.iter().flatten());
                let condition = [condition.copied().collect::<Vec<_>>().concat(), options].concat();
                this.hinder(
                    Effect::Skipped,
                    Scope::Test,
                    &condition,
                    Quote::new(node.line, node.text.lines().next().unwrap_or_default()),
                );
            }
            let all = |this: &mut Self| match &table {
                Some(table) => this.each(table, node, run),
                None => run(this, &[]),
            };
            if is_group {
                all(this)
            } else {
                this.unit(name.trim_start_matches('"'), callback, false, all)
            }
        });
    }
}
