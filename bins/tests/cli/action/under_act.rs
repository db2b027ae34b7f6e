//! The action itself, with its YAML, run by `act` on this machine.

use std::path::Path;

use drover_fake_github::{Conclusion, PrState};
use drover_testkit::{GitRepo, Run, Tool};

use super::action;
use crate::stage::{REPO, Stage};

const WORKFLOW: &str = "
on: workflow_dispatch
jobs:
  merge:
    runs-on: here
    steps:
      - id: drover
        uses: acme/drover/.github/actions/drover@v1
        with:
          command: merge
          pr: 38
          label: automerge
          token: ${{ secrets.DROVER_TOKEN }}
          archive: ${{ vars.ARCHIVE }}
          sha256: ${{ vars.SHA256 }}
      - run: echo \"it is $STATE\"; drover --version
        env:
          STATE: ${{ steps.drover.outputs.state }}
";

#[test]
fn it_installs_an_archive_and_merges_only_what_the_label_still_covers() {
    let Some((act, jq)) = Tool::Act.find_or_skip().zip(Tool::Jq.find_or_skip()) else { return };
    let stage = Stage::green();
    let (github, sandbox) = (&stage.github, &stage.sandbox);
    stage.repo(|repo| {
        repo.pr(38).label("automerge");
        repo.open_pr(39, "pushed-later").label("automerge").push();
        repo.pr(39).check("build", Conclusion::Success);
    });
    let project = GitRepo::init(sandbox, "project");
    project.commit(".github/workflows/drover.yml", WORKFLOW);
    sandbox.write("no-cache/action.yml", "runs: {using: composite, steps: []}");
    let lay_out = "mkdir -p source/.github/actions release/bin && cp -R \"$0\" source/.github/actions/drover \
        && ln -s \"$1\"/drover \"$1\"/pr-merge release/bin && tar -czf release.tar.gz release && sha256sum release.tar.gz";
    let binaries = Path::new(env!("CARGO_BIN_EXE_drover")).parent().unwrap();
    let sum = Run::of(sandbox.command("sh").args(["-c", lay_out]).arg(action("")).arg(binaries))
        .success();

    let (root, url) = (sandbox.path().display(), github.url());
    let options = format!(
        "workflow_dispatch --platform here=-self-hosted --action-offline-mode --no-cache-server \
         --container-daemon-socket - --artifact-server-addr 127.0.0.1 --cache-server-addr 127.0.0.1 \
         --local-repository acme/drover@v1={root}/source --local-repository actions/cache@v4={root}/no-cache \
         --secret DROVER_TOKEN={token} --secret GITHUB_TOKEN={token} \
         --var ARCHIVE=file://{root}/release.tar.gz --var SHA256={} --env GITHUB_REPOSITORY={REPO} \
         --env GITHUB_API_URL={url} --env GITHUB_GRAPHQL_URL={url}/graphql --env PR_STATUS_PAGE_URL={url}",
        &sum[..64],
        token = github.token(),
    );
    let path = format!("{}:{}", jq.parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut command = project.command(act);
    // Whatever else act might ask for goes to the fake, which refuses it.
    command.envs([("PATH", &*path), ("ACT_DISABLE_VERSION_CHECK", "1"), ("HTTPS_PROXY", url)]);
    let log = Run::of(command.args(options.split_whitespace())).success();

    assert!(log.contains("it is merged") && log.contains("drover 0."), "{log}");
    assert_eq!(
        stage.repo(|repo| [38, 39].map(|it| repo.pr(it).state)),
        [PrState::Merged, PrState::Open]
    );
    assert!(github.requests().iter().all(|request| request.method != "CONNECT"));
}
