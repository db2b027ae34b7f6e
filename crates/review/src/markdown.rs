//! Tells prose from code, quotations and hidden comments, and finds `<details>` blocks.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

/// An author's own visible words: no code block, quotation or HTML comment. Code spans stay.
pub fn prose(text: &str) -> String {
    let mut cuts = Text::new(text).hidden();
    for (event, range) in Parser::new(text).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(_)) => cuts.push(range),
            Event::InlineHtml(html) if html.starts_with("<!--") => cuts.push(range),
            // An alert, as `> [!WARNING]`, quotes nobody, and nor does a reply typed under a quotation.
            Event::Start(Tag::BlockQuote(_)) if !is_alert(&text[range.clone()]) => {
                let quoted = lines(&text[range.clone()])
                    .filter(|(_, line)| line.trim_start().starts_with('>'))
                    .map(|(at, line)| range.start + at..range.start + at + line.trim_end().len());
                cuts.extend(quoted);
            }
            _ => {}
        }
    }
    without(text, cuts)
}

fn is_alert(quotation: &str) -> bool {
    quotation.trim_start_matches(['>', ' ']).starts_with("[!")
}

/// A text, and where its code is.
pub(crate) struct Text<'t> {
    text: &'t str,
    /// Fenced blocks and code spans, in order.
    code: Vec<Range<usize>>,
    fences: Vec<Fence<'t>>,
}

/// A fenced code block.
pub(crate) struct Fence<'t> {
    /// The word after the opening fence.
    pub(crate) info: &'t str,
    /// The lines between the fences.
    pub(crate) content: &'t str,
}

impl<'t> Fence<'t> {
    fn closed(block: &'t str) -> Option<Self> {
        let (opening, rest) = block.split_once('\n')?;
        let (content, closing) = rest.split_at(rest.trim_end().rfind('\n').map_or(0, |at| at + 1));
        let ((fence, info), (end, after)) = (fence_of(opening)?, fence_of(closing)?);
        (end.starts_with(fence) && after.is_empty()).then_some(Self { info, content })
    }
}

/// A `<details>` block.
pub(crate) struct Fold<'t> {
    pub(crate) whole: Range<usize>,
    pub(crate) title: &'t str,
    /// What follows the title.
    pub(crate) content: Range<usize>,
    /// Whether its end was found. One that is left open runs to the end of the text.
    pub(crate) is_closed: bool,
}

