//! Watches, on a virtual clock and against the fake GitHub, and the pure parts behind them.
#![cfg(test)]

mod changes;
mod deltas;
mod monitor;
mod quota;
mod scene;
mod stall;
mod until;
