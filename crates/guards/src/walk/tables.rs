//! Tables of cases that are written out.

use crate::pattern::among;
use crate::tokens::{
    Tokens, bare, is_word, keyed, last_group, links, number, outermost, spell, split, token,
};

/// The items of a tuple, list, record or constructor.
pub(super) fn cells(value: &[String]) -> Option<Vec<&[String]>> {
    let value = bare(value);
    let (head, inner) = last_group(value)?;
    let is_named = |name: &String| {
        among("vec of asList arguments param Some", name)
            || (value[head.len()] == "{" && is_word(name))
    };
    let is_keyed =
        head.len() == 1 && head[0].starts_with(char::is_uppercase) && keyed(inner).is_some();
    (head.last().is_none_or(|it| is_named(it) || among("] }", it) && value[head.len()] == "{")
        || is_keyed)
        .then(|| split(inner, ","))
}

/// The rows of a table. Those of a Go struct get the names of its fields.
pub(super) fn rows(table: &[String]) -> Option<Vec<Tokens>> {
    let mut table = bare(table);
    while let Some(link) = links(table)
        .pop()
        .filter(|it| among("iter into_iter copied cloned items entries stream", it.name))
    {
        table = bare(link.arguments.and_then(|it| it.first().copied()).unwrap_or(link.receiver));
    }
    if table == spell("range ( 0 )") || table == spell("0 .. 0") {
        return Some(Vec::new());
    }
    let (head, _) = last_group(table).filter(|it| outermost(it.1).all(|it| it.1 != "for"))?;
    let fields = last_group(head).filter(|it| it.0.last().is_some_and(|it| it == "struct"));
    let fields = fields.map(|(_, names)| split(names, ", ;")).unwrap_or_default();
    let named = |row: &[String]| -> Tokens {
        let Some(given) = cells(row).filter(|_| !fields.is_empty()) else { return row.to_vec() };
        let cell = |(place, name): (usize, &&[String])| {
            let value = match given.first().and_then(|it| keyed(it)) {
                Some(_) => given
                    .iter()
                    .filter_map(|it| keyed(it))
                    .find(|it| it.0 == name[0])
                    .map(|it| it.1),
                None => given.get(place).copied(),
            };
            [name, &spell(":")[..], value.unwrap_or(&spell("null")), &spell(",")].concat()
        };
        [spell("{"), fields.iter().enumerate().flat_map(cell).collect(), spell("}")].concat()
    };
    let row = |row: &[String]| match row {
        [key, colon, value @ ..] if colon == ":" => {
            [spell("("), vec![key.clone()], spell(","), named(value), spell(")")].concat()
        }
        _ => named(row),
    };
    Some(cells(table)?.into_iter().map(row).collect())
}

/// The value of `record.name` or `list[0]`, where the record or list is written out.
pub(super) fn field(access: &[String]) -> Option<Tokens> {
    let (record, key) = match (last_group(access), access) {
        (Some((record, [key])), [.., close]) if close == "]" => (record, key),
        (_, [record @ .., dot, key]) if dot == "." => (record, key),
        _ => return None,
    };
    let cells = cells(record)?;
    let named =
        cells.iter().filter_map(|it| keyed(it)).find(|it| it.0 == key.trim_start_matches('"'));
    let placed = || cells.get(number(key).and(key.parse::<usize>().ok())?).copied();
    named.map(|it| it.1).or_else(placed).map(crate::tokens::enclosed)
}

/// A row that is one string, as `"1, 2, three"`.
pub(super) fn text_row(row: &str, separator: char) -> Tokens {
    let cell = |cell: &str| {
        let cell = cell.trim().trim_start_matches("${").trim_end_matches('}');
        let is_bare = cell.parse::<f64>().is_ok() || among("true false null", cell);
        let value = if is_bare {
            token(cell, false)
        } else {
            format!("\"{}", cell.trim_matches(['\'', '"']))
        };
        [value, ",".to_owned()]
    };
    [spell("("), row.split(separator).flat_map(cell).collect(), spell(")")].concat()
}

pub(super) fn without_self(tokens: &[String]) -> &[String] {
    match tokens {
        [own, dot, rest @ ..] if dot == "." && among("self this cls", own) => rest,
        _ => tokens,
    }
}
