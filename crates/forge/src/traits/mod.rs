//! What a forge can be asked, one job to a trait.

mod comments;
mod landing;
mod pulls;

pub use comments::*;
pub use landing::*;
pub use pulls::*;
