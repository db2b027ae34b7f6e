//! What both adapters need to read reviews.

use drover_facts::one_line;

use crate::{ForgeError, RepoName};

/// The lines that a patch's hunks add.
pub(crate) fn added_lines(patch: &str) -> String {
    let hunks = patch.lines().skip_while(|line| !line.starts_with("@@"));
    hunks.filter_map(|line| line.strip_prefix('+')).flat_map(|line| [line, "\n"]).collect()
}

/// The parts of a file's path, unless in a URL they would name something else.
pub(crate) fn path_parts(path: &str) -> Option<Vec<&str>> {
    let parts: Vec<&str> = path.split('/').collect();
    parts.iter().all(|part| !matches!(*part, "" | "." | "..")).then_some(parts)
}

/// The organisation and the name of a team.
pub(crate) fn team_name<'a>(
    team: &'a str,
    repo: &'a RepoName,
) -> Result<(&'a str, &'a str), ForgeError> {
    match path_parts(team.trim().trim_start_matches('@')).as_deref() {
        Some(&[name]) => Ok((repo.owner(), name)),
        Some(&[organisation, name]) => Ok((organisation, name)),
        _ => Err(ForgeError::Rejected(format!("`{}` is no team; write org/team", one_line(team)))),
    }
}

pub(crate) fn no_team(organisation: &str, name: &str) -> ForgeError {
    let cure = "check its name, and that the token may read the organisation";
    ForgeError::Rejected(format!("the team {organisation}/{name} was not found; {cure}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_is_no_added_line_and_a_line_that_looks_like_one_is() {
        let patch = "--- a/x\n+++ b/x\n@@ -1 +1,2 @@\n-old\n+new\n+++ b/y\n same\n";
        assert_eq!(added_lines(patch), "new\n++ b/y\n");
    }

    #[test]
    fn a_path_cannot_climb_out_of_its_resource() {
        assert_eq!(path_parts(".github/a b.yml"), Some(vec![".github", "a b.yml"]));
        for path in ["", "/etc", "a/../b", "a//b"] {
            assert_eq!(path_parts(path), None, "{path}");
        }
    }
}
