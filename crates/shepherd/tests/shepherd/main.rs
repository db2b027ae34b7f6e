//! The pure decisions as tables, and the driver against the fake GitHub. `pr-merge` has Gitea too.
#![cfg(test)]

mod act;
mod branch;
mod holds;
mod lasting;
mod leases;
mod place;
mod plan;
mod pull;
mod run;
mod scene;
mod stack;
mod step;
mod updates;
