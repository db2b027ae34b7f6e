//! The ways in which people plainly say not to merge, and take it back.
//!
//! A phrase counts only where it opens a clause, after words of courtesy at most. That alone keeps
//! out "I don't think we need to hold this" and "if we don't merge today".

use std::sync::LazyLock;

use drover_facts::PrNumber;
use regex::Regex;

use super::sentences::{Sentence, sentences};
use crate::wording::pattern;

/// What the phrases are made of. Each may use those below it.
const PARTS: &[(&str, &str)] = &[
    // The verb, and an object that is this pull request rather than two lists or another branch.
    (
        "<MERGE_IT>",
        "<MERGE>(?: <IT>)?(?: in)?<END>|(?:approve (?:or|and) )?(?:merge|merging) (?:this|it) .+ <WHEN>.*",
    ),
    (
        "<MERGE>",
        "(?:(?:approve|review|deploy|release|squash)(?: or | and |/))?(?:(?:try|attempt) to )?(?:auto ?)?(?:merge|merging|land|landing|ship|shipping)(?:(?: or | and |/)(?:approve|review|deploy|release))?",
    ),
    (
        "<GOES_IN>",
        "<IT> (?:goes in|lands|ships|merges|(?:is|gets) merged|can <MERGED>)|(?:any|some)(?:one|body) (?:merges|lands)(?: <IT>)?",
    ),
    ("<MERGED>", "(?:be|get) (?:auto ?)?(?:merged|landed|shipped)|merge|land|ship|go in"),
    (
        "<IT>",
        "(?:this|that|the|my|your) (?:pr|pull request|change|changes|patch|mr|merge)|(?:this|that) (?:one|branch|fix|stack)|these changes|this|that|it|me|anything",
    ),
    (
        "<END>",
        "$| (?:<WHEN>|<REASON>|(?:in)?to (?:main|master|trunk|develop|prod|production|release)).*",
    ),
    (
        "<WHEN>",
        r"(?:just |quite )?(?:yet|until|before|prior to|unless|while|pending|for now|in the meantime|for the (?:moment|time being)|right now|now|today|tonight|at (?:the moment|this (?:time|point|stage))|atm|this (?:week|weekend|sprint|evening)|(?:over|during) the|on (?:a )?[a-z]+days?)\b",
    ),
    (
        "<REASON>",
        r"(?:please|without|with (?:the |these |those )?(?:failing|red|broken|unresolved)|because|since|as|cause|due|if|even|under any|at all|ever|alone|on its own|by itself|like this|in (?:its|this|the) (?:current|present|state|form)|for|a (?:bit|little|moment|day)|we|i|it (?:[a-z]+(?:s|ed)|will|would|still|can|could|may|might|broke)|this (?:is|will|would|breaks|needs|has)|there|still|ok|okay|thanks|thx|sorry|folks|though|either|link)\b",
    ),
    ("<WE>", "we|you|one|anyone|anybody"),
    (
        "<QUITE>",
        "(?: (?:please|really|probably|definitely|absolutely|certainly|just|also|still|yet|quite|ever|actually|maybe))*",
    ),
];

const COURTESY: &str = r"(?:(?:please|just|but|so|and|also|ok|okay|hey|hi|all|team|folks|everyone|oh|oops|ah|no|wait|stop|actually|again|still|now|then|for now|until then|meanwhile|in the meantime|definitely|really|absolutely|seriously|maybe|probably|perhaps|sorry|unfortunately|sadly|honestly|ideally|i am afraid|heads up|just to be clear|to be clear|for the record|both|note|nb|fyi|imo|imho|edit|update|warning|important|lgtm|approved|looks good|i think|i guess|i believe|i feel|i would say|i (?:would )?(?:suggest|recommend|propose|vote)(?: that)?(?: we| you| to)?|\d+) )*";

