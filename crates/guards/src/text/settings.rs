//! Reads TOML, INI, YAML, JSON, XML and settings written as code, all as keys and values.

use crate::pattern::Pattern;
use crate::source::Source;

static PIECE: Pattern = Pattern::new(
    r#"<!--(?s:.*?)-->|(^|\s)(#|//).*|^\s*;.*|^\[\[?[\w.:"' *-]+\]\]?[ \t\r]*$|</?[\w.:-]+[^<>\n]*>|"(\\.|[^"\\\n])*"|'[^'\n]*'|[\n\[\]{}(),:=]|[^\s\[\]{}(),:="'<>]+"#,
);

/// One value, under all the keys that lead to it.
#[derive(Debug, Clone)]
pub(super) struct Setting {
    /// In lower case, without `-` and `_`.
    pub(super) keys: Vec<String>,
    pub(super) value: String,
    pub(super) offset: usize,
}

/// What ends a key's reach.
#[derive(PartialEq)]
enum Until {
    Section,
    /// A line that is indented no further than this.
    Indent(usize),
    Comma,
    Bracket,
}

pub(super) fn read(source: &Source) -> Vec<Setting> {
    let pieces: Vec<_> =
        PIECE.places(source.text).filter_map(|it| Some((it.start, source.text.get(it)?))).collect();
    let (mut found, mut open) = (Vec::new(), Vec::<(String, Until)>::new());
    let key = |text: &str| {
        text.to_lowercase().replace(['-', '_', '"', '\'', '[', ']', '<', '>', '\r'], "")
    };
    let (mut line_start, mut last_line_start) = (Some(0), 0);
    for (place, &(offset, piece)) in pieces.iter().enumerate() {
        let next = pieces.get(place + 1).map_or("", |it| it.1);
        let bracket = open.iter().rposition(|it| it.1 == Until::Bracket);
        if piece == "\n"
            || piece.starts_with('\n')
            || piece.starts_with("<!--")
            || piece.trim_start().starts_with(['#', ';'])
            || piece.trim_start().starts_with("//")
        {
            line_start = if piece == "\n" { Some(offset + 1) } else { line_start };
            last_line_start = line_start.unwrap_or(last_line_start);
            continue;
        }
        // An item of a YAML list may stand level with its key.
        let indent =
            line_start.take().map(|start| offset.saturating_sub(start) + usize::from(piece == "-"));
        if let Some(indent) = indent {
            while open
                .pop_if(|it| {
                    it.1 == Until::Comma || matches!(it.1, Until::Indent(other) if other >= indent)
                })
                .is_some()
            {}
        }
        match piece {
            "[" | "{" | "(" => open.push((String::new(), Until::Bracket)),
            "]" | "}" | ")" => open.truncate(bracket.unwrap_or(open.len())),
            "," => open.truncate(bracket.map_or(open.len(), |it| it + 1)),
            ":" | "=" | "-" => {}
            _ if piece.starts_with("</") => open.truncate(bracket.unwrap_or(open.len())),
            _ if piece.starts_with('<') && !piece.ends_with("/>") => {
                open.push((key(piece.split(' ').next().unwrap_or(piece)), Until::Bracket));
            }
            _ if piece.starts_with('[') && bracket.is_none() => {
                open = vec![(key(piece), Until::Section)]
            }
            _ if (matches!(next, ":" | "=" | "{" | "(")
                || indent.is_some() && next.starts_with(['"', '\'']))
                && !piece.starts_with("--") =>
            {
                let is_inline = bracket.is_some()
                    || indent.is_none()
                        && open.last().is_some_and(|it| it.1 != Until::Section)
                        && next != ":";
                let column = offset.saturating_sub(last_line_start);
                open.push((
                    key(piece),
                    if is_inline { Until::Comma } else { Until::Indent(indent.unwrap_or(column)) },
                ));
            }
            _ => {
                let keys = open
                    .iter()
                    .rev()
                    .take(12)
                    .rev()
                    .flat_map(|it| it.0.split(['.', ':']))
                    .filter(|it| !it.is_empty());
                let value = piece.trim().trim_matches(['"', '\'']).to_owned();
                found.push(Setting { keys: keys.map(str::to_owned).collect(), value, offset });
            }
        }
    }
    found
}
