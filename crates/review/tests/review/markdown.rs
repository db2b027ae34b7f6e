use drover_review::prose;

#[test]
fn only_an_authors_own_visible_words_are_prose() {
    for (text, own) in [
        ("> theirs\n> > older\n\nmine", "mine"),
        ("> theirs\r\nmine", "mine"),
        ("> [!WARNING]\n> mine", "> [!WARNING] > mine"),
        ("mine\n```\ncode\n```\nmore", "mine more"),
        ("mine\n\n    code\n", "mine"),
        ("mine\n~~~\nnever closed", "mine"),
        ("mine <!-- hidden --> `span`\n<!--\n\nhidden\n-->", "mine `span`"),
    ] {
        assert_eq!(Vec::from_iter(prose(text).split_whitespace()).join(" "), own, "{text}");
    }
}
