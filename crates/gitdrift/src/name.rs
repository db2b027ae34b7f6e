//! The only two ways to name a commit.

/// A name that can be read as neither revision syntax nor an option.
#[derive(Clone, Copy)]
pub(crate) enum Name<'a> {
    /// `HEAD` or a full ref name.
    Ref(&'a str),
    /// A full SHA-1 or SHA-256 object id.
    Id(&'a str),
}

impl<'a> Name<'a> {
    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        let is_hex = text.bytes().all(|byte| byte.is_ascii_hexdigit());
        if is_hex && matches!(text.len(), 40 | 64) {
            return Some(Self::Id(text));
        }
        let is_ref = text.starts_with("refs/")
            && !text.contains('\0')
            && git2::Reference::is_valid_name(text);
        (is_ref || text == "HEAD").then_some(Self::Ref(text))
    }
}
