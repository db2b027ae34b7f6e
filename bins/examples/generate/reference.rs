//! The words that the commands print and the keys of the files that they read, from their schemas.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde_json::Value;

use crate::Result;

const HEADING: &str = "\
# Reference

The words that the [commands](commands.md) print, and the keys of the files that they read. `cargo xtask generate`
writes this page from the [schemas](schemas), so make changes in the code.
";

/// What a section lists from its schema.
enum Listing {
    /// The words of the definition with this name.
    Words(&'static str),
    /// The keys of the definition with this name, or of the whole file.
    Keys(Option<&'static str>),
    /// The `type` of each shape.
    Types,
}

const SECTIONS: [(&str, &str, Listing); 16] = [
    ("Groups", "pr-ready", Listing::Words("StateGroup")),
    ("States", "pr-ready", Listing::Words("FinalState")),
    ("Blockers", "pr-ready", Listing::Words("Code")),
    ("Verdicts", "pr-classify", Listing::Words("Verdict")),
    ("Risks", "pr-feedback", Listing::Words("RiskKind")),
    ("Merge statuses", "pr-merge", Listing::Words("Status")),
    ("Why teardown keeps something", "pr-teardown", Listing::Words("Reason")),
    ("Guards", "pr-loop", Listing::Words("Guard")),
    ("Weakenings", "pr-loop", Listing::Words("WeakeningKind")),
    ("Monitor actions", "pr-watch.follow", Listing::Words("Action")),
    ("Journal entries", "pr-journal", Listing::Words("EntryKind")),
    ("Events", "event", Listing::Types),
    ("Settings", "sdlc", Listing::Keys(None)),
    ("A reviewer's definition", "sdlc", Listing::Keys(Some("Definition"))),
    ("The assessment", "assessment", Listing::Keys(None)),
    ("The cursor", "cursor", Listing::Keys(None)),
];

pub(crate) fn page() -> Result<String> {
    let schemas: BTreeMap<_, _> = drover::commands::schemas().into_iter().collect();
    let mut page = HEADING.to_owned();
    for (title, name, listing) in SECTIONS {
        let schema = Schema(schemas.get(name).ok_or(name)?.as_value());
        let (column, rows) = match listing {
            Listing::Words(name) => ("Word", words(&schema.0["$defs"][name], "/const")),
            Listing::Types => ("`type`", words(schema.0, "/properties/type/const")),
            Listing::Keys(None) => ("Key", schema.keys("", schema.0)),
            Listing::Keys(Some(name)) => ("Key", schema.keys("", &schema.0["$defs"][name])),
        };
        if rows.is_empty() {
            return Err(format!("the schema {name} has nothing for \"{title}\"").into());
        }
        writeln!(page, "\n## {title}\n\n| {column} | Meaning |\n|---|---|")?;
        for (name, meaning) in rows {
            writeln!(page, "| `{name}` | {} |", meaning.replace('\n', " ").replace('|', "\\|"))?;
        }
    }
    Ok(page)
}

fn list<'a>(node: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    node[key].as_array().into_iter().flatten()
}

fn description(node: &Value) -> String {
    node["description"].as_str().unwrap_or_default().to_owned()
}

fn words(node: &Value, pointer: &str) -> Vec<(String, String)> {
    let word = |it: &Value| Some((it.pointer(pointer)?.as_str()?.to_owned(), description(it)));
    list(node, "oneOf").filter_map(word).collect()
}

struct Schema<'a>(&'a Value);

impl<'a> Schema<'a> {
    /// The node, and whatever it refers to or may be.
    fn shapes(&self, node: &'a Value) -> Vec<&'a Value> {
        let named = node["$ref"].as_str().and_then(|it| self.0.pointer(it.strip_prefix('#')?));
        let inner = named.into_iter().chain(list(node, "anyOf")).chain(list(node, "oneOf"));
        [node].into_iter().chain(inner.flat_map(|it| self.shapes(it))).collect()
    }

    fn keys(&self, prefix: &str, node: &'a Value) -> Vec<(String, String)> {
        let shapes = self.shapes(node).into_iter();
        let mut rows = Vec::new();
        for (name, key) in shapes.filter_map(|it| it["properties"].as_object()).flatten() {
            let path = format!("{prefix}{name}");
            let meaning = self.meaning(key);
            rows.extend((!meaning.is_empty()).then(|| (path.clone(), meaning)));
            rows.extend(self.keys(&format!("{path}."), key));
            // A reviewer's definition has a section of its own.
            if path != "drover.reviewers" {
                rows.extend(self.keys(&format!("{path}[]."), &key["items"]));
            }
        }
        rows
    }

    fn meaning(&self, key: &'a Value) -> String {
        let shapes = self.shapes(key).into_iter();
        let choices = shapes.flat_map(|it| list(it, "enum").chain([&it["const"]]));
        let default = match &key["default"] {
            Value::Null => Vec::new(),
            Value::Array(all) => all.iter().collect(),
            one => vec![one],
        };
        let mut meaning = description(key);
        for (opening, values) in [("One of", choices.collect()), ("Default:", default)] {
            let spelt = |it: &Value| it.as_str().map_or_else(|| it.to_string(), str::to_owned);
            let values: Vec<_> =
                values.into_iter().filter(|it| !it.is_null() && *it != "").map(spelt).collect();
            if !values.is_empty() {
                meaning += &format!(" {opening} `{}`.", values.join("`, `"));
            }
        }
        meaning.trim().to_owned()
    }
}
