//! The licences of other people's code in the binaries.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::ci::cargo::{self, cargo};
use crate::generate::files_under;

const PREAMBLE: &str = "\
Third-party notices

Drover's binaries are built with the Rust standard library (MIT OR Apache-2.0) and the crates
below. Some crates bundle C libraries under terms of their own: libgit2, in libgit2-sys, is under
the GPL version 2 with a linking exception. Every licence file that a crate carries follows the
list, even if it covers a part that is not compiled.
";
const SCHEMA: &str = "crates/forge/schema/github.graphql";

pub(super) fn text(host: &str) -> Result<String> {
    let used = used_crates()?;
    let metadata = cargo::metadata(&["--filter-platform", host])?;
    let mut notices = format!("{PREAMBLE}\n");
    let mut sources_by_text = BTreeMap::<String, Vec<String>>::new();
    for package in cargo::packages(&metadata).filter(|package| !package["source"].is_null()) {
        let name = format!("{} v{}", field(package, "name")?, field(package, "version")?);
        if !used.contains(&name) {
            continue;
        }
        let home = package["repository"].as_str().unwrap_or("crates.io");
        notices += &format!("{name}: {} ({home})\n", field(package, "license")?);
        let folder = Path::new(field(package, "manifest_path")?).with_file_name("");
        for path in files_under(&folder)?.iter().filter(|path| is_licence(path)) {
            let text = String::from_utf8_lossy(&fs::read(folder.join(path))?).trim_end().to_owned();
            sources_by_text.entry(text).or_default().push(format!("{name}: {}", path.display()));
        }
    }
    sources_by_text.insert(schema_notice()?, vec![SCHEMA.to_owned()]);

    let mut sections: Vec<_> = sources_by_text.into_iter().map(|(text, of)| (of, text)).collect();
    sections.sort();
    let rule = "=".repeat(80);
    for (sources, text) in sections {
        notices += &format!("\n{rule}\n{}\n{rule}\n\n{text}\n", sources.join("\n"));
    }
    Ok(notices)
}

/// Such as `serde v1.0.0`. `cargo metadata` alone would add what only tests use.
fn used_crates() -> Result<HashSet<String>> {
    let only_product = ["--locked", "--package=drover-cli", "--edges=normal", "--prefix=none"];
    let tree = cargo::read(cargo("tree").args(only_product))?;
    Ok(tree.lines().map(|line| line.split(' ').take(2).collect::<Vec<_>>().join(" ")).collect())
}

/// The comment that opens the schema, from which the GitHub client's types are generated.
fn schema_notice() -> Result<String> {
    let schema = fs::read_to_string(crate::workspace_root().join(SCHEMA))?;
    let comment = schema.lines().map_while(|line| line.strip_prefix('#'));
    Ok(comment.map(str::trim).collect::<Vec<_>>().join("\n"))
}

fn is_licence(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let starts = ["license", "licence", "unlicense", "copying", "copyright", "notice"];
    let is_code = [".rs", ".c", ".h"].iter().any(|extension| name.ends_with(extension));
    starts.iter().any(|start| name.starts_with(start)) && !is_code
}

fn field<'a>(package: &'a Value, key: &str) -> Result<&'a str> {
    package[key].as_str().with_context(|| format!("{} states no {key}", package["name"]))
}
