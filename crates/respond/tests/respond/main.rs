//! Every kind of write, against the fake GitHub.
#![cfg(test)]

mod answers;
mod asks;
mod comments;
mod notes;
mod scene;