const STOPS: &[&str] = &[
    // Orders.
    "/hold(?: .*)?",
    "(?:do<QUITE> not|let us<QUITE> not|(?:(?:we|you) (?:had |would )?)?(?:better|best) not(?: to)?|no|(?:nobody|no one)(?: should| must| may)?)<QUITE> <MERGE_IT>",
    "(?:never|avoid|refrain from|stop) <MERGE> <IT><END>|(?:avoid|refrain from|stop) merging<END>",
    "(?:dnm|donotmerge)<END>|nack(?: (?:on|for|to) <MERGE_IT>)?",
    "(?:<URGE>|i )?veto(?:ing)?(?: from me| <IT>)?(?:$| <WHEN>.*)",
    "do not (?:submit|take|accept|integrate)(?: <IT>)? (?:yet|until|before)(?: .*)?|do not submit",
    "(?:under no circumstances|in no case|on no account) (?:(?:should|must|may|can) <IT> <MERGED><END>|(?:should <WE> )?<MERGE_IT>)",
    "<URGE>?(?:delay|postpone|defer|pause) (?:merging|landing)(?: <IT>)?<END>",
    "<URGE>?(?:park|parking|shelve|shelving|sit on) <IT>(?:$| (?:<WHEN>|for a).*)",
    "<URGE>?(?:(?:stop|block|pause|delay|postpone) (?:the|this) merge|(?:block|pause) (?:the|this) (?:pr|pull request))<END>",
    "<URGE>?(?:leave|keep) <IT> unmerged<END>|<URGE>?keep (?:this|this pr|the pr) open (?:for now|until .*)",
    "<URGE>?(?:mark|marking|flagging)(?: <IT>)?(?: as)? (?:do not merge|dnm|on hold)<END>",
    "(?:only merge(?: <IT>)?|merge(?: <IT>)? only|<IT> (?:should|must|can) only <MERGED>) (?:after|once) .*",
    // Opinions.
    "<WE><QUITE> (?:should|must|can|may|ought)<QUITE> not(?: to| be)?<QUITE> <MERGE_IT>",
    "i (?:am asking|would ask|ask) (?:that )?<WE>(?: to| do)? not(?: to)? <MERGE_IT>",
    "(?:i|we) (?:already |just )?(?:told you|asked you|agreed|decided) not to <MERGE_IT>",
    "(?:i|we) (?:can not|will not|(?:am|are) not going to)<QUITE> (?:take|accept|merge|land) <IT> (?:yet|until|before|right now|for now|as is|as it (?:is|stands)|in its current)(?: .*)?",
    "we will not (?:be )?<MERGE_IT>",
    "(?:i|we) (?:strongly )?(?:object to|oppose) <MERGE_IT>",
    "(?:it is )?(?:way |far |still )?too (?:early|soon|risky) to <MERGE_IT>",
    "(?:i am|we are)<QUITE> (?:not<QUITE> (?:comfortable|happy|ok|okay|ready|willing)|against|opposed to)(?: with| to)? <MERGE_IT>",
    "we are not (?:going to |ready to )?<MERGE_IT>",
    "(?:i|we) would<QUITE> (?:(?:rather|prefer)(?: that| if)?(?: <WE>)?(?: to| do| did)? )?(?:not|didn't)(?: to)? <MERGE_IT>",
    "i do not (?:think|believe) (?:that )?<WE> (?:should|can) <MERGE_IT>",
    "i do not (?:think|believe) (?:that )?<IT> (?:(?:should|can) <MERGED>|is (?:ready|safe) to (?:merge|be merged))<END>",
    "(?:i|we) do not want (?:(?:<WE> )?to <MERGE_IT>|<IT> (?:merged|to <MERGED>)<END>)",
    "(?:<IT> )?<QUITE> ?(?:should|must|can|may|is)<QUITE> not(?: to)?<QUITE> (?:(?:be|get) (?:merged|landed|shipped)|land|go in)<END>",
    "<IT><QUITE> (?:should|must)<QUITE> not <MERGED><END>",
    "<IT><QUITE> (?:(?:should|must)<QUITE> not <MERGED>|can not (?:ship|go in|land)) with .*",
    "(?:<IT> is<QUITE> |still )?not<QUITE> (?:(?:ready|safe|ok|okay|good|meant|intended) )?(?:to|for) (?:merge|merging|be merged|land)<END>",
    // Holding and waiting.
    "<URGE>?hold(?:ing)? (?:off|back)(?: (?:on|with|from))?(?: <MERGE_IT>| (?:<IT>|merges)<END>|<END>)",
    "<URGE>?hold(?:ing)? (?:<IT>|on (?:merging|the merge)(?: <IT>)?|merge|merging)(?: back| off)?(?:$| (?:please|<WHEN>|for a).*)",
    "<URGE>?(?:hold|holding|blocking|blocked)(?: please| (?:until|pending|for now).*)|hold",
    "(?:i am )?blocking (?:<IT>|merge)(?:$| (?:from|<WHEN>|on).*)",
    "<URGE>block <IT> (?:until|pending|for now).*",
    "<URGE>?(?:put|putting|place|placing|keep|keeping) (?:(?:<IT> )?on hold|a hold on <IT>)<END>",
    "(?:(?:<IT>|merge|merging) is<QUITE> )?on hold<END>",
    "(?:(?:this|the) (?:pr|pull request|merge)|merge|merging(?: <IT>)?) is<QUITE> blocked (?:on|until|pending) .*",
    "<IT><QUITE> (?:should|must|needs to|has to|will have to) wait(?:$| (?:for|<WHEN>).*)",
    "<URGE>?wait (?:to|with|on|before) (?:<MERGE_IT>|the merge<END>)",
    "<URGE>?(?:wait|hold on) .* (?:before|prior to|to) (?:(?:we|you) )?<MERGE_IT>",
    // Something that a person must do first.
    "<URGE>?(?:wait|hold on) .* before <GOES_IN>",
    "(?:hold on |hang on )?(?:(?:i|we)<QUITE> (?:want|need|would like)|let me|give me) (?:.* )?(?:check|look|review|test|verify|confirm|try|discuss|read|run|talk|ask|see) (?:.* )?before (?:<GOES_IN>|(?:(?:we|you) )?<MERGE>(?: <IT>)?)",
    "before <GOES_IN> (?:i|we)<QUITE> (?:want|need|would like) to (?:check|look|review|test|verify|confirm|discuss|talk|ask).*",
    "i<QUITE> need (?:another|a|one more|some|more|a few|a couple of) (?:more )?(?:days?|hours?|week|time|look) (?:.* )?before <GOES_IN>",
    "<IT><QUITE> (?:needs|requires) (?:.* )?(?:sign ?off|(?:approval|review) (?:from|by)) (?:.* )?before (?:<GOES_IN>|merging)",
];

