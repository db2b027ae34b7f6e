//! Stories about one pull request and its reviewers.

mod arbitrary;
mod at_work;
mod disputes;
mod findings;
mod grammars;
mod inert;
mod interleavings;
mod markdown;
mod patch;
mod policy;
mod preflight;
mod prose;
mod pull;
mod resolve;
mod retrigger;
mod states;
mod threads;
