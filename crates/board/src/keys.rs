//! What each key does.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use drover_classify::{Readiness, StateGroup};
use drover_facts::counted;

use crate::messages::{Action, Key};
use crate::model::{Board, Detail, Question};

const BUSY: &str = "Wait for the last write to end.";

impl Board {
    pub(crate) fn press(&mut self, KeyEvent { code, modifiers, .. }: KeyEvent) -> Option<Action> {
        if modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::ALT) {
            return (code == KeyCode::Char('c') && modifiers == KeyModifiers::CONTROL)
                .then_some(Action::Quit);
        }
        self.message = None;
        if let Some(Question { action, is_cut, .. }) = self.question.take() {
            return (!is_cut && matches!(code, KeyCode::Char('y' | 'Y')))
                .then(|| self.begin(action));
        }
        if self.is_typing {
            self.type_in(code);
            return None;
        }
        let page = self.window.1.cast_signed();
        match code {
            KeyCode::Down | KeyCode::Char('j') => self.go(1),
            KeyCode::Up | KeyCode::Char('k') => self.go(-1),
            KeyCode::PageDown | KeyCode::Char(' ') => self.go(page),
            KeyCode::PageUp => self.go(-page),
            KeyCode::End | KeyCode::Char('G') => self.go(isize::MAX),
            KeyCode::Home | KeyCode::Char('g') => self.go(isize::MIN),
            KeyCode::Esc | KeyCode::Backspace | KeyCode::Left | KeyCode::Enter
                if self.detail.is_some() =>
            {
                self.detail = None
            }
            KeyCode::Esc => self.filter.clear(),
            KeyCode::Char('/') => (self.is_typing, self.detail) = (true, None),
            KeyCode::Char('u') => return Some(Action::Refresh),
            KeyCode::Char('q') if self.is_busy => {
                self.ask(
                    vec!["A write is under way, and can be run again later. Leave it?".to_owned()],
                    Action::Quit,
                );
            }
            KeyCode::Char('q') => return Some(Action::Quit),
            KeyCode::Char('r' | 'm' | 't') if self.is_busy => self.message = Some(BUSY.to_owned()),
            _ => return self.act_on(self.current()?, code),
        }
        None
    }

    fn act_on(&mut self, key: Key, code: KeyCode) -> Option<Action> {
        match code {
            KeyCode::Enter | KeyCode::Right => {
                self.chosen = Some(key.clone());
                self.detail = Some(Detail { key: key.clone(), sections: None, scroll: 0 });
                return Some(Action::Inspect(key));
            }
            KeyCode::Char('o') => {
                return Some(Action::Open(self.rows.get(&key)?.title_and_url().1.to_owned()));
            }
            KeyCode::Char('r') => return Some(self.begin(Action::Rerun(key))),
            KeyCode::Char('m') => self.offer_merge(key),
            KeyCode::Char('t') => self.offer_train(key.0),
            _ => {}
        }
        None
    }

    fn current(&self) -> Option<Key> {
        let shown = self.shown();
        self.detail
            .as_ref()
            .map(|it| &it.key)
            .or(shown.get(self.place(&shown)).map(|(key, _)| *key))
            .cloned()
    }

    fn go(&mut self, lines: isize) {
        if let Some(detail) = &mut self.detail {
            return detail.scroll = detail.scroll.saturating_add_signed(lines);
        }
        let shown = self.shown();
        let place = self.place(&shown).saturating_add_signed(lines);
        self.chosen = shown.get(place).or(shown.last()).map(|(key, _)| (*key).clone());
    }

    fn type_in(&mut self, code: KeyCode) {
        match code {
            KeyCode::Char(letter) => self.filter.push(letter),
            KeyCode::Backspace => _ = self.filter.pop(),
            KeyCode::Enter | KeyCode::Down | KeyCode::Up => self.is_typing = false,
            KeyCode::Esc => (self.is_typing, self.filter) = (false, String::new()),
            _ => {}
        }
    }

    fn offer_merge(&mut self, key: Key) {
        let label = self.label(&key);
        match self.rows.get(&key).and_then(|row| row.readiness()) {
            Some(it @ Readiness { head_sha: Some(head), title, base_ref, .. }) if can_land(it) => {
                let question = match it.group {
                    StateGroup::Ready => {
                        format!("Merge {label} at {} into {base_ref}?", head.short())
                    }
                    _ => format!(
                        "Update {label} at {} from {base_ref}? Merge it once its checks pass again.",
                        head.short()
                    ),
                };
                self.ask(vec![question, title.clone()], Action::Merge(key, head.clone()));
            }
            Some(it) => {
                self.message = Some(format!("{label} cannot merge ({}). {}", it.group, it.next))
            }
            None => self.message = Some(format!("{label} has not been read yet.")),
        }
    }

    /// The train takes all of the chosen row's repository that pass the filter and could land.
    fn offer_train(&mut self, repository: String) {
        let here = self.shown().into_iter().filter(|(key, _)| key.0 == repository);
        let riders = here.filter_map(|(_, row)| row.readiness()).filter(|it| can_land(it));
        let mut heads: Vec<_> =
            riders.filter_map(|it| Some((it.number, it.head_sha.clone()?))).collect();
        heads.sort();
        if heads.len() < 2 {
            return self.message =
                Some("A train needs two that are ready or behind; merge one with m.".to_owned());
        }
        let question = format!(
            "Start a train of {} in {repository}, at these heads?",
            counted(heads.len(), "pull request")
        );
        let named = Vec::from_iter(
            heads.iter().map(|(number, head)| format!("#{number}@{}", head.short())),
        )
        .join(" ");
        self.ask(vec![question, named], Action::Train(repository, heads));
    }

    fn ask(&mut self, lines: Vec<String>, action: Action) {
        self.question = Some(Question { lines, action, is_cut: false });
    }

    fn begin(&mut self, action: Action) -> Action {
        (self.is_busy, self.message) = (true, Some("Working…".to_owned()));
        action
    }
}

fn can_land(readiness: &Readiness) -> bool {
    matches!(readiness.group, StateGroup::Ready | StateGroup::Behind)
}
