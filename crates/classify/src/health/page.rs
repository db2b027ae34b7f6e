//! What a status site says of the services that can hold up a check.

use drover_facts::{Component, StatusPage};

use super::answer::PageState;

/// The state, and the words for it.
pub(super) fn read(page: &StatusPage, scope: &[String]) -> (PageState, String) {
    let scope = scope.iter().map(|token| token.trim().to_lowercase());
    let scope: Vec<_> = scope.filter(|token| !token.is_empty()).collect();
    let counts = |component: &&Component| {
        let name = component.name.to_lowercase();
        scope.iter().any(|token| name.contains(token))
    };
    let counted: Vec<_> = page.components.iter().filter(counts).collect();
    if counted.is_empty() {
        return (PageState::Unknown, format!("no component matches `{}`", scope.join(",")));
    }

    let is_grave = matches!(page.indicator.as_str(), "major" | "critical");
    let incidents = page.incidents.iter().filter(|incident| {
        let names_one = incident.components.iter().any(|component| counts(&component));
        !matches!(incident.status.as_str(), "resolved" | "postmortem")
            && (names_one || incident.components.is_empty() && is_grave)
    });
    let troubles: Vec<_> = (counted.iter())
        .filter(|component| !matches!(component.status.as_str(), "operational" | ""))
        .map(|component| format!("{}: {}", component.name, component.status))
        .chain(incidents.map(|incident| format!("{} ({})", incident.name, incident.status)))
        .collect();
    if !troubles.is_empty() {
        (PageState::Incident, troubles.join("; "))
    } else if let Some(silent) = counted.iter().find(|component| component.status.is_empty()) {
        (PageState::Unknown, format!("{} has no status", silent.name))
    } else {
        (PageState::Operational, "every component in scope is operational".to_owned())
    }
}
