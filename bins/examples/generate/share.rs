//! Man pages and completions, at the paths where man and the shells look for them.

use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use crate::{File, Result};

pub(crate) fn files() -> Result<Vec<File>> {
    let mut files = Vec::new();
    for mut command in drover::commands::all() {
        let name = command.get_name().to_owned();
        files.push(File::new(format!("share/man/man1/{name}.1"), man_page(&command)?));
        for (shell, path) in [
            (Shell::Bash, format!("share/bash-completion/completions/{name}")),
            (Shell::Zsh, format!("share/zsh/site-functions/_{name}")),
            (Shell::Fish, format!("share/fish/vendor_completions.d/{name}.fish")),
        ] {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command, &name, &mut script);
            files.push(File::new(path, script));
        }
    }
    Ok(files)
}

fn man_page(command: &Command) -> Result<Vec<u8>> {
    // With no date at all, man would shift the other fields of the title into its place.
    let man = Man::new(command.clone())
        .date(" ")
        .source(concat!("Drover ", env!("CARGO_PKG_VERSION")))
        .manual("Drover Manual");
    let mut page = Vec::new();
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_description_section(&mut page)?;
    man.render_options_section(&mut page)?;

    // clap_mangen would let man reflow the examples and the table of exit codes.
    let after_help = command.get_after_long_help().or(command.get_after_help());
    let mut notes = Roff::new();
    notes.control("SH", ["NOTES"]).control("nf", []);
    for line in after_help.map(ToString::to_string).unwrap_or_default().lines() {
        notes.text([roman(line)]);
    }
    notes.control("fi", []).to_writer(&mut page)?;
    Ok(page)
}
