//! The screen. All text passes through `one_line` on its way here.

use drover_facts::{Time, one_line};
use drover_view::table::{self, Cell, GAP};
use drover_view::{Tone, fleet};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Clear, Paragraph, Wrap};

use crate::messages::Key;
use crate::model::{Board, Row};

const LIST_KEYS: &str =
    "enter details  / filter  o open  r re-run  m merge  t train  u update  q quit";
const DETAIL_KEYS: &str = "esc back  j/k scroll  o open  r re-run  m merge  q quit";
/// The column that the headings of the groups stand in for.
const STATE: usize = 1;

impl Board {
    /// Draws it, and keeps the chosen row in view.
    pub fn draw(&mut self, frame: &mut Frame<'_>, now: Time) {
        let (freshness, tone) =
            self.freshness(now).map_or_else(|stale| (stale, Tone::Red), |fresh| (fresh, Tone::Dim));
        let message =
            Paragraph::new(self.line(self.message.as_deref().unwrap_or_default(), Tone::Yellow))
                .wrap(Wrap { trim: false });
        let said =
            if self.message.is_some() { message.line_count(frame.area().width).min(4) } else { 1 };
        let heights = [
            Constraint::Length(1),
            Constraint::Fill(1),
            Constraint::Length(said as u16),
            Constraint::Length(1),
        ];
        let [top, body, notice, bottom] = Layout::vertical(heights).areas(frame.area());
        let name = Span::styled("Drover  ", self.style(Tone::Bold));
        frame.render_widget(
            Line::from(vec![name, Span::styled(one_line(&freshness), self.style(tone))]),
            top,
        );
        match self.detail.is_some() {
            true => self.draw_detail(frame, body),
            false => self.draw_list(frame, body, now),
        }
        match (&self.message, self.is_typing || !self.filter.is_empty()) {
            (Some(_), _) => frame.render_widget(message, notice),
            (None, true) => {
                frame.render_widget(self.line(&format!("/{}", self.filter), Tone::Bold), notice)
            }
            (None, false) => frame.render_widget(
                self.line(&fleet::total(self.rows.values().filter_map(Row::group)), Tone::Plain),
                notice,
            ),
        }
        let keys = match (self.is_typing, &self.detail) {
            (true, _) => "type to filter  enter keep  esc clear",
            (_, Some(_)) => DETAIL_KEYS,
            (_, None) => LIST_KEYS,
        };
        frame.render_widget(self.line(keys, Tone::Dim), bottom);
        self.draw_question(frame);
    }

    fn draw_list(&mut self, frame: &mut Frame<'_>, area: Rect, now: Time) {
        let shown = self.shown();
        if shown.is_empty() {
            let why = match (self.rows.is_empty(), self.has_looked()) {
                (true, false) => "Listing pull requests…",
                (true, true) => fleet::NONE,
                (false, _) => "None passes the filter; esc clears it.",
            };
            return frame.render_widget(self.line(why, Tone::Plain), area);
        }
        let headings = fleet::HEADINGS.iter().map(|it| Cell::new(it, Tone::Bold)).collect();
        let mut cells: Vec<Vec<Cell>> = [headings]
            .into_iter()
            .chain(shown.iter().map(|(key, row)| self.cells(key, row, now)))
            .collect();
        cells.iter_mut().for_each(|row| _ = row.remove(STATE));
        let widths = table::widths(&cells, usize::from(area.width).saturating_sub(2));

        // Each line is a group's heading, or the place of a row.
        let mut lines: Vec<Result<usize, Line<'_>>> = Vec::new();
        let mut places = 0..;
        for same in shown.chunk_by(|a, b| a.1.group() == b.1.group()) {
            let (name, tone) = same[0]
                .1
                .group()
                .map_or(("being read".to_owned(), Tone::Dim), |it| (it.to_string(), it.into()));
            lines.push(Err(self
                .line(&format!("{name} ({})", same.len()), tone)
                .patch_style(Modifier::BOLD)));
            lines.extend(places.by_ref().take(same.len()).map(Ok));
        }
        let (chosen, height) =
            (self.place(&shown), usize::from(area.height).saturating_sub(1).max(1));
        let at = lines.iter().position(|line| *line == Ok(chosen)).unwrap_or(0);
        let first = self
            .window
            .0
            .min(at.saturating_sub(1))
            .min(lines.len().saturating_sub(height))
            .max((at + 1).saturating_sub(height));
        let visible = lines.into_iter().skip(first).take(height);
        let visible = visible.map(|line| {
            line.map_or_else(
                |heading| heading,
                |it| self.row(&cells[it + 1], &widths, it == chosen),
            )
        });
        frame.render_widget(
            Paragraph::new(Vec::from_iter(
                [self.row(&cells[0], &widths, false)].into_iter().chain(visible),
            )),
            area,
        );
        self.window = (first, height);
    }

