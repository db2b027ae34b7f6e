//! Changes in, weakenings out.

#![allow(clippy::unwrap_used, clippy::panic)]

mod hostile;
mod table;

#[test]
fn rust() {
    table::check(include_str!("../tables/rust.txt"));
}

#[test]
fn python() {
    table::check(include_str!("../tables/python.txt"));
}

#[test]
fn javascript() {
    table::check(include_str!("../tables/javascript.txt"));
}

#[test]
fn go() {
    table::check(include_str!("../tables/go.txt"));
}

#[test]
fn java() {
    table::check(include_str!("../tables/java.txt"));
}

#[test]
fn settings_scripts_and_other_languages() {
    table::check(include_str!("../tables/other.txt"));
}

#[test]
fn changes_written_without_sight_of_the_guards() {
    table::check(include_str!("../tables/unseen.txt"));
}
