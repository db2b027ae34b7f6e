//! A source file as a tree without comments, the same for every grammar.

use std::ops::Range;

use tree_sitter::{Parser, TreeCursor};

use crate::change::Quote;
use crate::language::{Language, Role};
use crate::tokens::{self, Tokens};

/// Keeps every recursion over a tree within a thread's stack.
const DEEPEST: usize = 120;

#[derive(Debug)]
pub(crate) struct Node<'a> {
    pub(crate) kind: String,
    pub(crate) role: Role,
    pub(crate) field: String,
    pub(crate) is_named: bool,
    pub(crate) text: &'a str,
    pub(crate) line: usize,
    pub(crate) children: Vec<Node<'a>>,
    /// Its decorators, attributes or annotations.
    pub(crate) marks: Vec<Node<'a>>,
}

pub(crate) struct Tree<'a> {
    pub(crate) root: Node<'a>,
    /// The first line that the grammar does not accept, or that is nested too deeply.
    pub(crate) fault: Option<usize>,
    pub(crate) comments: Vec<Range<usize>>,
    pub(crate) strings: Vec<Range<usize>>,
}

struct Reader<'a> {
    source: &'a str,
    parser: Parser,
    fault: Option<usize>,
    comments: Vec<Range<usize>>,
    strings: Vec<Range<usize>>,
}

pub(crate) fn parse<'a>(language: &Language, source: &'a str) -> Option<Tree<'a>> {
    let mut parser = Parser::new();
    parser.set_language(&(language.grammar)()).ok()?;
    let tree = parser.parse(source, None)?;
    let mut reader = Reader { source, parser, fault: None, comments: vec![], strings: vec![] };
    let root = reader.node(&mut tree.walk(), 0, 1, 0);
    Some(Tree { root, fault: reader.fault, comments: reader.comments, strings: reader.strings })
}

impl<'a> Reader<'a> {
    /// The cursor's tree starts at `offset` in the source, on the line `first`.
    fn node(&mut self, at: &mut TreeCursor, offset: usize, first: usize, depth: usize) -> Node<'a> {
        let raw = at.node();
        let place = offset + raw.start_byte()..offset + raw.end_byte();
        let mut node = Node {
            kind: raw.kind().to_owned(),
            role: if raw.is_named() { Role::of(raw.kind()) } else { Role::Other },
            field: at.field_name().unwrap_or_default().to_owned(),
            is_named: raw.is_named(),
            text: self.source.get(place.clone()).unwrap_or_default(),
            line: first + raw.start_position().row,
            children: Vec::new(),
            marks: Vec::new(),
        };
        if raw.is_error() || raw.is_missing() || depth > DEEPEST {
            self.fault.get_or_insert(node.line);
        }
        if node.kind.ends_with("comment") {
            self.comments.push(place);
        } else if node.role == Role::Text {
            self.strings.push(place);
        } else if depth <= DEEPEST && at.goto_first_child() {
            let mut marks = Vec::new();
            loop {
                let is_arguments = node.role == Role::Call && at.node().kind() == "token_tree";
                let child = is_arguments.then(|| self.macro_body(at.node(), offset, first, depth));
                match child.flatten().unwrap_or_else(|| self.node(at, offset, first, depth + 1)) {
                    child if child.kind.ends_with("comment") => {}
                    child => node.adopt(child, &mut marks),
                }
                if !at.goto_next_sibling() {
                    break;
                }
            }
            node.marks.append(&mut marks);
            at.goto_parent();
        }
        node
    }

    /// Rust's grammar leaves a macro's arguments as tokens. Most are expressions or items.
    fn macro_body(
        &mut self,
        raw: tree_sitter::Node,
        offset: usize,
        first: usize,
        depth: usize,
    ) -> Option<Node<'a>> {
        let (start, first) = (offset + raw.start_byte(), first + raw.start_position().row);
        let text = self.source.get(start..offset + raw.end_byte())?;
        let has_tests = text.starts_with('{') && text.contains("#[test]");
        let tree = self.parser.parse(format!("{text};"), None)?;
        if tree.root_node().has_error() && !has_tests {
            return None;
        }
        let mut body = tree.root_node().child(0)?;
        if body.kind() == "expression_statement" {
            body = body.child(0)?;
        }
        let fault = self.fault;
        let node = self.node(&mut body.walk(), start, first, depth + 1);
        self.fault = fault;
        Some(Node { field: "arguments".into(), ..node })
    }
}

impl<'a> Node<'a> {
    /// Hangs marks on what they mark, wherever the grammar puts them.
    fn adopt(&mut self, mut child: Self, pending: &mut Vec<Self>) {
        match child.kind.as_str() {
            "inner_attribute_item" => self.marks.push(child),
            "modifiers" => self.marks.append(&mut child.marks),
            "decorated_definition" | "statement_list" => self.children.append(&mut child.children),
            _ if child.role == Role::Mark && self.kind == "modifiers" => self.marks.push(child),
            _ if child.role == Role::Mark => pending.push(child),
            _ => {
                child.marks.append(pending);
                self.children.push(child);
            }
        }
    }

    /// The child in the first of these fields that it has.
    pub(crate) fn get(&self, fields: &str) -> Option<&Self> {
        fields.split(' ').find_map(|field| self.children.iter().find(|it| it.field == field))
    }

    pub(crate) fn name(&self) -> &'a str {
        self.get("name").map_or("", |name| name.text)
    }

    pub(crate) fn parts(&self) -> impl DoubleEndedIterator<Item = &Self> {
        self.children.iter().filter(|child| child.is_named)
    }

    /// Itself and all below it, parents first.
    pub(crate) fn all(&self) -> impl Iterator<Item = &Self> {
        let mut stack = vec![self];
        std::iter::from_fn(move || {
            let node = stack.pop()?;
            stack.extend(node.children.iter().rev());
            Some(node)
        })
    }

    /// Its text up to its body.
    pub(crate) fn header(&self) -> &'a str {
        let body = self.get("body").or(self.parts().find(|it| it.role == Role::Block));
        body.and_then(|body| self.text.rfind(body.text)).map_or(self.text, |end| &self.text[..end])
    }

    /// As written, but for layout.
    pub(crate) fn tokens(&self) -> Tokens {
        let leaves = self.all().filter(|node| node.children.is_empty() && !node.text.is_empty());
        tokens::tidy(leaves.map(|leaf| tokens::token(leaf.text, leaf.role == Role::Text)))
    }

    pub(crate) fn quote(&self) -> Quote {
        Quote::new(self.line, if self.role == Role::Call { self.text } else { self.header() })
    }
}