impl<'t> Text<'t> {
    pub(crate) fn new(text: &'t str) -> Self {
        let mut parsed = Self { text, code: Vec::new(), fences: Vec::new() };
        for (event, range) in Parser::new(text).into_offset_iter() {
            match event {
                Event::Code(_) => parsed.code.push(range),
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                    // A fence that is never closed stays prose, so that it cannot hide what follows.
                    if let Some(fence) = Fence::closed(&text[range.clone()]) {
                        parsed.fences.push(fence);
                        parsed.code.push(range);
                    }
                }
                _ => {}
            }
        }
        parsed
    }

    pub(crate) fn as_str(&self) -> &'t str {
        self.text
    }

    pub(crate) fn fences(&self) -> &[Fence<'t>] {
        &self.fences
    }

    /// Whether `offset` is within code, past its opening mark.
    pub(crate) fn is_code(&self, offset: usize) -> bool {
        let after = self.code.partition_point(|code| code.start < offset);
        after.checked_sub(1).is_some_and(|last| offset < self.code[last].end)
    }

    pub(crate) fn code(&self) -> &[Range<usize>] {
        &self.code
    }

    /// Every `<details>` block, an outer one before those inside it.
    pub(crate) fn folds(&self) -> Vec<Fold<'t>> {
        let mut folds: Vec<Fold<'t>> = Vec::new();
        let mut open = Vec::new();
        let mut title_start = None;
        for (at, _) in self.text.match_indices('<').filter(|(at, _)| !self.is_code(*at)) {
            let rest = &self.text[at..];
            if rest.starts_with("<details>") || rest.starts_with("<details ") {
                let whole = at..self.text.len();
                open.push(folds.len());
                folds.push(Fold { content: whole.clone(), whole, title: "", is_closed: false });
                title_start = None;
            } else if rest.starts_with("<summary>") {
                title_start = Some(at + "<summary>".len());
            } else if rest.starts_with("</summary>") {
                if let (Some(start), Some(&fold)) = (title_start.take(), open.last()) {
                    folds[fold].title = &self.text[start..at];
                    folds[fold].content.start = at + "</summary>".len();
                }
            } else if rest.starts_with("</details>")
                && let Some(fold) = open.pop()
            {
                folds[fold].whole.end = at + "</details>".len();
                folds[fold].content.end = at;
                folds[fold].is_closed = true;
            }
        }
        folds
    }

    /// The HTML comments that stand apart from the words. A `<!--` that is merely spoken of, in
    /// mid-sentence or with no end before the next one, hides nothing.
    pub(crate) fn hidden(&self) -> Vec<Range<usize>> {
        let starts: Vec<usize> = self.text.match_indices("<!--").map(|(at, _)| at).collect();
        let limits = starts.iter().copied().skip(1).chain([self.text.len()]);
        let comment = |(&at, limit): (&usize, usize)| {
            let end = at + self.text[at..limit].find("-->")? + "-->".len();
            let before = self.text[..at].trim_end_matches([' ', '\t']);
            let after = self.text[end..].trim_start_matches([' ', '\t']);
            let opens_line = before.is_empty() || before.ends_with(['\n', '>', ']']);
            let ends_line = after.is_empty() || after.starts_with(['\r', '\n', '<']);
            let is_apart = opens_line || (ends_line && !self.text[at..end].contains('\n'));
            (is_apart && !self.is_code(at)).then_some(at..end)
        };
        starts.iter().zip(limits).filter_map(comment).collect()
    }
}

/// What must follow `text` to end a code block or an HTML comment that it leaves open.
pub(crate) fn missing_end(text: &str) -> Option<&str> {
    let probe = format!("{text}\n\nend");
    let mut blocks = Parser::new(&probe).into_offset_iter();
    blocks.find(|(_, range)| range.start < text.len() && range.end == probe.len()).and_then(
        |block| {
            let opening = text[block.1.start..].lines().next()?;
            match block.0 {
                Event::Start(Tag::CodeBlock(_)) => Some(fence_of(opening)?.0),
                _ => opening.contains("<!--").then_some("-->"),
            }
        },
    )
}

/// Each line with its line break, and where it starts.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |next, line| {
        let start = *next;
        *next += line.len();
        Some((start, line))
    })
}

/// The text outside `ranges`, which may overlap and come in any order.
pub(crate) fn without(text: &str, mut ranges: Vec<Range<usize>>) -> String {
    ranges.sort_by_key(|range| range.start);
    let mut kept = String::with_capacity(text.len());
    let mut from = 0;
    for range in ranges {
        kept.push_str(text.get(from..range.start).unwrap_or_default());
        from = from.max(range.end);
    }
    kept + text.get(from..).unwrap_or_default()
}

/// The text with its block-quote marks taken off. Code keeps any `>` of its own.
pub(crate) fn unquoted(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut open: Option<(&str, usize)> = None;
    for mut line in text.split_inclusive('\n') {
        let mut depth = 0;
        while open.is_none_or(|(_, outside)| depth < outside)
            && let Some(rest) = line.trim_start_matches(' ').strip_prefix('>')
        {
            line = rest.strip_prefix(' ').unwrap_or(rest);
            depth += 1;
        }
        match (open, fence_of(line)) {
            (None, Some((fence, _))) => open = Some((fence, depth)),
            (Some((fence, _)), Some((closing, ""))) if closing.starts_with(fence) => open = None,
            _ => {}
        }
        plain.push_str(line);
    }
    plain
}

/// The fence that a line holds, and the word after it.
fn fence_of(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_start_matches([' ', '\t', '>']).trim_end();
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let (fence, info) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (fence.len() >= 3 && !info.contains('`')).then_some((fence, info.trim()))
}