    fn cells(&self, key: &Key, row: &Row, now: Time) -> Vec<Cell> {
        match row {
            Row::Read(readiness) => fleet::cells(&self.label(key), readiness, now),
            Row::Listed(pull) => {
                let (author, base) = (
                    pull.author.as_ref().map_or("", |it| &it.login),
                    pull.base_ref.as_deref().unwrap_or_default(),
                );
                [&self.label(key), "", "", "", author, base, "", &pull.title]
                    .map(|text| Cell::new(text, Tone::Dim))
                    .into()
            }
        }
    }

    fn row(&self, cells: &[Cell], widths: &[usize], is_chosen: bool) -> Line<'static> {
        let mut line = Line::from(if is_chosen { "> " } else { "  " });
        for (cell, width) in cells.iter().zip(widths) {
            let (text, padding) = table::padded(cell, *width);
            line.push_span(Span::styled(
                text + &padding + GAP,
                self.style(if is_chosen { Tone::Plain } else { cell.1 }),
            ));
        }
        if is_chosen { line.patch_style(Modifier::REVERSED) } else { line }
    }

    fn draw_detail(&mut self, frame: &mut Frame<'_>, area: Rect) {
        let Some(detail) = &self.detail else { return };
        let title = self.rows.get(&detail.key).map_or("", |row| row.title_and_url().0);
        let mut lines =
            vec![self.line(&format!("{} {title}", self.label(&detail.key)), Tone::Bold)];
        lines.extend(detail.sections.is_none().then(|| self.line("Reading…", Tone::Dim)));
        for (heading, section) in detail.sections.iter().flatten() {
            lines.extend([
                Line::default(),
                self.line(heading, Tone::Cyan).patch_style(Modifier::BOLD),
            ]);
            lines.extend(section.iter().map(|line| self.line(line, Tone::Plain)));
        }
        let text = Paragraph::new(lines).wrap(Wrap { trim: false });
        let scroll = detail
            .scroll
            .min(text.line_count(area.width).saturating_sub(area.height.into()))
            .min(u16::MAX as usize / 2);
        frame.render_widget(text.scroll((scroll as u16, 0)), area);
        self.detail.iter_mut().for_each(|detail| detail.scroll = scroll);
        self.window.1 = area.height.into();
    }

    fn draw_question(&mut self, frame: &mut Frame<'_>) {
        let Some(question) = &self.question else { return };
        let lines: Vec<_> =
            question.lines.iter().map(|line| self.line(line, Tone::Plain)).collect();
        let (text, screen) = (Paragraph::new(lines).wrap(Wrap { trim: true }), frame.area());
        let height = text.line_count(screen.width.saturating_sub(2)).saturating_add(2);
        let is_cut = screen.width < 3 || height > screen.height.into();
        self.question.iter_mut().for_each(|question| question.is_cut = is_cut);
        if is_cut {
            frame.render_widget(Clear, screen);
            let plea = Paragraph::new("Too small to confirm. Enlarge the terminal, or filter.");
            return frame.render_widget(plea.wrap(Wrap { trim: true }), screen);
        }
        let [_, area] = Layout::vertical([Constraint::Fill(1), Constraint::Length(height as u16)])
            .areas(screen);
        frame.render_widget(Clear, area);
        frame.render_widget(
            text.block(Block::bordered().title_bottom(" y yes, any other key no ")),
            area,
        );
    }

    fn line(&self, text: &str, tone: Tone) -> Line<'static> {
        Line::styled(one_line(text), self.style(tone))
    }

    fn style(&self, tone: Tone) -> Style {
        match tone {
            Tone::Bold => Modifier::BOLD.into(),
            _ if !self.has_colour => Style::new(),
            Tone::Plain => Style::new(),
            Tone::Dim => Modifier::DIM.into(),
            Tone::Red => Color::Red.into(),
            Tone::Green => Color::Green.into(),
            Tone::Yellow => Color::Yellow.into(),
            Tone::Magenta => Color::Magenta.into(),
            Tone::Cyan => Color::Cyan.into(),
        }
    }
}
