//! Logs in, excerpts out.

#![allow(clippy::unwrap_used)]

mod bytes;
mod noise;
mod steps;
mod tools;

use drover_excerpt::{Options, excerpt};

const FAILED: &str = "##[error]Process completed with exit code 1.\n";

fn lines(log: impl AsRef<[u8]>, count: usize) -> Vec<String> {
    let found = excerpt(log.as_ref(), &Options::new(count)).unwrap();
    found.lines.into_iter().map(|line| line.text).collect()
}

fn step(script: &str, output: &str) -> String {
    format!("##[group]Run {script}\n{script}\nshell: /usr/bin/bash -e\n##[endgroup]\n{output}")
}