const URGE: &str = "(?:(?:let us|i am(?: going to)?(?: have to)?|i(?:'ll| will)(?: have to)?|i have to|i would(?: like to| rather)?|(?:we|you)<QUITE> (?:should|must|need to|have to|are)|better to|best to)<QUITE> )";

static STOP: LazyLock<Regex> = LazyLock::new(|| {
    let stops = STOPS.join("|").replace("<URGE>", URGE);
    let stops =
        PARTS.iter().fold(stops, |text, (name, part)| text.replace(name, &format!("(?:{part})")));
    pattern(&format!("^{COURTESY}(?:{stops})$"))
});
/// A bare order holds however it goes on, if that is not with another thing to merge.
static ORDER: LazyLock<Regex> = LazyLock::new(|| {
    let goes_on = [
        "this|it",
        "after|tomorrow|next|so (?:soon|late|close)|(?:on|at|over|during) (?:a |the )?(?:red|night|holiday|weekend|[0-9]+[a-z]*)",
        // A reason with no comma before it.
        "(?:(?:the|these|those|my|our|your) (?:[^ ]+ )?)?[^ ]+ (?:is|are|has|have|will|fails?|failed|breaks|broke|needs|still)",
    ];
    let goes_on = goes_on.join("|");
    pattern(&format!("^{COURTESY}(?:do|let us) not (?:merge|land) (?:{goes_on})(?: |$)"))
});
/// What shows that such an order is about code.
static OTHER_THING: LazyLock<Regex> = LazyLock::new(|| {
    let signs = [
        "(?:this|it) (?:[^ ]+ ){0,2}(?:with|into|and) (?:the|that|those|an?|its|your|quoted)",
        "this (?:function|method|helper|class|line|loop|list|map|cell|block|file|test|logic)",
        "(?:the|these|those|my|our|your) (?:[^ ]+ )?(?:that|which|who|we|you|they)",
    ];
    pattern(&format!("not (?:merge|land) (?:{})(?: |$)", signs.join("|")))
});
/// A clause that denies a hold, only says how to merge, or asks for the green checks that any merge needs.
static NO_OBSTACLE: LazyLock<Regex> = LazyLock::new(|| {
    let merge = "merg(?:e|ing)(?: this| it)?(?: pr)?";
    let how = "(?:as|with|by|via|using) (?:a )?(?:squash|rebase|merge commit|fast forward)(?: merge| commit)?";
    let ci = "(?:all )?(?:the )?(?:ci(?: checks| run)?|checks|build|pipeline)";
    let green = "(?:(?:is|are|has|have|to|to be|to go|goes|turns) )?(?:green|pass|passes|passed|passing|finish|finishes|finished)";
    let forms = [
        "no (?:veto|nack|hold)(?: from me)?".to_owned(),
        format!("do not {merge} (?:{how}|if {ci} (?:is red|are red|fails?))"),
        format!("(?:do not {merge}|hold off(?: on {merge})?) (?:until|unless|before) {ci} {green}"),
        format!("(?:only {merge}|{merge} only) (?:after|once) {ci} {green}"),
        format!("(?:let us )?wait (?:for|until) {ci}(?: {green})? (?:before|to) {merge}"),
    ];
    pattern(&format!("^{COURTESY}(?:{})(?: please)?$", forms.join("|")))
});
/// How a later clause adds a condition.
static ADDITION: LazyLock<Regex> =
    LazyLock::new(|| pattern("^(?:and|or|nor|plus|also|not|until)(?: |$)"));
