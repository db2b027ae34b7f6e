//! What an assertion says, whichever way it is written.

use crate::constant::{CONSTRUCTORS, is_value};
use crate::pattern::among;
use crate::tokens::{Tokens, bare, core, keyed, last_group, links, outermost, spell, split, words};

pub(crate) const LENGTH: &str = "#len";
/// The subjects of claims about how often a loop runs, and how many assertions do.
pub(crate) const ROUNDS: &str = "#rounds";
pub(crate) const ASSERTIONS: &str = "#assertions";
const COMPARISONS: &str = "== != < <= > >= in !in instanceof #same #alike #raises";

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Relation {
    /// Equal in type or identity too.
    Same,
    Equal,
    /// Equal but for order, case, type or further fields.
    Alike,
    /// Equal within this tolerance.
    Near(Tokens),
    Unequal,
    Above {
        or_equal: bool,
    },
    Below {
        or_equal: bool,
    },
    Contains,
    Lacks,
    True,
    False,
    /// Not null, and no error.
    Present,
    Instance,
    Raises,
    /// It is only run.
    Runs,
    Other(String),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Claim {
    pub(crate) subject: Tokens,
    pub(crate) relation: Relation,
    pub(crate) expected: Tokens,
}

impl Claim {
    pub(crate) fn new(subject: &[String], relation: Relation, expected: &[String]) -> Self {
        let expected = if core(expected).is_empty() { &[] } else { expected };
        Self {
            subject: with_length(bare(subject)),
            relation,
            expected: with_length(bare(expected)),
        }
    }

    /// What must be so for `condition` to have the value `holds`.
    pub(crate) fn of(condition: &[String], holds: bool) -> Vec<Self> {
        let condition = bare(condition);
        let (all, any) = if holds { ("&&", "||") } else { ("||", "&&") };
        let is_open = split(condition, "||").len() > 1 && holds;
        let parts = split(condition, all);
        if parts.len() > 1 && !is_open {
            return parts.into_iter().flat_map(|part| Self::of(part, holds)).collect();
        }
        let plain = || {
            vec![Self::new(condition, if holds { Relation::True } else { Relation::False }, &[])]
        };
        if split(condition, any).len() > 1 {
            return plain();
        }
        let operators: Vec<_> =
            outermost(condition).filter(|it| among(COMPARISONS, it.1)).collect();
        let sides = split(condition, COMPARISONS);
        if !operators.is_empty() && sides.len() == operators.len() + 1 {
            let pairs = operators.iter().zip(sides.windows(2));
            return pairs
                .flat_map(|(it, sides)| compared(sides[0], it.1, sides[1], holds))
                .collect();
        }
        match condition {
            [not, rest @ ..] if not == "!" => {
                let nots = rest.iter().take_while(|it| *it == "!").count();
                Self::of(&rest[nots..], holds == (nots % 2 == 1))
            }
            _ => predicate(condition).map_or_else(plain, |it| Self::of(&it, holds)),
        }
    }

    /// Whether it holds whatever the code does.
    pub(crate) fn is_vacuous(&self) -> bool {
        let is_length = self.subject.last().is_some_and(|it| it == LENGTH);
        let is_floor =
            self.relation == Relation::Above { or_equal: true } && self.expected == ["0"];
        words(&self.subject).iter().all(|it| *it == LENGTH || among(CONSTRUCTORS, it))
            || core(&self.subject) == core(&self.expected)
            || (is_length && is_floor)
    }
}

/// Fills in `$0`, `$1` and so on, and `$*` for the arguments after the first.
pub(crate) fn filled(template: &str, arguments: &[&[String]]) -> Tokens {
    let fill = |word: &str| {
        let inner = match word.strip_prefix('$').map(str::parse::<usize>) {
            Some(Ok(place)) => arguments.get(place).map(|it| it.to_vec()).unwrap_or_default(),
            Some(Err(_)) => arguments.get(1..).unwrap_or_default().join(&",".to_owned()),
            None => return spell(word),
        };
        [spell("("), inner, spell(")")].concat()
    };
    template.split(' ').flat_map(fill).collect()
}

/// A call such as `a.contains(b)`, as a comparison.
fn predicate(call: &[String]) -> Option<Tokens> {
    let link = links(call).pop().filter(|_| call.last().is_some_and(|it| it == ")"))?;
    let given = link.arguments?;
    let (template, count) = match link.name {
        "equals" | "Equal" | "DeepEqual" | "eq" | "isEqual" | "matches" => ("$0 == $1", 2),
        "equalsIgnoreCase" | "EqualFold" | "eq_ignore_ascii_case" => ("$0 #alike $1", 2),
        "contains" | "Contains" | "includes" | "has" | "contains_key" | "containsKey" => {
            ("$1 in $0", 2)
        }
        "starts_with" | "startsWith" | "startswith" | "HasPrefix" | "ends_with" | "endsWith"
        | "endswith" | "HasSuffix" => ("$1 in $0", 2),
        "isinstance" | "Is" | "As" => ("$0 instanceof $1", 2),
        "is_empty" | "isEmpty" => ("$0 . #len == 0", 1),
        "is_some" | "is_ok" | "isPresent" => ("$0 != null", 1),
        "is_none" => ("$0 == null", 1),
        "is_err" => ("$0 #raises $1", 1),
        "isclose" | "allclose" => {
            let (subject, rest) = given.split_first()?;
            return Some(
                [
                    &filled("$0 == approx (", &[subject]),
                    &rest.join(&",".to_owned())[..],
                    &spell(")"),
                ]
                .concat(),
            );
        }
        _ => return None,
    };
    let arguments = [&[link.receiver][..], &given].concat();
    Some(filled(template, arguments.get(arguments.len().checked_sub(count)?..)?))
}

fn compared(left: &[String], operator: &str, right: &[String], holds: bool) -> Vec<Claim> {
    let (mut left, mut right) = (bare(left), bare(right));
    let is_turned = matches!(operator, "in" | "!in") || (is_value(left) && !is_value(right));
    let is_turned = is_turned && !matches!(operator, "#raises" | "instanceof");
    if is_turned {
        (left, right) = (right, left);
    }
    let relation = match (operator, holds) {
        ("==", true) | ("!=", false) => Relation::Equal,
        ("==" | "!=" | "#same" | "#alike", _) if operator == "!=" || !holds => Relation::Unequal,
        ("#same", _) => Relation::Same,
        ("#alike", _) => Relation::Alike,
        ("in", true) | ("!in", false) => Relation::Contains,
        ("in" | "!in", _) => Relation::Lacks,
        ("instanceof", true) => Relation::Instance,
        ("instanceof", false) => Relation::Other("not an instance".into()),
        ("#raises", true) => Relation::Raises,
        ("#raises", false) => Relation::Runs,
        _ => {
            let or_equal = operator.ends_with('=') == holds;
            match (operator.starts_with('>') == holds) != is_turned {
                true => Relation::Above { or_equal },
                false => Relation::Below { or_equal },
            }
        }
    };
    let is_equality = matches!(relation, Relation::Equal | Relation::Unequal | Relation::Same);
    let is_equal = relation != Relation::Unequal;
    let call = links(left).pop().filter(|it| it.name == "Diff").and_then(|it| it.arguments);
    match (&relation, right, call.as_deref()) {
        (_, [it], _) if is_equality && among("true false", it) => {
            let claims = Claim::of(left, (it == "true") == is_equal);
            let is_plain =
                matches!(&claims[..], [one] if one.expected.is_empty() && one.subject == left);
            if is_plain && relation == Relation::Same {
                vec![Claim::new(left, relation, right)]
            } else {
                claims
            }
        }
        (Relation::Unequal, [it], _) if it == "null" => {
            vec![Claim::new(left, Relation::Present, &[])]
        }
        (Relation::Unequal, [it], _)
            if it == "0" && with_length(left).last().is_some_and(|it| it == LENGTH) =>
        {
            vec![Claim::new(left, Relation::Above { or_equal: false }, right)]
        }
        (Relation::Equal, _, Some([want, got, options @ ..])) => {
            compared(got, if options.is_empty() { "==" } else { "#alike" }, want, true)
        }
        _ => {
            vec![near(left, &relation, right).unwrap_or_else(|| Claim::new(left, relation, right))]
        }
    }
}

/// Reads `a == approx(b, c)` and `abs(a - b) < c`.
fn near(left: &[String], relation: &Relation, right: &[String]) -> Option<Claim> {
    if *relation == Relation::Equal {
        let given = links(right).pop().filter(|link| link.name == "approx")?.arguments?;
        let (value, rest) = given.split_first()?;
        let slack = rest.iter().flat_map(|it| keyed(it).map_or(*it, |(_, value)| value)).cloned();
        let slack = Some(slack.collect::<Tokens>()).filter(|it| !core(it).is_empty());
        return Some(Claim::new(left, Relation::Near(slack.unwrap_or(spell("0.000001"))), value));
    }
    let link = links(left).pop().filter(|link| link.name.eq_ignore_ascii_case("abs"))?;
    let difference = link.arguments?.first().copied().unwrap_or(link.receiver);
    match (relation, &split(bare(difference), "-")[..]) {
        (Relation::Below { .. }, [one, other]) => {
            let (subject, value) = if is_value(one) { (other, one) } else { (one, other) };
            Some(Claim::new(subject, Relation::Near(right.to_vec()), value))
        }
        _ => None,
    }
}

/// Spells `len(a)`, `a.length` and `a.size()` alike.
fn with_length(tokens: &[String]) -> Tokens {
    let measured = match (last_group(tokens), tokens) {
        (Some(([name], inner)), _) if name == "len" => inner,
        (Some(([of @ .., dot, name], [])), _) | (_, [of @ .., dot, name])
            if dot == "." && among("len length size #len", name) =>
        {
            of
        }
        _ => return tokens.to_vec(),
    };
    [bare(measured), &spell(". #len")].concat()
}
