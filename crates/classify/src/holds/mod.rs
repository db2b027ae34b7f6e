//! Who has said stop: by a label, in the title, or in a comment.

mod comments;
mod marks;
mod phrases;
mod sentences;

pub use self::comments::says_hold;
pub(crate) use self::comments::{excuses_reviewer, standing_holds, unverified_lifters};
pub use self::marks::HoldPolicy;
