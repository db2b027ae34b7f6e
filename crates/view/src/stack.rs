//! A stack, as it stands.

use drover_shepherd::{StackEntry, StackPlace};

/// Its layers from the top down, and the branch that it lands on.
pub fn stack(place: &StackPlace) -> Vec<String> {
    let Some(stack) = &place.stack else {
        return vec![format!("#{} is not in a stack.", place.pr)];
    };
    let layer = |StackEntry { number, position, state, head_ref, .. }: &StackEntry| {
        let mark = if *number == place.pr { '>' } else { ' ' };
        format!(
            "{mark} {position:>2}  #{number} {head_ref} ({})",
            format!("{state:?}").to_lowercase()
        )
    };
    let next = match (stack.lower_closed_unmerged.first(), stack.lower_open.first()) {
        (Some(closed), _) => format!(
            "Next: #{closed} beneath it was closed; reopen that, or give #{} another base",
            place.pr
        ),
        (_, Some(lowest)) => format!("Next: #{lowest} must merge first"),
        _ => "Nothing beneath it is open.".to_owned(),
    };
    let more = stack.truncated.then(|| "      (more layers above)".to_owned());
    more.into_iter()
        .chain(stack.entries.iter().rev().map(layer))
        .chain([format!("      {}", stack.base_ref), next])
        .collect()
}
