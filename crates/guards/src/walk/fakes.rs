//! Stand-ins. One for a dependency is honest; one for the function that is checked is not.

use super::calls::callee;
use super::walker::{Fake, Walker};
use crate::check::{Effect, Hindrance, Scope};
use crate::language::Role;
use crate::pattern::{Pattern, among};
use crate::syntax::Node;
use crate::tokens::{is_string, is_word, last_group, links, mentions, split};

static STUBS: Pattern = Pattern::new(
    r"\b(mock(Return|Resolved|Rejected|Implementation)\w*|then(Return|Answer)|willReturn|doReturn|doNothing|stub)\b",
);
static PATCHES: Pattern = Pattern::new(r"(^|\.)(patch(\.object)?|setattr)$");
static MODULE_MOCKS: Pattern = Pattern::new(r"^(jest|vi)\.(mock|doMock)$");

impl Walker<'_> {
    fn fake(&mut self, path: &[&str], node: &Node) {
        let Some((name, owners)) = path.split_last() else { return };
        let owner = owners.last().map(|owner| owner.to_lowercase());
        self.known.fakes.push(Fake { owner, name: (*name).to_owned(), quote: node.quote() });
    }

    /// `patch("cart.total")`, `jest.mock("./cart")` and `when(cart.total()).thenReturn(3)`.
    pub(super) fn fake_called(&mut self, node: &Node) {
        let (callee, written) = (callee(node), node.tokens());
        let given = last_group(&written).map(|it| split(it.1, ",")).unwrap_or_default();
        let text =
            |it: &[String]| it.first().filter(|it| is_string(it)).map(|it| it[1..].to_owned());
        if PATCHES.is_in(&callee.concat()) && !mentions(&written, "wraps") {
            let named = given.iter().position(|it| text(it).is_some()).map_or(0, |at| at + 1);
            let path = given[..named].iter().map(|it| text(it).unwrap_or_else(|| it.concat()));
            let path = path.collect::<Vec<_>>().join(".");
            self.fake(&path.split('.').collect::<Vec<_>>(), node);
        } else if MODULE_MOCKS.is_in(&callee.concat()) {
            let Some(module) = given.first().and_then(|it| text(it)) else { return };
            let roots = self.source.tree.iter().flat_map(|tree| tree.root.parts());
            let imports =
                roots.filter(|it| it.role == Role::Import || it.text.contains("require("));
            let imports =
                imports.map(Node::tokens).filter(|it| it.contains(&format!("\"{module}")));
            let is_partial = mentions(&written, "requireActual importActual importOriginal");
            for name in imports.flatten().filter(|it| is_word(it)).collect::<Vec<_>>() {
                if !is_partial || written.contains(&name) {
                    self.fake(&[&name], node);
                }
            }
        } else if STUBS.is_in(&callee.join(" ")) {
            let chain = links(&written);
            let target = chain.iter().find(|it| among("spyOn stub when given mocked", it.name));
            let given = target
                .and_then(|it| it.arguments.as_ref())
                .map(|it| it.concat())
                .unwrap_or_default();
            let mut path: Vec<_> =
                links(&given).iter().map(|it| it.name.trim_start_matches('"')).collect();
            let rest = chain.iter().map(|it| it.name).filter(|it| !STUBS.is_in(it));
            path.extend(rest.filter(|it| {
                !among("jest vi sinon Mockito spyOn when given mocked returns resolves", it)
            }));
            self.fake(&path, node);
        }
    }

    /// `cart.total = lambda: 3` and `cart.total.return_value = 3`.
    pub(super) fn fake_assigned(&mut self, target: &[String], is_function: bool, node: &Node) {
        let mut path: Vec<_> = target.iter().map(String::as_str).filter(|it| is_word(it)).collect();
        let is_result = path.pop_if(|it| among("return_value side_effect", it)).is_some();
        if is_result || (is_function && path.len() > 1) {
            self.fake(&path, node);
        }
    }

    /// The stand-in that `subject` calls, if it calls one.
    pub(super) fn fake_in(&self, subject: &[String]) -> Option<Hindrance> {
        let is_called = |fake: &&Fake| {
            let mut places = (0..subject.len()).filter(|at| subject[*at] == fake.name);
            let is_owned = |owner: &String| {
                let mut said = subject.iter().map(|it| it.to_lowercase());
                self.known.values.keys().any(|it| it.to_lowercase() == *owner)
                    || said.any(|it| it.contains(owner))
            };
            places.any(|at| {
                let is_method = at > 0 && subject[at - 1] == ".";
                subject.get(at + 1).is_some_and(|it| among("( .", it))
                    && (!is_method || fake.owner.as_ref().is_none_or(is_owned))
            })
        };
        let fake = self.known.fakes.iter().find(is_called)?;
        Some(Hindrance {
            effect: Effect::Faked,
            condition: Vec::new(),
            quote: fake.quote.clone(),
            until: Scope::Block,
        })
    }
}
