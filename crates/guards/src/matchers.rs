//! The assertion libraries' names, each as the condition that it stands for.

use crate::claim::{Claim, Relation, filled};
use crate::constant::amount;
use crate::pattern::among;
use crate::tokens::{Tokens, keyed, literals, spell};

/// Names are in lower case, without `assert`, `to`, `be`, `is`, `has` or `not` before them.
const MATCHERS: [(&str, &str); 26] = [
    ("assert true ok truthy that check ensure", "$0"),
    ("false falsy", "! $0"),
    (
        "eq equal equals equalto eql be is deepequal deepstrictequal strictequal arrayequals \
         arrayequal iterableequals listequal dictequal tupleequal setequal sequenceequal \
         multilineequal frameequal exactly containsexactly jsoneq matchinlinesnapshot matches!",
        "$0 == $1",
    ),
    ("ne not", "$0 != $1"),
    ("same sameas tostrictequal", "$0 #same $1"),
    (
        "matchobject countequal elementsmatch containsexactlyinanyorder equaltoignoringcase \
         equalvalues containsinanyorder members looseequal",
        "$0 #alike $1",
    ),
    ("none null nil undefined nullvalue noerror iferror", "$0 == null"),
    ("defined exist exists present error some", "$0 != null"),
    ("greater greaterthan gt above positive", "$0 > $1"),
    (
        "greaterequal greaterorequal greaterthanorequal greaterthanorequalto ge gte least",
        "$0 >= $1",
    ),
    ("less lessthan lt below negative", "$0 < $1"),
    ("lessequal lessorequal lessthanorequal lessthanorequalto le lte most", "$0 <= $1"),
    ("between within", "$0 >= $1 && $0 <= $2"),
    ("zero", "$0 == 0"),
    ("in", "$0 in $1"),
    (
        "contain contains include includes containequal containsstring containskey item match \
         regex matches startswith endswith errorcontains textcontent messagecontaining substring",
        "$1 in $0",
    ),
    ("len length lengthof size", "$0 . #len == $1"),
    ("empty", "$0 . #len == 0"),
    ("instance instanceof erroris erroras exactlyinstanceof", "$0 instanceof $1"),
    ("equalerror", "$0 . Error ( ) == $1"),
    (
        "throw throws throwerror throwsexactly raises raisesregex rejects panics warns",
        "$0 #raises $*",
    ),
    (
        "almostequal closeto indelta inepsilon absdiffeq relativeeq approxeq allclose",
        "$0 == approx ( $1 , $2 )",
    ),
    ("called", "$0 . #calls > 0"),
    ("calledonce", "$0 . #calls == 1"),
    ("calledtimes", "$0 . #calls == $1"),
    ("calledwith anycall lastcalledwith calledoncewith", "$0 . #calls == $*"),
];

/// A matcher's condition, and whether its name affirms it.
pub(crate) fn template(name: &str) -> Option<(&'static str, bool)> {
    let name = name.to_ascii_lowercase().replace('_', "");
    let (mut key, mut holds) = (name.as_str(), true);
    for prefix in
        ["", "prop", "debug", "assert", "to", "is", "doesnot", "not", "be", "have", "been", "has"]
    {
        let Some(rest) = key.strip_prefix(prefix).filter(|rest| !rest.is_empty()) else { continue };
        (key, holds) = (rest, holds != prefix.ends_with("not"));
        if let Some((_, template)) = MATCHERS.iter().find(|(names, _)| among(names, key)) {
            return Some((template, holds));
        }
    }
    None
}

/// `arguments` start with the subject.
pub(crate) fn matched(name: &str, arguments: &[&[String]], holds: bool) -> Vec<Claim> {
    let Some((template, affirms)) = template(name) else {
        let relation = Relation::Other(format!("{}{name}", if holds { "" } else { "not " }));
        return vec![Claim::new(&filled("$0", arguments), relation, &filled("$*", arguments))];
    };
    let mut arguments = arguments.to_vec();
    let (zero, slack) = (spell("0"), tolerance(name, arguments.get(2).copied()));
    if template.contains("approx") && arguments.len() >= 2 {
        arguments.splice(2..arguments.len().min(3), [&slack[..]]);
        let claims = Claim::of(&filled("$0 == $1", &arguments), true).into_iter();
        let relation =
            if holds == affirms { Relation::Near(slack.clone()) } else { Relation::Unequal };
        return claims.map(|claim| Claim { relation: relation.clone(), ..claim }).collect();
    }
    if arguments.len() == 1 && among("$0>$1 $0<$1", &template.replace(' ', "")) {
        arguments.push(&zero);
    }
    let mut claims = Claim::of(&filled(template, &arguments), holds == affirms);
    if name.contains("once_with") {
        claims.extend(Claim::of(&filled("$0 . #calls == 1", &arguments), true));
    }
    claims
}

/// Some libraries count decimal places, where more is stricter.
fn tolerance(name: &str, given: Option<&[String]>) -> Tokens {
    let (key, value) =
        given.map_or((None, &[][..]), |it| keyed(it).map_or((None, it), |it| (Some(it.0), it.1)));
    let usual =
        [("toBeCloseTo", 2.0), ("assertAlmostEqual", 7.0)].into_iter().find(|it| it.0 == name);
    match usual.filter(|_| key.is_none_or(|key| key != "delta")) {
        Some((_, places)) => {
            vec![(0.5 * 10_f64.powf(-amount(value).unwrap_or(places))).to_string()]
        }
        None if literals(value).is_empty() => value.to_vec(),
        None => literals(value).into_iter().map(str::to_owned).collect(),
    }
}
