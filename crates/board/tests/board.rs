//! The board, with no terminal and no forge.
#![cfg(test)]

use std::time::Duration;

use crossterm::event::KeyCode;
use drover_board::{Action, Board, Event};
use drover_classify::{ReadinessOptions, assess};
use drover_facts::{PrFacts, PrNumber, Time};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use serde_json::json;

const REPO: &str = "github.com/acme/widgets";

fn read(board: &mut Board, number: u32, rollup: &str, head: &str) {
    let facts = json!({"number": number, "title": "題名 👩‍💻", "headSha": head, "mergeable": "mergeable", "checks": {"rollup": rollup}});
    let readiness = assess(
        &PrFacts::from_json(&facts.to_string()).unwrap(),
        &ReadinessOptions::default(),
        Time::default(),
    );
    board.on(Event::Read(REPO.to_owned(), Box::new(readiness)), Time::default());
}

fn fleet() -> Board {
    let mut board = Board::new(Duration::from_mins(1), true);
    [(1, "failure", "aaa"), (2, "success", "bbb"), (3, "success", "ccc")]
        .into_iter()
        .for_each(|(it, rollup, head)| read(&mut board, it, rollup, head));
    board.on(Event::Ticked(None), Time::default());
    board
}

fn press(board: &mut Board, keys: &str) -> Vec<Action> {
    let code = |key| if key == '\n' { KeyCode::Enter } else { KeyCode::Char(key) };
    keys.chars()
        .filter_map(|key| board.on(Event::Pressed(code(key).into()), Time::default()))
        .collect()
}

fn screen(board: &mut Board, (width, height): (u16, u16), seconds: u64) -> String {
    let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
    terminal
        .draw(|frame| board.draw(frame, Time::default() + Duration::from_secs(seconds)))
        .unwrap();
    terminal.backend().to_string()
}

#[test]
fn only_a_yes_writes_and_only_one_write_runs_at_a_time() {
    let merge =
        |number, head: &str| Action::Merge((REPO.to_owned(), PrNumber(number)), head.into());
    let train = Action::Train(
        REPO.to_owned(),
        vec![(PrNumber(2), "bbb".into()), (PrNumber(3), "ccc".into())],
    );
    for (keys, expected) in [
        ("my", vec![]),
        ("jmy", vec![merge(2, "bbb")]),
        ("jm\ny", vec![]),
        ("jmyjmy", vec![merge(2, "bbb")]),
        ("/my\n", vec![]),
        ("/#3\nmy", vec![merge(3, "ccc")]),
        ("ty", vec![train]),
        ("/#3\nty", vec![]),
        ("jmyqn", vec![merge(2, "bbb")]),
        ("q", vec![Action::Quit]),
    ] {
        assert_eq!(press(&mut fleet(), keys), expected, "{keys}");
    }
}

#[test]
fn a_yes_is_for_the_head_that_was_asked_about_and_the_choice_follows_its_pull_request() {
    let mut board = fleet();
    press(&mut board, "jjm");
    read(&mut board, 3, "failure", "ddd");
    assert_eq!(
        press(&mut board, "y"),
        [Action::Merge((REPO.to_owned(), PrNumber(3)), "ccc".into())]
    );
    assert!(screen(&mut board, (80, 24), 0).contains("> #3"));
}

#[test]
fn rows_go_stale_when_no_look_has_ended_for_too_long() {
    assert!(screen(&mut fleet(), (80, 24), 150).contains("updated 2m ago"));
    assert!(screen(&mut fleet(), (80, 24), 151).contains("STALE for 2m"));
}

#[test]
fn every_screen_can_be_drawn_at_any_size() {
    for keys in ["G", "\nG", "jm", "t", "m", "/zzz"] {
        let mut board = fleet();
        press(&mut board, keys);
        for size in [0, 1, 2, 3, 5, 9, 20]
            .into_iter()
            .flat_map(|width| (0..6).map(move |height| (width, height)))
        {
            let mut terminal = Terminal::new(TestBackend::new(size.0, size.1)).unwrap();
            let drawn = terminal.draw(|frame| board.draw(frame, Time::default())).unwrap();
            assert_eq!((drawn.area.width, drawn.area.height), size);
        }
        assert!(screen(&mut board, (80, 24), 0).contains("Drover"), "{keys}");
    }
}

#[test]
fn a_question_that_does_not_fit_cannot_be_answered_yes() {
    for (size, can_confirm) in [((40, 4), false), ((80, 24), true)] {
        let mut board = fleet();
        press(&mut board, "t");
        assert_eq!(screen(&mut board, size, 0).contains("#3@ccc"), can_confirm);
        assert_eq!(press(&mut board, "y").len(), usize::from(can_confirm));
    }
}

#[test]
fn a_wish_to_leave_is_granted_once_the_write_ends() {
    for (keys, expected) in [("jmyq", Action::Quit), ("jmyqn", Action::Refresh)] {
        let mut board = fleet();
        assert_eq!(press(&mut board, keys).len(), 1);
        let ended = board.on(Event::Finished("merged".into()), Default::default());
        assert_eq!(ended, Some(expected));
    }
}
