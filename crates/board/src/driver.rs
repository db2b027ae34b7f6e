//! Feeds the board, draws it and carries its actions out. Nothing that waits runs on its thread.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;
use std::{io, thread};

use crossterm::event::{self, KeyEventKind};
use drover_client::{
    Client, Error, FleetNews, MergeOptions, MergeReport, MergeRequest, News, Pull, Selection,
    Status,
};
use drover_facts::{Clock, SystemClock};
use drover_locate::RepoClient;
use drover_view::{Reader, fleet, landing};
use ratatui::DefaultTerminal;

use crate::browser;
use crate::messages::{Action, Event, Key};
use crate::model::Board;

/// How often the screen is drawn when nothing happens, for its clock.
const HEARTBEAT: Duration = Duration::from_secs(1);
const LONGEST_TRAIN: Duration = Duration::from_hours(6);

/// What to show, and how.
#[derive(Debug, Clone)]
pub struct BoardOptions {
    /// The fleet.
    pub selection: Selection,
    /// The pause between two looks at it.
    pub interval: Duration,
    /// Whether colour is wanted.
    pub has_colour: bool,
}

enum Message {
    Event(Event),
    /// The adapter of a repository, which is shared so that a write brings the next look forward.
    Found(RepoClient),
    Resized,
    Failed(Error),
}

struct Driver {
    client: Arc<Client>,
    sender: Sender<Message>,
    wake: Arc<AtomicBool>,
    origins: HashMap<String, RepoClient>,
    interval: Duration,
}

/// Shows the board until the person leaves it. Its threads are left to end with the process.
pub fn run(
    client: Client,
    options: BoardOptions,
    terminal: &mut DefaultTerminal,
) -> Result<(), Error> {
    let (sender, messages) = mpsc::channel();
    let mut board = Board::new(options.interval, options.has_colour);
    let client = Arc::new(heard_by(client, &sender));
    let mut driver = Driver {
        client,
        sender,
        wake: Arc::default(),
        origins: HashMap::new(),
        interval: options.interval,
    };
    driver.follow(options.selection);
    driver.read_keys();
    loop {
        terminal.draw(|frame| board.draw(frame, SystemClock.now()))?;
        for message in messages.recv_timeout(HEARTBEAT).into_iter().chain(messages.try_iter()) {
            match message {
                Message::Event(event) => match board.on(event, SystemClock.now()) {
                    Some(Action::Quit) => return Ok(()),
                    action => action.into_iter().for_each(|action| driver.carry_out(action)),
                },
                Message::Found(origin) => {
                    _ = driver.origins.insert(origin.repo.to_string(), origin)
                }
                Message::Resized => {}
                Message::Failed(error) => return Err(error),
            }
        }
    }
}

/// Whatever a command would print goes to the board's line for messages.
fn heard_by(client: Client, sender: &Sender<Message>) -> Client {
    let say = |sender: Sender<Message>| {
        move |text: &str| _ = sender.send(Message::Event(Event::Said(text.to_owned())))
    };
    let tell = say(sender.clone());
    client.on_warning(say(sender.clone())).on_news(move |news| match news {
        News::Step(_, step) => tell(step),
        News::Moved(_, moved) | News::Settled(_, moved) => {
            tell(&landing::line("", moved, Reader::Person))
        }
        News::Ended(_) => {}
    })
}

