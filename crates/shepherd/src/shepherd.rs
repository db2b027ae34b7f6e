//! What merging is given to work with.

use std::sync::OnceLock;

use drover_facts::Actor;
use drover_forge::Forge;
use drover_gate::Gate;
use drover_respond::Responder;

use crate::landing::Landing;
use crate::lane::Lanes;
use crate::options::MergeOptions;
use crate::restack::StackGit;

/// Lands the pull requests of one repository.
pub struct Shepherd<'a> {
    pub(crate) gate: &'a Gate<'a>,
    pub(crate) forge: &'a dyn Forge,
    pub(crate) lanes: Lanes,
    pub(crate) options: MergeOptions,
    pub(crate) responder: Option<&'a Responder<'a>>,
    pub(crate) git: Option<&'a dyn StackGit>,
    listener: Option<&'a dyn Fn(&Landing)>,
    pub(crate) viewer: OnceLock<Option<Actor>>,
}

impl<'a> Shepherd<'a> {
    /// A shepherd that has done nothing yet.
    pub fn new(gate: &'a Gate<'a>, lanes: Lanes, options: MergeOptions) -> Self {
        Self {
            gate,
            forge: gate.forge(),
            lanes,
            options,
            responder: None,
            git: None,
            listener: None,
            viewer: OnceLock::new(),
        }
    }

    /// Its gate.
    pub fn gate(&self) -> &'a Gate<'a> {
        self.gate
    }

    /// What its caller asks for.
    pub fn options(&self) -> &MergeOptions {
        &self.options
    }

    /// Another that shares its lanes, judges through `gate`, and has no listener.
    pub fn through<'b>(&'b self, gate: &'b Gate<'b>, options: MergeOptions) -> Shepherd<'b> {
        Shepherd {
            responder: self.responder,
            git: self.git,
            ..Shepherd::new(gate, self.lanes.clone(), options)
        }
    }

    /// Has `listener` hear where each pull request stands after each step. It may hear the same twice.
    #[must_use]
    pub fn with_listener(self, listener: &'a dyn Fn(&Landing)) -> Self {
        Self { listener: Some(listener), ..self }
    }

    /// Tells its listener.
    pub fn tell(&self, landing: &Landing) {
        self.listener.inspect(|listener| listener(landing));
    }

    /// Lets it ask a dependency bot to rebase. Without that, a bot's branch stays behind.
    #[must_use]
    pub fn with_responder(self, responder: &'a Responder<'a>) -> Self {
        Self { responder: Some(responder), ..self }
    }

    /// Lets it update the child of a squashed parent where the forge's own merge would be wrong.
    #[must_use]
    pub fn with_git(self, git: &'a dyn StackGit) -> Self {
        Self { git: Some(git), ..self }
    }
}
