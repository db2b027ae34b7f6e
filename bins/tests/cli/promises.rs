//! The flags, exit codes and JSON keys that releases have promised, in `fixtures/promises`.

mod surface;

use std::collections::BTreeSet;
use std::fs;

use clap::{Command, arg};
use serde_json::json;

use self::surface::{STRONGER, keys, today, usage};
use crate::stage::fixture;

fn broken<'a>(
    promises: impl IntoIterator<Item = &'a str>,
    lines: &BTreeSet<String>,
) -> Vec<&'a str> {
    let is_kept = |promise: &str| {
        [""].iter().chain(&STRONGER).any(|ending| lines.contains(&format!("{promise}{ending}")))
    };
    promises.into_iter().filter(|promise| !is_kept(promise)).collect()
}

#[test]
fn nothing_that_was_promised_has_gone_or_changed_its_type() {
    let mut today = today();
    let files: Vec<_> =
        fs::read_dir(fixture("promises")).unwrap().map(|it| it.unwrap().path()).collect();
    assert!(!files.is_empty());
    for path in files {
        let lines = today.remove(path.file_stem().unwrap().to_str().unwrap()).unwrap_or_default();
        let promises = fs::read_to_string(&path).unwrap();
        let broken = broken(promises.lines(), &lines);
        assert!(
            broken.is_empty(),
            "users depend on these lines of {}: {broken:#?}",
            path.display()
        );
    }
}

#[test]
fn an_addition_breaks_no_promise_and_a_removal_or_a_new_type_does() {
    let object = |properties| keys("json", &json!({"properties": properties, "required": ["a"]}));
    let (text, word) = (json!({"type": "string"}), json!({"type": "string", "enum": ["x", "y"]}));
    let binary = |flags: &[clap::Arg], codes: &str| {
        usage(Command::new("pr-x").args(flags).after_help(format!("Exit codes:\n{codes}")))
    };
    let flags = binary(&[arg!(--all)], "0 done\n11 wait");
    let rows = |row| object(json!({"a": {"items": {"properties": row}}}));
    for (before, after, lost) in [
        (object(json!({"a": text})), object(json!({"a": word, "b": text})), vec![]),
        (object(json!({"a": text})), object(json!({"b": text})), vec!["json .a string always"]),
        (
            object(json!({"b": word})),
            object(json!({"b": text})),
            vec!["json .b = x", "json .b = y"],
        ),
        (
            rows(json!({"b": text})),
            rows(json!({"b": {"type": "integer"}})),
            vec!["json .a[].b string"],
        ),
        (flags.clone(), binary(&[arg!(--all), arg!(--new)], "0 done\n11 wait\n20 work"), vec![]),
        (flags.clone(), binary(&[arg!(--all)], "0 done"), vec!["exit 11"]),
        (flags, binary(&[arg!(--all <N>)], "0 done\n11 wait"), vec!["flag --all switch optional"]),
    ] {
        assert_eq!(broken(before.iter().map(String::as_str), &after), lost);
    }
}

/// It only adds lines, so that it cannot hide a broken promise.
#[test]
#[ignore = "run at a release"]
fn record_this_release() {
    fs::create_dir_all(fixture("promises")).unwrap();
    for (name, mut lines) in today() {
        let path = fixture(&format!("promises/{name}.txt"));
        lines.extend(fs::read_to_string(&path).unwrap_or_default().lines().map(str::to_owned));
        fs::write(path, lines.into_iter().map(|line| line + "\n").collect::<String>()).unwrap();
    }
}