impl Driver {
    fn follow(&self, selection: Selection) {
        let (client, sender, wake, interval) =
            (Arc::clone(&self.client), self.sender.clone(), Arc::clone(&self.wake), self.interval);
        thread::spawn(move || {
            let tell = |news: FleetNews<'_>| {
                let event = match news {
                    FleetNews::Listed(origin, pulls) => {
                        _ = sender.send(Message::Found(origin.clone()));
                        Event::Listed(origin.repo.to_string(), pulls.to_vec())
                    }
                    FleetNews::Read(origin, readiness) => {
                        Event::Read(origin.repo.to_string(), Box::new(readiness.clone()))
                    }
                    FleetNews::Ticked(fault) => Event::Ticked(fault),
                };
                sender.send(Message::Event(event)).is_ok()
            };
            client
                .follow(&selection, interval, &wake, &tell)
                .map_err(|error| sender.send(Message::Failed(error)))
                .ok()
        });
    }

    fn read_keys(&self) {
        let sender = self.sender.clone();
        let next = || match event::read() {
            Ok(event::Event::Key(key)) if key.kind == KeyEventKind::Press => {
                Message::Event(Event::Pressed(key))
            }
            Ok(_) => Message::Resized,
            Err(error) => Message::Failed(io::Error::other(error).into()),
        };
        thread::spawn(move || {
            std::iter::repeat_with(next).try_for_each(|message| sender.send(message).ok())
        });
    }

    fn carry_out(&self, action: Action) {
        let pull = |(repository, number): &Key| {
            Some(Pull { origin: self.origins.get(repository)?.clone(), number: *number })
        };
        let request = MergeRequest { interval: self.interval, ..MergeRequest::default() };
        let name = |repository: &str| match self.origins.len() {
            1 => String::new(),
            _ => repository.split_once('/').unwrap_or_default().1.to_owned(),
        };
        match action {
            Action::Quit => {}
            Action::Refresh => self.wake.store(true, Relaxed),
            Action::Open(url) => self.spawn(Some(url), |client, url| {
                Event::Said(browser::open(&url, &client.locator.environment))
            }),
            Action::Inspect(key) => self.spawn(pull(&key), move |client, pull| {
                let found = client.inspect(&pull).map(|it| drover_view::inspection(&it));
                Event::Inspected(
                    key,
                    found.unwrap_or_else(|error| {
                        vec![("It could not be read", vec![error.to_string()])]
                    }),
                )
            }),
            Action::Rerun(key) => self.write(pull(&key), |client, pull| {
                let reruns = Vec::from_iter(
                    client.rerun(&pull, 1, false)?.reruns.iter().map(ToString::to_string),
                );
                Ok(if reruns.is_empty() {
                    format!("#{} has no failed job to start again.", pull.number)
                } else {
                    reruns.join("; ")
                })
            }),
            Action::Merge(key, head) => {
                let options = MergeOptions { expected_head: Some(head), ..MergeOptions::default() };
                let (name, request) = (name(&key.0), MergeRequest { options, ..request });
                self.write(pull(&key), move |client, pull| {
                    Ok(outcome(&name, &client.merge(vec![pull], &request)?.prs))
                });
            }
            Action::Train(repository, heads) => {
                let pulls =
                    heads.iter().map(|(number, _)| pull(&(repository.clone(), *number))).collect();
                let request = MergeRequest { heads: Some(heads), watch: LONGEST_TRAIN, ..request };
                let name = name(&repository);
                self.write(pulls, move |client, pulls| {
                    Ok(outcome(&name, &client.train(pulls, &request)?.prs))
                });
            }
        }
    }

    fn write<T: Send + 'static>(
        &self,
        subject: Option<T>,
        job: impl FnOnce(&Client, T) -> Result<String, Error> + Send + 'static,
    ) {
        self.spawn(subject, |client, subject| {
            Event::Finished(job(client, subject).unwrap_or_else(|error| format!("error: {error}")))
        });
    }

    fn spawn<T: Send + 'static>(
        &self,
        subject: Option<T>,
        job: impl FnOnce(&Client, T) -> Event + Send + 'static,
    ) {
        let (client, sender) = (Arc::clone(&self.client), self.sender.clone());
        thread::spawn(move || sender.send(Message::Event(job(&client, subject?))).ok());
    }
}

/// One pull request's line, or the total and the line of the first that did not land.
fn outcome(repository: &str, reports: &[MergeReport]) -> String {
    let line = |report: &MergeReport| landing::line(repository, &report.landing, Reader::Person);
    let total = fleet::total(reports.iter().map(|report| report.landing.group()));
    match (reports, reports.iter().find(|report| report.landing.status != Status::Merged)) {
        ([only], _) => line(only),
        (_, Some(left)) => format!("{total}. {}", line(left)),
        (_, None) => total,
    }
}
