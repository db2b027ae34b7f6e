//! The JSON Schema of everything that the binaries print, and of the files that they read.

use drover_autopilot::Brief;
use drover_ci::RedChecks;
use drover_classify::Readiness;
use drover_classify::health::Health;
use drover_client::{
    CommentAnswer, FeedbackAnswer, LoopAnswer, MergeAnswer, PreflightAnswer, ReviewersAnswer,
    ShipAnswer, StatusAnswer, VerdictAnswer, WatchAnswer,
};
use drover_config::PrCheck;
use drover_facts::PrFacts;
use drover_gate::Block;
use drover_respond::Receipt;
use drover_review::{Disposition, Patch};
use drover_shepherd::StackPlace;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};

use super::watch;

/// Drover's two blocks of `sdlc.yaml`. Other top-level keys belong to other tools.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "each block is read by itself")]
struct Configuration {
    pr_check: Option<PrCheck>,
    drover: Option<Block>,
}

/// Each schema by its name: a binary's, a binary's and a flag's, or a file's.
pub fn schemas() -> Vec<(&'static str, Schema)> {
    vec![
        written::<ShipAnswer>("pr-ship"),
        written::<StatusAnswer>("pr-status"),
        written::<Readiness>("pr-ready"),
        written::<VerdictAnswer>("pr-classify"),
        written::<WatchAnswer>("pr-watch"),
        written::<watch::Event<'_>>("pr-watch.follow"),
        written::<RedChecks>("pr-logs"),
        written::<Health>("pr-health"),
        written::<ReviewersAnswer<'_>>("pr-reviewers"),
        written::<FeedbackAnswer>("pr-feedback"),
        written::<Patch>("pr-feedback.patch"),
        written::<PreflightAnswer>("pr-feedback.preflight"),
        written::<Receipt>("pr-resolve"),
        written::<CommentAnswer>("pr-comment"),
        written::<StackPlace>("pr-stack"),
        written::<MergeAnswer>("pr-merge"),
        written::<drover_client::TrainAnswer>("pr-train"),
        written::<drover_worktree::teardown::TeardownReport>("pr-teardown"),
        written::<LoopAnswer>("pr-loop"),
        written::<drover_client::JournalAnswer>("pr-journal"),
        written::<drover_client::DoctorAnswer>("pr-doctor"),
        written::<Brief>("brief"),
        read::<Vec<Disposition>>("ledger"),
        written::<drover_autopilot::coordinate::Notice>("event"),
        read::<drover_autopilot::authority::Assessment>("assessment"),
        read::<drover_cursor::Cursor>("cursor"),
        read::<PrFacts>("facts"),
        read::<Configuration>("sdlc"),
    ]
}

fn written<T: JsonSchema>(name: &'static str) -> (&'static str, Schema) {
    titled::<T>(name, SchemaSettings::draft2020_12().for_serialize())
}

fn read<T: JsonSchema>(name: &'static str) -> (&'static str, Schema) {
    titled::<T>(name, SchemaSettings::draft2020_12().for_deserialize())
}

fn titled<T: JsonSchema>(name: &'static str, settings: SchemaSettings) -> (&'static str, Schema) {
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.insert("title".to_owned(), name.into());
    (name, schema)
}
