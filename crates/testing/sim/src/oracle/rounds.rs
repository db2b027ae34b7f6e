//! The checks of the fixer's rounds, and of their record.

use super::memory::{Look, Oracle, Runner};
use super::verdicts::Promise;
use crate::world::{Id, Place, Pull, points, truth};

impl Oracle {
    /// A call of the fixer, whose brief holds `given`. It needs a conflict or a failure of its own
    /// in the last reading, or a point there that the runner does not know to be answered.
    pub(crate) fn on_fix(&mut self, runner: Runner, pull: &Pull, given: &[Id]) {
        let last = self.looks(runner, pull.number).last();
        let has_work = |look: &Look| {
            let is_open = |(place, point): (Place, Id)| {
                let mut answers = truth::answers(pull, place, point);
                given.contains(&point)
                    && !answers.any(|it| self.knows_of(runner, pull.number, it.id))
            };
            let is_reopened = look.pull.entries.iter().any(|entry| {
                matches!(entry.place, Place::Thread(thread) if self.crossed.contains(&thread))
                    && points(&entry.body).any(|point| given.contains(&point))
            });
            let mut open = truth::unanswered(&look.pull).into_iter();
            look.pull.conflicts
                || truth::is_red(&look.pull)
                || is_reopened
                || open.any(|(entry, point)| is_open((entry.place, point)))
        };
        let promise = match last {
            Some(look) if has_work(look) => return,
            Some(look) if truth::is_red_by_base(&look.pull) => Promise::RedBaseContained,
            _ => Promise::NoIdleFixer,
        };
        self.object(promise, format!("the fixer was called on #{} for {given:?}", pull.number));
    }

    /// A post or an edit of the loop's comment, which holds its record. It overwrites those that
    /// another machine wrote during this run, and those that a stale reading hid.
    pub(crate) fn on_record(&mut self, runner: Runner, pull: &Pull) {
        let looks = self.looks(runner, pull.number);
        let is_unread = |(number, writer, version): &&(u32, Runner, u64)| {
            let is_after = |look: &Look| look.pull.version <= *version;
            let is_hidden = |look: &Look| {
                is_after(look) && look.hidden.as_ref().is_some_and(|it| it.version > *version)
            };
            let is_rival = writer.machine != runner.machine && looks.iter().any(is_after);
            *number == pull.number && *writer != runner && (is_rival || looks.iter().any(is_hidden))
        };
        let lost: Vec<_> = self.records.iter().filter(is_unread).map(|it| (it.0, it.1)).collect();
        self.overwritten.extend(lost);
        self.records.push((pull.number, runner, pull.version));
    }

    /// Whether the last reply in a thread came from a run whose record was overwritten.
    pub(crate) fn has_lost_its_round(&self, pull: &Pull, thread: Id) -> bool {
        let last = pull.entries.iter().rfind(|entry| entry.place == Place::Thread(thread));
        let poster = last.and_then(|entry| self.posts.get(&entry.id));
        poster.is_some_and(|(poster, _)| self.overwritten.contains(&(pull.number, *poster)))
    }
}
