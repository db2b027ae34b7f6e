//! The only way in which anything judges a live pull request.
//!
//! A [`Gate`] owns one repository's forge. It joins the base's policy, the trust lists and the
//! look-ups that only some pull requests need to `drover-classify`, and returns all of them as one
//! [`Judgement`]. It writes nothing, reads no file and no variable, and is given its clock.

mod authority;
mod eligibility;
mod error;
mod footing;
mod gate;
mod judgement;
mod lasting;
mod lookups;
mod loop_rules;
mod options;
mod policy;
mod policy_file;
mod pushes;
mod seen_holds;
mod settings;
mod trust;

pub use authority::{Authority, InvalidAuthority};
pub use eligibility::{
    Eligibility, EligibilityRules, InvalidEligibility, InvalidWorkflowFile, PathGroup, PathRule,
    SafeGroups, Thresholds, WORKFLOW_FILE,
};
pub use error::GateError;
pub use gate::Gate;
pub use judgement::Judgement;
pub use lasting::{Lasting, LastingNames};
pub use loop_rules::{Changelog, Dollars, HostedCi, InvalidDollars};
pub use options::GateOptions;
pub use policy_file::MISNAMED;
pub use pushes::update_topic;
pub use settings::{
    Block, CoupledPaths, LoopSettings, MergeSettings, OnConflict, Programs, Settings, TrainSettings,
};
pub use trust::{TRUST_FILE, TrustError, TrustLists};
