//! The shapes that a call of an assertion library takes.

use crate::claim::{ASSERTIONS, Claim, Relation, filled};
use crate::constant::is_value;
use crate::language::Language;
use crate::matchers::{matched, template};
use crate::pattern::{Pattern, among};
use crate::tokens::{Link, Tokens, bare, is_string, keyed, links, number, spell};

/// The words of a fluent assertion that say nothing.
const FILLERS: &str = "to be been is that which and has have with at deep resolves should To Should \
    as describedAs withFailMessage usingRecursiveComparison";
const FLUENT: &str = "expect Expect soft assertThat assert_that assertThatThrownBy assertThatCode";
static ASSERTS: Pattern = Pattern::new(r"^(prop_|debug_)?[aA]ssert|^(raises|warns)$");
static CHECKS: Pattern =
    Pattern::new(r"^_?(?i:check|verify|expect|andExpect|ensure|must|should|require)([A-Z_].*)?$");

/// What a call asserts. One that only sounds like a check counts when it stands alone.
pub(crate) fn claims(call: &[String], language: &Language, stands_alone: bool) -> Vec<Claim> {
    let chain = links(bare(call));
    for (place, link) in chain.iter().enumerate() {
        let (rest, given) = (&chain[place + 1..], link.arguments.as_deref());
        let is_first = chain[..place].iter().all(|link| link.arguments.is_none());
        let space = link.receiver.last().map_or("", String::as_str);
        let is_library = among("assert require Assert Assertions", space);
        let is_context = among("t s suite", space) && link.receiver.len() == 1;
        match given {
            Some(given) if space == "expect" && link.name.ends_with("ssertions") => {
                let count = given.first().map_or(spell("1"), |it| it.to_vec());
                return vec![Claim::new(
                    &spell(ASSERTIONS),
                    Relation::Above { or_equal: true },
                    &count,
                )];
            }
            None if link.name == "should" => return fluent(link.receiver, rest, false, language),
            Some([subject, more @ ..]) if is_first && among(FLUENT, link.name) => {
                return match more.last().filter(|_| rest.is_empty()) {
                    Some(matcher) => {
                        hamcrest(more.iter().rev().nth(1).unwrap_or(subject), matcher, language)
                    }
                    None => fluent(subject, rest, link.name.ends_with("ThrownBy"), language),
                };
            }
            Some(given) if is_library || ASSERTS.is_in(link.name) => {
                return if among("New assertAll", link.name) {
                    Vec::new()
                } else {
                    plain(link, given, rest, language)
                };
            }
            Some(given)
                if is_context
                    && !link.name.starts_with("Error")
                    && template(link.name).is_some() =>
            {
                return plain(link, given, rest, language);
            }
            Some(given) if stands_alone && CHECKS.is_in(link.name) => {
                let is_unwrap = link.name == "expect" && language.has_modules;
                if !(is_unwrap || link.name == "require" || given.is_empty() && rest.is_empty()) {
                    return unknown(&chain[place..]);
                }
            }
            _ => {}
        }
    }
    Vec::new()
}

