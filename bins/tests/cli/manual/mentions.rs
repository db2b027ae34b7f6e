//! Finds the commands, flags and links of a page that do not exist.

use std::fs;

use clap::Command;

use super::page::Page;
use super::root;

/// Words that look like a binary's name, and are not.
const OTHER_NAMES: [&str; 5] =
    ["pr-check", "pr-checks", "pr-monitoring", "pr-shepherd", "pr-cursors"];

pub(super) fn mistakes(page: &Page) -> Vec<String> {
    let commands = drover::commands::all();
    let mut mistakes = Vec::new();
    let mut tasks_so_far = String::new();
    for words in page.code.iter().flat_map(|code| simple_commands(code)) {
        let flags_after = |start: usize| words[start..].iter().filter_map(|word| flag(word));
        if let Some(start) = words.iter().position(|word| is_like_a_binary(word)) {
            let name = &words[start];
            match commands.iter().find(|command| command.get_name() == name) {
                Some(command) => mistakes.extend(
                    (flags_after(start).filter(|flag| !takes(command, flag)))
                        .map(|flag| format!("{name} has no {flag}")),
                ),
                None if OTHER_NAMES.contains(&&**name) && flags_after(start).count() == 0 => {}
                None => mistakes.push(format!("there is no command {name}")),
            }
        } else if let [cargo, xtask, task, ..] = &words[..]
            && (cargo == "cargo" && xtask == "xtask" && flag(task).is_none())
        {
            match fs::read_to_string(root().join(format!("xtask/src/{task}.rs"))) {
                Ok(source) => {
                    let unknown = flags_after(3).filter(|flag| !declares(&source, flag));
                    mistakes.extend(unknown.map(|it| format!("cargo xtask {task} has no {it}")));
                    tasks_so_far += &source;
                }
                Err(_) => mistakes.push(format!("there is no task {task}")),
            }
        } else if words.first().is_some_and(|word| word.starts_with("--")) {
            // A flag on its own is one of ours. Another program's is written with that program.
            let is_ours = |flag: &str| {
                commands.iter().any(|it| takes(it, flag)) || declares(&tasks_so_far, flag)
            };
            let unknown = flags_after(0).filter(|flag| !is_ours(flag));
            mistakes.extend(unknown.map(|flag| format!("no command has {flag}")));
        }
    }
    let broken = page.links.iter().filter(|link| !resolves(page, link));
    mistakes.extend(broken.map(|link| format!("the link {link} leads nowhere")));
    mistakes
}

/// The words of each command in a line of shell, without what is quoted or a comment.
fn simple_commands(line: &str) -> Vec<Vec<String>> {
    let line = line.split(" # ").next().unwrap_or(line);
    let mut open_quote = None;
    let unquoted = line.chars().filter(|&character| {
        let was_open = open_quote.is_some();
        match open_quote {
            None if "\"'".contains(character) => open_quote = Some(character),
            Some(quote) if quote == character => open_quote = None,
            _ => {}
        }
        !was_open && open_quote.is_none()
    });
    let unquoted = unquoted.collect::<String>().replace(" | ", ";").replace("||", ";");
    let words = |command: &str| {
        command.split_whitespace().map(|word| word.trim_matches(['[', ']']).to_owned()).collect()
    };
    unquoted.split([';', '&', '(', ')']).map(words).collect()
}

fn is_like_a_binary(word: &str) -> bool {
    let is_word = |rest: &str| !rest.is_empty() && rest.bytes().all(|it| it.is_ascii_lowercase());
    word.strip_prefix("pr-").is_some_and(is_word)
}

fn flag(word: &str) -> Option<&str> {
    let name = word.split(['=', '/', '|', ',']).next()?;
    let is_named = name.trim_start_matches('-').starts_with(|it: char| it.is_ascii_alphabetic());
    (name.starts_with('-') && is_named).then_some(name)
}

fn takes(command: &Command, flag: &str) -> bool {
    let mut command = command.clone();
    command.build();
    command.get_arguments().any(|argument| {
        let longs = argument.get_long_and_visible_aliases().into_iter().flatten();
        let short = argument.get_short().map(|short| format!("-{short}"));
        longs.map(|long| format!("--{long}")).chain(short).any(|known| known == flag)
    })
}

/// xtask is no library, so its options are looked for in its source.
fn declares(source: &str, flag: &str) -> bool {
    flag == "--help" || source.contains(&format!(" {}: ", flag.trim_matches('-').replace('-', "_")))
}

fn resolves(page: &Page, link: &str) -> bool {
    let has_anchor = |page: &Page, anchor: &str| page.anchors.iter().any(|it| it == anchor);
    match link.split_once('#') {
        _ if link.contains(':') => true,
        None => page.path.with_file_name(link).exists(),
        Some(("", anchor)) => has_anchor(page, anchor),
        Some((path, anchor)) => {
            let path = page.path.with_file_name(path);
            path.is_file() && has_anchor(&Page::read(&path), anchor)
        }
    }
}
