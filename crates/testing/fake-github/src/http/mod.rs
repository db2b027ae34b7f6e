//! A small HTTP/1.1 server that can also misbehave on purpose.

mod listener;
mod message;

pub(crate) use listener::{Delivery, Handler, Listener};
pub(crate) use message::{Body, Incoming, Response, decode};
