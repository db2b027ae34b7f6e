//! What a Markdown page says that can be checked: its code, links and headings.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

#[derive(Default)]
pub(super) struct Page {
    pub(super) path: PathBuf,
    /// Each span of inline code, and each command line of a block.
    pub(super) code: Vec<String>,
    /// The commands of each block of shell, as one script.
    pub(super) scripts: Vec<String>,
    pub(super) links: Vec<String>,
    pub(super) anchors: Vec<String>,
}

impl Page {
    pub(super) fn read(path: &Path) -> Self {
        Self::parse(path, &fs::read_to_string(path).unwrap())
    }

    pub(super) fn parse(path: &Path, markdown: &str) -> Self {
        let mut page = Self { path: path.to_owned(), ..Self::default() };
        let (mut text, mut language) = (String::new(), String::new());
        let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
        for event in Parser::new_ext(markdown, options) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&text)),
                Event::Start(Tag::CodeBlock(kind)) => {
                    text.clear();
                    language = match kind {
                        CodeBlockKind::Fenced(language) => language.into_string(),
                        CodeBlockKind::Indented => String::new(),
                    };
                }
                Event::End(TagEnd::CodeBlock) => {
                    let lines = command_lines(&language, &text);
                    if ["sh", "console"].contains(&&*language) {
                        page.scripts.push(lines.join("\n"));
                    }
                    page.code.extend(lines);
                }
                Event::Code(code) => {
                    text += &code;
                    page.code.push(code.into_string());
                }
                Event::Text(more) => text += &more,
                _ => {}
            }
        }
        page
    }
}

/// A shell block is all commands. Elsewhere they follow a prompt or `run:`, or start their line.
fn command_lines(language: &str, block: &str) -> Vec<String> {
    let is_command = |line: &&str| match language {
        "sh" | "bash" | "shell" => true,
        "console" => line.starts_with("$ "),
        _ => line.contains("run: ") || line.starts_with("pr-"),
    };
    let block = block.replace("\\\n", " ");
    let commands = block.lines().map(str::trim).filter(is_command);
    commands.map(|line| line.trim_start_matches("$ ").to_owned()).collect()
}

/// As GitHub makes them.
fn anchor(heading: &str) -> String {
    let heading = heading.to_lowercase().replace(' ', "-");
    heading.chars().filter(|it| it.is_alphanumeric() || "-_".contains(*it)).collect()
}
