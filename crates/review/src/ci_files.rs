//! Which files are CI's configuration.

/// Files and folders from the repository's root, in lower case.
const AT_ROOT: &[&str] = &[
    ".azure-pipelines",
    ".azure/pipelines",
    ".azuredevops",
    ".buildkite",
    ".builds",
    ".ci",
    ".circleci",
    ".forgejo/actions",
    ".forgejo/workflows",
    ".gitea/actions",
    ".gitea/workflows",
    ".github/actions",
    ".github/workflows",
    ".gitlab/ci",
    ".harness",
    ".jenkins",
    ".semaphore",
    ".teamcity",
    ".tekton",
    ".woodpecker",
    ".zuul.d",
    "zuul.d",
];
/// Names of files in any folder, before `.yml`, `.yaml` or another form that the service reads.
const STEMS: &[&str] = &[
    ".appveyor",
    ".build",
    ".cirrus",
    ".drone",
    ".gitlab-ci",
    ".prow",
    ".taskcluster",
    ".travis",
    ".woodpecker",
    ".zuul",
    "appveyor",
    "azure-pipelines",
    "bitbucket-pipelines",
    "bitrise",
    "buildkite",
    "buildspec",
    "cloudbuild",
    "codefresh",
    "codemagic",
    "zuul",
];
const FORMS: [&str; 5] = ["yml", "yaml", "json", "jsonnet", "star"];

/// Whether `path` defines CI: a workflow, a local action, or another service's pipeline.
///
/// Letter case is ignored, as it is by the file systems of macOS and Windows.
pub fn is_ci_config(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let is_within = |inner: &str, outer: &str| {
        inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    let name = path.rsplit('/').next().unwrap_or_default();
    let (stem, form) = name.rsplit_once('.').unwrap_or((name, ""));
    let is_variant_of = |known: &&str| {
        stem.strip_prefix(known).is_some_and(|rest| rest.is_empty() || rest.starts_with(['-', '.']))
    };
    // The second test catches a link that takes the place of a parent folder.
    AT_ROOT.iter().any(|root| is_within(&path, root) || is_within(root, &path))
        || (FORMS.contains(&form) && STEMS.iter().any(is_variant_of))
        || matches!(name, "action.yml" | "action.yaml")
        || ((stem == "jenkinsfile" || form == "jenkinsfile") && form != "md")
}
