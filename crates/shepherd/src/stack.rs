//! A pull request's place in its stack, with the layers above it too.

use drover_facts::{Layer, PrFacts, PrNumber, PrState, build};
use drover_forge::{ForgeError, Scope};
use drover_gate::{Gate, GateError, Lasting};
use schemars::JsonSchema;
use serde::Serialize;

const MAX_LAYERS: usize = 100;

/// Where a pull request stands.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct StackPlace {
    /// The repository, as `owner/name`.
    pub repo: String,
    /// Whether the repository has native stacks.
    pub available: bool,
    /// The pull request.
    pub pr: PrNumber,
    /// Whether it is a layer of a native stack, or of a chain.
    pub in_stack: bool,
    /// The stack, if it is in one.
    #[serde(flatten)]
    pub stack: Option<StackLayout>,
}

/// A stack, seen from one of its layers.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct StackLayout {
    /// A native stack's number; `None` for a chain.
    pub stack_number: Option<u32>,
    /// How many layers it has.
    pub size: usize,
    /// The branch that it lands on.
    pub base_ref: String,
    /// This layer's place; 1 is the bottom.
    pub position: usize,
    /// Every layer, bottom first. Where a chain forks, layers share a position.
    pub entries: Vec<StackEntry>,
    /// The open layers beneath, which must merge first.
    pub lower_open: Vec<PrNumber>,
    /// The layers beneath that were closed without a merge.
    pub lower_closed_unmerged: Vec<PrNumber>,
    /// Whether there are more layers above than are listed.
    pub truncated: bool,
}

/// One layer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct StackEntry {
    /// Its number.
    pub number: PrNumber,
    /// Its place; 1 is the bottom.
    pub position: usize,
    /// Its state.
    pub state: PrState,
    /// Whether that is merged.
    pub merged: bool,
    /// Its branch.
    pub head_ref: String,
}

/// Reads a pull request's place. A probe that is inconclusive is an error, never "not stacked".
pub fn place_in_stack(gate: &Gate<'_>, number: PrNumber) -> Result<StackPlace, GateError> {
    let forge = gate.forge();
    let facts = gate.read(number)?.facts;
    if let Some(gap) = facts.stack.gap() {
        return Err(ForgeError::Rejected(format!("the stack could not be read: {gap}")).into());
    }
    let is_native = facts.stack.seen().native.is_some();
    let mut layout = StackLayout::of(&facts);
    if !is_native {
        layout.truncated = !add_children(gate, &facts, layout.position, &mut layout.entries)?;
        layout.entries.sort_by_key(|entry| entry.position);
        layout.size = layout.entries.len();
    }
    let in_stack = is_native || layout.size > 1;
    Ok(StackPlace {
        repo: facts.repository.name_with_owner.clone(),
        available: is_native || forge.has_native_stacks()?,
        pr: number,
        in_stack,
        stack: in_stack.then_some(layout),
    })
}

impl StackLayout {
    /// The layers that the facts name: all of a native stack, and a chain up to this pull request.
    pub fn of(facts: &PrFacts) -> Self {
        let (stack, own) = (facts.stack.seen(), layer(facts));
        let native_above = stack.native.iter().flat_map(|native| &native.above);
        let layers = stack.below.iter().chain([&own]).chain(native_above);
        let entries: Vec<_> = layers.zip(1..).map(|(layer, place)| entry(layer, place)).collect();
        let below =
            |state| stack.below.iter().filter(|it| it.state == state).map(|it| it.number).collect();
        Self {
            stack_number: stack.native.as_ref().map(|native| native.number),
            size: entries.len(),
            base_ref: facts.trunk().to_owned(),
            position: stack.below.len() + 1,
            entries,
            lower_open: below(PrState::Open),
            lower_closed_unmerged: below(PrState::Closed),
            truncated: false,
        }
    }
}

/// Adds the open pull requests that stand on `parent`, and theirs. Says whether that was all.
fn add_children(
    gate: &Gate<'_>,
    parent: &PrFacts,
    position: usize,
    entries: &mut Vec<StackEntry>,
) -> Result<bool, ForgeError> {
    let (forge, branch) = (gate.forge(), &parent.head_ref);
    let children = if parent.is_fork { Vec::new() } else { forge.open_pulls(Some(branch))? };
    if children.is_empty() || gate.lasts(branch).map(Lasting::if_known).transpose()?.is_some() {
        return Ok(true);
    }
    for child in children {
        if entries.iter().any(|entry| entry.number == child.number) {
            continue;
        }
        if entries.len() >= MAX_LAYERS {
            return Ok(false);
        }
        let child = forge.pull_request(child.number, Scope::Conversation)?;
        entries.push(entry(&layer(&child), position + 1));
        if !add_children(gate, &child, position + 1, entries)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn layer(facts: &PrFacts) -> Layer {
    build!(Layer { number: facts.number, state: facts.state, head_ref: facts.head_ref.clone() })
}

fn entry(layer: &Layer, position: usize) -> StackEntry {
    let Layer { number, state, .. } = *layer;
    StackEntry {
        number,
        position,
        state,
        merged: state == PrState::Merged,
        head_ref: layer.head_ref.clone(),
    }
}
