//! `sdlc.yaml` by itself.

use drover_config::PrCheck;
use drover_gate::Settings;

use crate::diagnosis::{Diagnosis, Topic};

/// Each mistake in the text of an `sdlc.yaml`, which is called `name`.
pub fn check_file(name: &str, text: &str) -> Vec<Diagnosis> {
    let mut mistakes: Vec<_> =
        Settings::parse(text).err().into_iter().chain(PrCheck::parse(text).1).collect();
    mistakes.dedup();
    match mistakes.is_empty() {
        true => vec![Topic::Config.ok(format!("{name} is valid"))],
        false => mistakes
            .iter()
            .map(|it| Topic::Config.mend(format!("{name}: {}", it.unnamed())))
            .collect(),
    }
}