/// An order given again, which stands unless the sentence goes on to a [`RETRACTION`].
static REMINDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        "^{COURTESY}(?:as |like )?i (?:already |just )?(?:said|told you|repeat)(?: |$)"
    ))
});
static RETRACTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:(?:is|are|looks|all) (?:fine|ok|okay|good|fixed|resolved|sorted)|go ahead|i was wrong|never mind)\b",
    )
});
/// A question that is an order with good manners.
static REQUEST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        "^{COURTESY}(?:(?:can|could|would|will) you|(?:can|could) we) (?:please )?(?:mind )?"
    ))
});
/// What makes the next clause a report, an example or advice for another day.
static DISTANCE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:said|says|say|wrote|writes|reads|prints|shows|was|were|label|labell?ed|titled|example|next time|in (?:the )?future|in general|as a rule|normally|usually)$|^if .*\bhad\b",
    )
});
static INSISTENCE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\b(?:as|like|that|having|to|would|i'll|will) (?:\w+ )?(?:said|says?|wrote)$")
});
static LIFT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^/(?:unhold|un hold|hold cancel|remove hold)\b(?<later> (?:when|once|after|if|will|would|to|is|should|does)\b)?",
    )
});

/// What a comment does to a hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Word {
    Hold,
    Unhold,
}

/// The last thing that a comment on pull request `own` says about holding it.
pub(super) fn last_word(body: &str, own: PrNumber) -> Option<Word> {
    // Most comments have none of these, and then no pattern need be compiled.
    let lower = body.to_lowercase();
    let stems = [
        "merg",
        "mreg",
        "mege",
        "megr",
        "mereg",
        "hold",
        "land",
        "ship",
        "dnm",
        "block",
        "go in",
        "goes in",
        "wait",
        "nack",
        "pause",
        "veto",
        "t submit",
        "park",
        "shelv",
        "sit on",
        "t take",
        "t accept",
        "t integrate",
        "to take",
        "to accept",
        " open ",
    ];
    if !stems.iter().any(|stem| lower.contains(stem)) {
        return None;
    }
    sentences(body).iter().rev().find_map(|sentence| word_of(sentence, &format!("#{own}")))
}

fn word_of(sentence: &Sentence, own: &str) -> Option<Word> {
    let clauses = &sentence.clauses;
    if let Some(lift) = LIFT.captures(clauses.first()?) {
        return (lift.name("later").is_none() && !sentence.is_question).then_some(Word::Unhold);
    }
    let holds = |(place, clause): (usize, &String)| {
        let words = clause.split(' ').map(|word| if word == own { "this" } else { word });
        let clause = words.collect::<Vec<_>>().join(" ");
        let before = place.checked_sub(1).map_or("", |place| clauses[place].as_str());
        let goes_on_to = |it: &Regex| clauses[place + 1..].iter().any(|later| it.is_match(later));
        let reminder = |text: &str| {
            REMINDER.find(text).map(|found| found.end()).filter(|_| !goes_on_to(&RETRACTION))
        };
        let is_distant =
            DISTANCE.is_match(before) && !INSISTENCE.is_match(before) && reminder(before).is_none();
        let stops = |order: &str| {
            (STOP.is_match(order) || (ORDER.is_match(order) && !OTHER_THING.is_match(order)))
                && (!NO_OBSTACLE.is_match(order) || goes_on_to(&ADDITION))
        };
        if LIFT.is_match(&clause) || is_distant {
            false
        } else if let Some(request) = REQUEST.find(&clause) {
            let order = &clause[request.end()..];
            stops(order) || stops(&format!("do {order}"))
        } else {
            let order = &clause[reminder(&clause).unwrap_or(0)..];
            !(sentence.is_question && place + 1 == clauses.len())
                && (stops(&clause) || stops(order))
        }
    };
    clauses.iter().enumerate().any(holds).then_some(Word::Hold)
}

/// Whether a line of a comment is `/merge-without` and this reviewer's name, among others or alone.
pub(super) fn goes_without(body: &str, reviewer: &str) -> bool {
    let prose = drover_review::prose(body).to_lowercase();
    let lists = prose.lines().filter_map(|line| line.trim().strip_prefix("/merge-without "));
    let mut names = lists.flat_map(|list| list.split([' ', ',']));
    names.any(|name| name.trim_matches(['@', '`', '.']).eq_ignore_ascii_case(reviewer))
}
