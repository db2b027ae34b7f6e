//! What merging is given to work with.

use drover_forge::Forge;
use drover_gate::Gate;

use crate::lane::Lanes;
use crate::options::MergeOptions;

/// Lands the pull requests of one repository.
pub struct Shepherd<'a> {
    pub(crate) gate: &'a Gate<'a>,
    pub(crate) forge: &'a dyn Forge,
    pub(crate) lanes: Lanes,
    pub(crate) options: MergeOptions,
}

impl<'a> Shepherd<'a> {
    /// A shepherd that has done nothing yet.
    pub fn new(gate: &'a Gate<'a>, lanes: Lanes, options: MergeOptions) -> Self {
        Self { gate, forge: gate.forge(), lanes, options }
    }
}
