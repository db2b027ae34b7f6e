//! From one reading and the record to the next step. It is pure.

mod kinds;
mod order;
mod reviews;
mod situation;

pub use self::kinds::{LoopStep, Task};
pub use self::order::next_step;
pub(crate) use self::situation::actions_token;
