//! What the caller asks of the loop.

use std::path::PathBuf;
use std::time::Duration;

use drover_autopilot::LoopOptions;
use drover_config::CommandLine;
use drover_facts::Sha;
use drover_locate::Selection;

/// One run of the loop. Each field is the flag of `pr-loop` that has its name.
#[derive(Debug, Clone)]
#[expect(missing_docs, reason = "the flags' help says it")]
pub struct LoopRequest {
    pub selection: Selection,
    pub options: LoopOptions,
    pub fixer: Option<CommandLine>,
    pub verify: Option<CommandLine>,
    pub walkthrough: Option<CommandLine>,
    pub fixer_timeout: Duration,
    pub keep_branch: bool,
    pub trusted_heads: Vec<Sha>,
    pub assessment: Option<PathBuf>,
    pub coordinate: bool,
    pub train: bool,
}
