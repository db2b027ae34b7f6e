//! What a forge is asked and answers, beside the facts.

mod access;
mod changes;
mod ci;
mod landing;
mod opening;
mod probe;
mod pulls;
mod reviews;

pub use access::*;
pub use changes::*;
pub use ci::*;
pub use landing::*;
pub use opening::*;
pub use probe::*;
pub use pulls::*;
pub use reviews::*;