/// `assertEquals(a, b)`, `assert.Equal(t, a, b)` and `mock.assert_called_with(a)`.
fn plain(link: &Link, given: &[&[String]], rest: &[Link], language: &Language) -> Vec<Claim> {
    let mut arguments = given.to_vec();
    let is_text = |it: &[String]| it.iter().find(|it| *it != "{").is_some_and(|it| is_string(it));
    let Some((template, _)) =
        template(link.name).filter(|_| link.name != "assert" || !given.is_empty())
    else {
        let mut claims = unknown(std::slice::from_ref(link));
        claims.extend(unknown(rest));
        return claims;
    };
    let count = if template.contains("$1") || template.contains("$*") { 2 } else { 1 };
    if template.contains("#calls") {
        arguments.insert(0, link.receiver);
    } else if arguments.first().is_some_and(|it| *it == ["t"] || it.ends_with(&spell(". T ( )"))) {
        arguments.remove(0);
    } else if let [first, .., last] = given
        && language.expected_first
        && given.len() > count
        && is_text(first)
        && !is_text(last)
    {
        // JUnit 4 takes its message first.
        arguments.remove(0);
    }
    let is_raising = template.contains("#raises");
    if is_raising && !language.is_script && !link.name.starts_with("Panics") {
        // The error comes first, and the code is an argument or the body of a `with`.
        let place = if link.name.ends_with("Regex") { 2 } else { 1 };
        let is_given = arguments.get(place).is_some_and(|it| keyed(it).is_none());
        let mut code = if is_given { arguments.split_off(place) } else { Vec::new() };
        code.truncate(if language.expected_first { 1 } else { code.len() });
        let expected = arguments.iter().flat_map(|it| keyed(it).map_or(*it, |it| it.1)).cloned();
        return vec![Claim::new(&code.concat(), Relation::Raises, &expected.collect::<Tokens>())];
    }
    let is_equality =
        ["$0 == $1", "$0 #", "$0 == approx"].iter().any(|it| template.starts_with(it));
    if language.expected_first && is_equality && !is_raising && arguments.len() >= 2 {
        arguments.swap(0, 1);
    }
    let has_delta = arguments.get(2).is_some_and(|it| matches!(it, [one] if number(one).is_some()));
    let name = match link.name {
        "assertEquals" | "assertArrayEquals" if has_delta => "inDelta",
        "equal" | "deepEqual" if link.receiver == ["assert"] => "looseEqual",
        "assert_matches" => "matches!",
        name => name,
    };
    exact(matched(name, &arguments, true), name, language)
}

/// In JavaScript, to be `true` is more than to be truthy.
fn exact(mut claims: Vec<Claim>, name: &str, language: &Language) -> Vec<Claim> {
    if language.is_script && template(name).is_some_and(|it| it.0.contains("$1")) {
        for claim in &mut claims {
            if matches!(claim.relation, Relation::True | Relation::False) {
                claim.expected = vec![(claim.relation == Relation::True).to_string()];
                claim.relation = Relation::Equal;
            }
        }
    }
    claims
}

/// `expect(a).not.toBe(b)` and `assertThat(a).hasSize(b).contains(c)`.
fn fluent(subject: &[String], chain: &[Link], mut raises: bool, language: &Language) -> Vec<Claim> {
    let (mut claims, mut holds) = (Vec::new(), true);
    for link in chain {
        let given = link.arguments.as_deref().unwrap_or_default();
        let listed = filled("[ $* ]", &[&[subject], given].concat());
        let arguments = match link.name.starts_with("containsExactly") {
            true => vec![subject, &listed],
            false => [&[subject], given].concat(),
        };
        match (link.name, given) {
            ("not", _) => holds = !holds,
            ("rejects", _) => raises = true,
            ("To" | "Should" | "NotTo" | "ToNot" | "ShouldNot", [matcher, ..]) => {
                claims.extend(fluent(subject, &links(matcher), false, language));
            }
            (name, _) if among(FILLERS, name) => {}
            _ if raises && holds => {
                claims.push(Claim::new(subject, Relation::Raises, &given.concat()))
            }
            (name, _) => claims.extend(exact(matched(name, &arguments, holds), name, language)),
        }
    }
    claims
}

/// `assertThat(a, is(not(b)))`.
fn hamcrest(subject: &[String], mut matcher: &[String], language: &Language) -> Vec<Claim> {
    let mut holds = true;
    while let [name, _, inner @ .., _] = matcher
        && among("== !", name)
    {
        (matcher, holds) = (inner, holds == (name == "=="));
    }
    match links(matcher).pop() {
        Some(Link { name, arguments: Some(given), .. }) if template(name).is_some() => {
            exact(matched(name, &[&[subject], &given[..]].concat(), holds), name, language)
        }
        _ => matched("equals", &[subject, matcher], holds),
    }
}

/// Of an assertion that is not known, any value that is written out may be what it expects.
fn unknown(chain: &[Link]) -> Vec<Claim> {
    let claim = |link: &Link| {
        let given = link.arguments.as_ref()?.concat();
        let subject = [chain[0].receiver, &chain[0].arguments.as_ref()?.concat()].concat();
        let values = link.arguments.iter().flatten().filter(|it| is_value(it));
        let expected = match link.name == chain[0].name && chain.len() == 1 {
            true => values.flat_map(|it| it.iter().cloned()).collect(),
            false => given,
        };
        Some(Claim::new(&subject, Relation::Other(link.name.to_owned()), &expected))
    };
    chain.iter().filter_map(claim).collect()
}
