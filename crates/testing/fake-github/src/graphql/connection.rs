//! Paging.

use std::rc::Rc;

use super::resolver::Context;
use super::value::{Field, Problem, Value};

/// An item whose cursor is its key. A key that outlives changes to the list keeps pages steady.
pub(super) type Keyed<T> = (u64, T);

impl<'a> Context<'a> {
    /// A page of a `{name}Connection`, whose cursors are positions.
    pub(super) fn page<T: Copy + 'a>(
        &self,
        name: &'static str,
        field: Field<'_>,
        items: impl IntoIterator<Item = T>,
        node: impl Fn(T) -> Value<'a> + 'a,
    ) -> Value<'a> {
        self.keyed_page(name, field, (1..).zip(items).collect(), node)
    }

    /// A page of items whose keys ascend.
    pub(super) fn keyed_page<T: Copy + 'a>(
        &self,
        name: &'static str,
        field: Field<'_>,
        items: Vec<Keyed<T>>,
        node: impl Fn(T) -> Value<'a> + 'a,
    ) -> Value<'a> {
        let total = items.len();
        let (after, before) = match (key(field, "after"), key(field, "before")) {
            (Ok(after), Ok(before)) => (after, before),
            (Err(problem), _) | (_, Err(problem)) => return problem.into(),
        };
        let mut end = before.map_or(total, |key| items.partition_point(|item| item.0 < key));
        let start = after.map_or(0, |key| items.partition_point(|item| item.0 <= key));
        let mut start = (start + field.number("skip").unwrap_or(0) as usize).min(end);
        let size = |side| Some(self.world.page_size(field.number(side)? as usize));
        match size("last") {
            Some(last) => start = start.max(end.saturating_sub(last)),
            None => end = end.min(start + size("first").unwrap_or(0)),
        }
        let page = items[start..end].to_vec();
        let ends = [page.first(), page.last()].map(|item| item.map(|item| item.0));
        let node = Rc::new(node);
        object!(format!("{name}Connection"), {
            "totalCount" => total,
            "nodes" => Value::list(page.iter().map(|item| node(item.1))),
            "edges" => Value::list(page.iter().map(|&(key, item)| {
                let node = Rc::clone(&node);
                object!(format!("{name}Edge"), { "cursor" => cursor(key), "node" => node(item), })
            })),
            "pageInfo" => object!("PageInfo", {
                "hasNextPage" => end < total,
                "hasPreviousPage" => start > 0,
                "startCursor" => ends[0].map(cursor),
                "endCursor" => ends[1].map(cursor),
            }),
        })
    }

    /// A connection to something of which the model never has any.
    pub(super) fn no_page(&self, name: &'static str, field: Field<'_>) -> Value<'a> {
        self.page(name, field, [(); 0], |()| Value::NULL)
    }
}

fn cursor(key: u64) -> String {
    format!("Y3Vyc29y{key:x}")
}

fn key(field: Field<'_>, side: &str) -> Result<Option<u64>, Problem> {
    let Some(text) = field.text(side) else { return Ok(None) };
    let key = text.strip_prefix("Y3Vyc29y").and_then(|hex| u64::from_str_radix(hex, 16).ok());
    key.map(Some).ok_or_else(|| Problem {
        kind: "INVALID_CURSOR_ARGUMENTS",
        message: format!("`{text}` does not appear to be a valid cursor."),
    })
}
