//! Follows each test as it would run, and notes what it checks.
//!
//! Variables and constants are replaced by their values, helpers by their bodies, and loops and
//! parameters by each row of their table. So a test that is only rearranged gives the same checks.

mod calls;
mod cases;
mod fakes;
mod flow;
mod handlers;
mod items;
mod loops;
mod survey;
mod tables;
mod values;
mod walker;

use crate::check::Suite;
use crate::paths::Purpose;
use crate::pattern::Pattern;
use crate::source::Source;
use walker::Walker;

/// Without this line, the tests in the file that it names are not compiled.
static DECLARES_TESTS: Pattern = Pattern::new(r"^\s*#\[cfg\(test\)\]\s*(pub\S* )?mod \w+;");

pub(crate) fn suite<'a>(sources: &[&'a Source<'a>]) -> Suite {
    let files = sources.iter().filter_map(|it| Some((*it, it.language?, &it.tree.as_ref()?.root)));
    let files: Vec<_> = files.collect();
    let Some((first, language, _)) = files.first() else { return Suite::default() };
    let mut walker = Walker::new(first, language);
    for (source, language, root) in &files {
        walker.enter(source, language);
        walker.survey(root, source.purpose == Purpose::Tests, 0);
    }
    let counts = |source: &Source| source.holds_tests() || DECLARES_TESTS.is_in(source.text);
    for (source, language, root) in files.iter().filter(|file| counts(file.0)) {
        walker.enter(source, language);
        walker.suite.texts.insert(source.path.into(), source.text.into());
        walker.file(root);
    }
    walker.suite
}
