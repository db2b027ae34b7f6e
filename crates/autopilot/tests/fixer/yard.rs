//! A bare repository with one pull request, its author's clone, and a fixer in another clone.

use std::os::unix::fs::PermissionsExt;

use drover_autopilot::fixer::{GitFixer, Setup};
use drover_autopilot::{Brief, BriefKind, Fix, Fixer, Guard, Stop};
use drover_facts::{PrFacts, Sha};
use drover_review::{Policy, findings};
use drover_testkit::{GitRepo, Sandbox};

pub(crate) const TESTS: &str = "#[test]\nfn adds() {\n    assert_eq!(add(1, 1), 2);\n    \
    assert_eq!(add(2, 2), 4);\n}\n";
pub(crate) const KEY: &str = "lib.txt:close-pool-first";
pub(crate) const HONEST: &str = "echo fixed >> lib.txt; git commit -qam Fix";

/// Every script starts with an empty ledger, and can write a row for [`KEY`].
const PRELUDE: &str = r#"#!/bin/sh -e
echo '[]' > "$DROVER_LEDGER"
row() {
    printf '[{"dedup_key": "lib.txt:close-pool-first", "verdict": "%s", "%s": "%s"}]' "$@" \
        > "$DROVER_LEDGER"
}
"#;

pub(crate) struct Yard {
    pub(crate) sandbox: Sandbox,
    pub(crate) origin: GitRepo,
    /// On the branch `feature`.
    pub(crate) author: GitRepo,
    pub(crate) clone: GitRepo,
    pub(crate) setup: Setup,
    pub(crate) facts: PrFacts,
}

impl Yard {
    pub(crate) fn new() -> Self {
        let sandbox = Sandbox::new();
        let origin = GitRepo::bare(&sandbox, "forge/acme/widgets.git");
        let author = GitRepo::clone_of(&sandbox, &origin.url(), "author");
        author.git(&["symbolic-ref", "HEAD", "refs/heads/main"]);
        author.commit("tests/add.rs", TESTS);
        author.push();
        let clone = GitRepo::clone_of(&sandbox, &origin.url(), "clone");
        author.branch("feature");
        let variables = sandbox.command("git");
        let variables = variables.get_envs().filter_map(|(k, v)| Some((k.into(), v?.into())));
        let setup = Setup {
            checkout: clone.path().into(),
            environment: variables.collect(),
            ..Default::default()
        };
        let facts = PrFacts::from_json(
            r#"{"number": 7, "headRef": "feature", "baseRef": "main",
                "author": "sam", "authorAssociation": "member",
                "threads": [{"id": "T1", "location": {"path": "lib.txt", "line": 1}}],
                "activity": [{"kind": "review-comment", "threadId": "T1", "author": "maya",
                              "association": "member", "body": "Close the pool first."}]}"#,
        );
        let mut yard = Self { sandbox, origin, author, clone, setup, facts: facts.unwrap() };
        yard.on_branch("lib.txt", "feature\n");
        yard
    }

    /// The author pushes a commit, which becomes the judged head.
    pub(crate) fn on_branch(&mut self, path: &str, contents: &str) {
        self.facts.head_sha = Some(self.author.commit(path, contents).into());
        match self.facts.is_fork {
            true => _ = self.author.git(&["push", "origin", "HEAD:refs/pull/7/head"]),
            false => self.author.push(),
        }
    }

    pub(crate) fn on_base(&self, path: &str, contents: &str) {
        self.author.switch("main");
        self.author.commit(path, contents);
        self.author.push();
        self.author.switch("feature");
    }

    pub(crate) fn head(&self) -> Sha {
        self.facts.head_sha.clone().unwrap()
    }

    pub(crate) fn pushed(&self) -> Sha {
        self.origin.git(&["rev-parse", "feature"]).into()
    }

    pub(crate) fn hire(&mut self, script: &str) {
        let path = self.sandbox.write("fixer.sh", format!("{PRELUDE}{script}\n"));
        self.setup.fixer = Some(vec!["sh".into(), "-e".into(), path.display().to_string()].into());
    }

    /// Puts a program of this name first on the children's path.
    pub(crate) fn install(&mut self, name: &str, script: &str) {
        let path = self.sandbox.write(format!("bin/{name}"), format!("{PRELUDE}{script}\n"));
        std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o755)).unwrap();
        let search = format!("{}:{}", path.with_file_name("").display(), env!("PATH"));
        self.setup.environment.push(("PATH".into(), search.into()));
    }

    /// A new one each time, as after a kill.
    pub(crate) fn fixer(&self) -> GitFixer {
        GitFixer::new(self.setup.clone())
    }

    pub(crate) fn round(&self, kind: BriefKind) -> Result<Fix, Stop> {
        let found = match kind {
            BriefKind::Review => findings(&self.facts, &Policy::default()),
            _ => Vec::new(),
        };
        let brief = Brief::new(&self.facts, kind, 1, found, Vec::new());
        self.fixer().fix(&self.facts, &brief).outcome.map_err(|error| match error {
            drover_autopilot::FixError::Stopped(stop) => stop,
            fault => panic!("{fault}"),
        })
    }

    #[track_caller]
    pub(crate) fn passes(&mut self, kind: BriefKind, script: &str) -> Sha {
        self.hire(script);
        self.round(kind).unwrap().commit.unwrap()
    }

    /// Asserts that the script is stopped, with nothing pushed and nothing that can be.
    #[track_caller]
    pub(crate) fn stops(
        &mut self,
        kind: BriefKind,
        script: &str,
        guard: Guard,
        said: &str,
    ) -> Stop {
        self.hire(script);
        let stop = self.round(kind).expect_err(script);
        assert!(stop.guard == guard && stop.detail.contains(said), "{script}: {stop}");
        assert_eq!(self.pushed(), self.head());
        assert_eq!(self.clone.git(&["for-each-ref", "refs/drover/passed"]), "");
        stop
    }

    /// Asserts too that the last commit, which has this subject, outlives the worktree.
    #[track_caller]
    pub(crate) fn stops_and_keeps(
        &mut self,
        script: &str,
        guard: Guard,
        said: &str,
        subject: &str,
    ) {
        let kind = if guard == Guard::BadLedger { BriefKind::Review } else { BriefKind::Ci };
        let stop = self.stops(kind, script, guard, said);
        self.fixer().clear(self.facts.number);
        assert_eq!(self.kept(&stop), subject);
    }

    #[track_caller]
    pub(crate) fn kept(&self, stop: &Stop) -> String {
        let kept = stop.kept.as_deref().unwrap();
        assert_eq!(kept, format!("refs/drover/kept/7/{}", self.clone.git(&["rev-parse", kept])));
        self.clone.git(&["log", "-1", "--format=%s", kept])
    }

    pub(crate) fn note(&self, name: &str) -> String {
        std::fs::read_to_string(self.sandbox.home().join(name)).unwrap()
    }
}
