//! A running program: Drover's real code, and the forge and the machine that it is given.

mod leases;
mod machine;
mod programs;
mod reads;
mod steps;
mod teardown;
mod train;
mod unmodelled;
mod writes;

pub(crate) use self::programs::run;
