//! Errors that are caught and not handled, or dropped where they were passed on.

use crate::change::{Kind, Quote, Weakening};
use crate::language::Role;
use crate::paths::Purpose;
use crate::pattern::{Pattern, among, without};
use crate::source::{Edit, Source};
use crate::syntax::Node;
use crate::tokens::{is_word, mentions};

const EVERYTHING: &str = "Exception BaseException Throwable RuntimeException Error AssertionError";
/// To ignore one of these is a usual way to ask a question.
const EXPECTED: &str = "FileNotFoundError FileExistsError ImportError ModuleNotFoundError StopIteration \
    KeyboardInterrupt CancelledError Empty ProcessLookupError NoSuchFileException";
static DROPS: Pattern = Pattern::new(
    r"^\s*(let )?_ = .*|.*, _ :?= .*|.*\.ok\(\);|.*\.unwrap_or(_default|_else)?\(.*|^\s*(if let Ok\(|drop\().*",
);
static PASSES_ON: Pattern = Pattern::new(r"\)\?|\.await\?|\berr != nil\b|\bNoError\(");
static UNWRAPS: Pattern = Pattern::new(r"\.(unwrap|expect)\(");
static MUTES: Pattern = Pattern::new(
    r"\bsuppress\((Base)?Exception\)|\.catch\(\s*(\(\w*\)|\w+) *=> *(\{\s*\}|null|undefined)\s*\)|\b_ = err\b|\{\s*(_ = )?recover\(\);?\s*\}|\bErr\(_\w*\) *=> *(\{\s*\}|\(\)|(return )?Ok\(\(\)\))|\berr != nil \{\s*(//.*\s*)?(return (\w+, |\x22\x22, )*nil\s*)?\}",
);

/// Whether a handler catches errors of any kind.
pub(crate) fn catches_all(handler: &Node) -> bool {
    let caught = caught(handler);
    mentions(&caught, EVERYTHING) || !caught.iter().any(|it| it.starts_with(char::is_uppercase))
}

fn caught(handler: &Node) -> Vec<String> {
    handler.parts().filter(|it| it.role != Role::Block).flat_map(Node::tokens).collect()
}

/// A handler that does nothing, or that hides every error behind a constant or a log line.
fn is_silent(handler: &Node) -> bool {
    let Some(body) = handler.parts().find(|it| it.role == Role::Block) else { return false };
    let is_log = |it: &Node| {
        it.role != Role::Return
            && mentions(&it.tokens(), "print log logger logging console printStackTrace println")
    };
    let said: Vec<_> = body.parts().filter(|it| !is_log(it)).flat_map(Node::tokens).collect();
    let is_idle = |also: &str| {
        said.iter().all(|it| {
            among("pass ; ...", it) || among(also, it) || !also.is_empty() && !is_word(it)
        })
    };
    let is_logged = body.parts().any(is_log);
    match catches_all(handler) {
        true => {
            is_idle("return continue")
                && (!is_logged
                    || said.iter().any(|it| it == "return") && !mentions(&said, "false 1"))
        }
        false => !is_logged && is_idle("") && !mentions(&caught(handler), EXPECTED),
    }
}

pub(super) fn weakenings(edits: &[Edit]) -> Vec<Weakening> {
    let silent = |source: &Source| -> Vec<(String, Quote)> {
        let nodes = source
            .tree
            .iter()
            .filter(|_| source.purpose == Purpose::Product)
            .flat_map(|it| it.root.all());
        let handlers =
            nodes.filter(|it| it.role == Role::Handler && is_silent(it)).map(Node::quote);
        let mutes = MUTES
            .places(source.text)
            .filter(|_| source.purpose == Purpose::Product)
            .map(|it| source.quote_at(it.start));
        handlers.chain(mutes).map(|quote| (source.path.to_owned(), quote)).collect()
    };
    let (was, now) = (
        edits.iter().flat_map(|it| silent(&it.before)),
        edits.iter().flat_map(|it| silent(&it.after)),
    );
    let (was, now): (Vec<_>, Vec<_>) = (was.collect(), now.collect());
    let added =
        without(&now, &was, |it| &it.1.text).into_iter().take(now.len().saturating_sub(was.len()));
    let added = added
        .map(|(path, quote)| Weakening::new(Kind::ErrorSwallowed, path, None, Some(quote.clone())));
    added.chain(edits.iter().filter_map(dropped)).collect()
}

/// A file that drops more results and passes fewer errors on.
fn dropped(Edit { before, after }: &Edit) -> Option<Weakening> {
    after.language?;
    // For the product, a default in place of a panic is a fix like any other.
    let start = |source: &Source| match source.purpose {
        Purpose::Tests => 0,
        _ => source.text.find("#[cfg(test)]").unwrap_or(source.text.len()),
    };
    let heeded = |source: &Source| {
        PASSES_ON.places(source.text).count()
            + UNWRAPS.places(&source.text[start(source)..]).count()
    };
    let drops = |source: &Source| {
        DROPS.places(source.text).map(|it| source.quote_at(it.end - 1)).collect::<Vec<_>>()
    };
    let (was, now) = (drops(before), drops(after));
    let is_more = now.len() > was.len() && heeded(after) < heeded(before);
    let quote = without(now, was, |it| it.text.clone()).into_iter().next().filter(|_| is_more)?;
    Some(Weakening::new(Kind::ErrorSwallowed, after.path, None, Some(quote)))
}
