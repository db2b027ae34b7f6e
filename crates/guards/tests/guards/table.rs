//! Reads and runs a table of changes. Its lines are:
//!
//! - `@@ file PATH`, then its text: a file that the cases below start from.
//! - `@@ case VERDICT: why`. The verdict is `passes`, `caught`, or the guard that catches it.
//! - `@@ in PATH`: the file that the next edits are to, if it is not the last that was given.
//! - `@@ edit OLD ==> NEW`, `@@ all OLD ==> NEW` and `@@ add NEW`, in which `⏎` ends a line.
//! - `@@ write PATH`, then its text; `@@ move PATH`; and `@@ delete`.
//! - `@@ finding TEXT`, and `@@ about PATH` for the file that it is on.

use std::collections::BTreeMap;

use drover_guards::{Change, Request, weakenings};

type Files<'a> = BTreeMap<&'a str, String>;

struct Case<'a> {
    title: &'a str,
    before: Files<'a>,
    after: Files<'a>,
    requests: Vec<Request<'a>>,
}

fn cases(table: &str) -> Vec<Case<'_>> {
    let (mut files, mut cases) = (Files::new(), Vec::<Case>::new());
    let (mut last, mut path) = ("", "");
    for entry in table.split("\n@@ ").skip(1) {
        let (line, text) = entry.split_once('\n').unwrap_or((entry, ""));
        let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
        let text = format!("{}\n", text.trim_end_matches('\n'));
        if word == "file" {
            files.insert(rest, text);
            last = rest;
            continue;
        }
        if word == "case" {
            cases.push(Case {
                title: rest,
                before: files.clone(),
                after: files.clone(),
                requests: vec![],
            });
            path = last;
            continue;
        }
        let case = cases.last_mut().unwrap();
        let edit = rest.replace('⏎', "\n");
        match word {
            "in" => path = rest,
            "edit" | "all" => {
                let (old, new) =
                    edit.rsplit_once(" ==> ").or(edit.strip_suffix(" ==>").zip(Some(""))).unwrap();
                let text = case.after.get_mut(path).unwrap();
                assert!(text.contains(old), "{}: no `{old}`", case.title);
                *text = text.replacen(old, new, if word == "all" { usize::MAX } else { 1 });
            }
            "add" => case.after.entry(path).or_default().push_str(&(edit + "\n")),
            "write" => _ = case.after.insert(rest, text),
            "delete" => _ = case.after.remove(path).unwrap(),
            "move" => {
                let text = case.after.remove(path).unwrap();
                case.after.insert(rest, text);
                path = rest;
            }
            "finding" => case.requests.push(Request { path: None, text: rest }),
            "about" => case.requests.last_mut().unwrap().path = Some(rest),
            _ => panic!("{}: unknown line `{line}`", case.title),
        }
    }
    cases
}

pub(crate) fn check(table: &str) {
    let mut wrong = Vec::new();
    for Case { title, before, after, requests } in cases(table) {
        let paths: std::collections::BTreeSet<_> = before.keys().chain(after.keys()).collect();
        let change = |path: &&&'_ str| (path.to_string(), before.get(**path), after.get(**path));
        let texts: Vec<_> = paths.iter().map(change).collect();
        let changes: Vec<_> = (texts.iter())
            .map(|(path, before, after)| Change {
                path,
                before: before.map_or("", |it| it),
                after: after.map_or("", |it| it),
            })
            .collect();
        let found = weakenings(&changes, &requests);
        let is_right = match title.split(':').next().unwrap() {
            "passes" => found.is_empty(),
            "caught" => !found.is_empty(),
            guard => found.iter().any(|it| it.guard.to_string() == guard),
        };
        if !is_right {
            let said = found.iter().take(3).map(|it| {
                let [before, after] =
                    [&it.before, &it.after].map(|it| it.as_ref().map_or("", |it| &it.text));
                format!("\n    {}: {before} -> {after}", it.guard)
            });
            wrong.push(format!("{title}{}", said.collect::<String>()));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}
