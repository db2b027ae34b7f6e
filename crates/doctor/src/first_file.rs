//! A first `sdlc.yaml`.

use drover_facts::listed;
use drover_gate::Settings;
use drover_shepherd::method;

use crate::survey::Survey;

/// What was found, as settings. Whatever would widen Drover's powers is left as a comment.
pub fn first_file(survey: &Survey, fixer: Option<&str>, verify: Option<&str>) -> String {
    let usual = Settings::default();
    let has_ci = survey.ci_sources(&usual).is_ok_and(|sources| !sources.is_empty());
    let bots = survey.bots_seen(&usual);
    let method = method(&survey.access.base, None).ok();
    let lines = [
        Some(
            "# Drover reads this from the base of each pull request, so merge it there.".to_owned(),
        ),
        Some("drover:".to_owned()),
        Some(format!("  checks: {{expect: {}}}", if has_ci { "always" } else { "auto" })),
        (!bots.is_empty()).then(|| {
            format!(
                "  # reviewers: [{}]  # to await them even before they start",
                listed(bots, usize::MAX)
            )
        }),
        Some("  merge:".to_owned()),
        method.map(|method| format!("    method: {}", method.as_str())),
        Some("    authority: none  # ask or auto lets pr-loop merge".to_owned()),
        Some("  # loop:".to_owned()),
        Some(format!("  #   fixer: {}", fixer.unwrap_or("claude"))),
        Some(format!("  #   verify: {}", verify.unwrap_or("make test"))),
    ];
    lines.into_iter().flatten().map(|line| line + "\n").collect()
}
