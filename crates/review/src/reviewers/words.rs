//! What one text of an agent's means.

use std::sync::LazyLock;

use chrono::TimeDelta;
use drover_facts::{Activity, Actor, PrFacts, Sha, build};

use super::head::current_checks;
use crate::markdown::Text;
use crate::registry::{COMMON, Definition, Meaning, Pattern, Place};

pub(super) enum Reading {
    Nothing,
    OfAnotherCommit,
    OfHead(Meaning),
    /// It names no commit.
    Undated(Meaning),
}

pub(super) fn read(agent: &Definition, place: Place, text: &str, head: Option<&Sha>) -> Reading {
    let mut reading = Reading::Nothing;
    if text.is_empty() {
        return reading;
    }
    let text = Text::new(text);
    for signal in agent.signals.iter().chain(&COMMON.signals).filter(|signal| signal.place == place)
    {
        let Some(found) = signal.pattern.in_prose(&text).next() else { continue };
        match found.name("commit").map(|commit| commit.as_str()) {
            None => return Reading::Undated(signal.means),
            Some(commit)
                if commit.len() >= 7 && head.is_some_and(|head| head.starts_with(commit)) =>
            {
                return Reading::OfHead(signal.means);
            }
            Some(_) => reading = Reading::OfAnotherCommit,
        }
    }
    reading
}

/// Whether the text only says how the agent's run is going, or why there was none.
pub(crate) fn reads_as_notice(agent: &Definition, text: &str) -> bool {
    matches!(read(agent, Place::Text, text, None), Reading::Undated(meaning) if meaning != Meaning::Done)
}

/// The agent's part of the description, as if it were a comment, if its check is on the head.
pub(crate) fn description_by(agent: &Definition, facts: &PrFacts) -> Option<Activity> {
    let pattern = agent.description.as_ref()?;
    current_checks(facts).find(|check| agent.reports(check))?;
    let login = agent.logins.first().or(agent.users.first())?;
    Some(build!(Activity {
        id: "description".to_owned(),
        author: Some(Actor::bot(login)),
        body: pattern.captures(&facts.body)?.get_match().as_str().to_owned(),
        url: Some(facts.url.clone()),
    }))
}

/// The length of the wait in such words as `available in: **1 hour and 5 minutes**`.
pub(super) fn announced_wait(text: &str) -> Option<TimeDelta> {
    static WAIT: LazyLock<Pattern> = LazyLock::new(|| {
        let part = |unit| format!("(?:([0-9]{{1,6}}) {unit}s?[*, ]*(?:and )?)?");
        let parts = ["day", "hour", "minute", "second"].map(part).concat();
        format!("(?:available in|again in|resets? in|[Ww]ait(?: up to)?)[:* ]+{parts}").into()
    });
    WAIT.in_prose(&Text::new(text)).find_map(|found| {
        let parts = found.iter().skip(1).zip([86_400, 3_600, 60, 1]);
        let seconds =
            parts.filter_map(|(count, unit)| Some(count?.as_str().parse::<i64>().ok()? * unit));
        seconds.reduce(|sum, part| sum + part).map(TimeDelta::seconds)
    })
}
