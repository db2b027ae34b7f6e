//! Gitea gives patches only as one unified diff.

use std::collections::HashMap;

use crate::reviews::added_lines;

/// The lines that each file gains, by its path.
pub(super) fn added_by_path(diff: &str) -> HashMap<String, String> {
    let file = |section: &str| {
        let mut header = section.lines().take_while(|line| !line.starts_with("@@"));
        let name = header.find_map(|line| line.strip_prefix("+++ "))?;
        let path = unquoted(name.trim_end_matches('\t')).strip_prefix("b/")?.to_owned();
        Some((path, added_lines(section)))
    };
    diff.split("\ndiff --git ").filter_map(file).collect()
}

/// Git quotes an unusual name as C would.
fn unquoted(name: &str) -> String {
    let Some(inner) = name.strip_prefix('"').and_then(|name| name.strip_suffix('"')) else {
        return name.to_owned();
    };
    let (mut bytes, mut rest) = (Vec::new(), inner.bytes());
    while let Some(byte) = rest.next() {
        bytes.push(match (byte == b'\\').then(|| rest.next()).flatten() {
            None => byte,
            Some(b't') => b'\t',
            Some(b'n') => b'\n',
            Some(first @ b'0'..=b'3') => {
                rest.by_ref().take(2).fold(first & 7, |code, digit| code << 3 | digit & 7)
            }
            Some(other) => other,
        });
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_and_spaced_names_keep_their_own_lines() {
        let diff = "diff --git a/a b b/a b\n+++ b/a b\t\n@@ -0,0 +1 @@\n+diff --git a/x b/x\n\
            diff --git \"a/\\303\\251\" \"b/\\303\\251\"\n+++ \"b/\\303\\251\"\n@@ -0,0 +1 @@\n+two\n";
        let added = added_by_path(diff);
        assert_eq!(added.len(), 2);
        assert_eq!(added["a b"], "diff --git a/x b/x\n");
        assert_eq!(added["é"], "two\n");
    }
}
