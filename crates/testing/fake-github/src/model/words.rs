//! GitHub's enumerations.

macro_rules! words {
    ($(#[$doc:meta] $name:ident { $($variant:ident = $text:literal,)+ })+) => {$(
        #[$doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $name {
            $(#[doc = concat!("`", $text, "`")] $variant,)+
        }

        impl $name {
            /// The GraphQL spelling.
            pub fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)+
                }
            }

            /// The REST spelling.
            pub fn lower(self) -> String {
                self.word().to_ascii_lowercase()
            }

            /// Reads either spelling.
            pub fn parse(text: &str) -> Option<Self> {
                [$(Self::$variant),+].into_iter().find(|it| it.word().eq_ignore_ascii_case(text))
            }
        }
    )+};
}

words! {
    /// How a check run ended.
    Conclusion {
        Success = "SUCCESS", Neutral = "NEUTRAL", Skipped = "SKIPPED", Stale = "STALE",
        Cancelled = "CANCELLED", TimedOut = "TIMED_OUT", Failure = "FAILURE",
        StartupFailure = "STARTUP_FAILURE", ActionRequired = "ACTION_REQUIRED",
    }
    /// How far a check run has come.
    CheckStatus {
        Requested = "REQUESTED", Queued = "QUEUED", Pending = "PENDING", Waiting = "WAITING",
        InProgress = "IN_PROGRESS", Completed = "COMPLETED",
    }
    /// The state of a commit status.
    StatusState {
        Success = "SUCCESS", Expected = "EXPECTED", Pending = "PENDING", Failure = "FAILURE",
        Error = "ERROR",
    }
    /// The state of a pull request.
    PrState { Open = "OPEN", Closed = "CLOSED", Merged = "MERGED", }
    /// Whether a pull request conflicts.
    Mergeable { Mergeable = "MERGEABLE", Conflicting = "CONFLICTING", Unknown = "UNKNOWN", }
    /// `mergeStateStatus`.
    MergeState {
        Clean = "CLEAN", HasHooks = "HAS_HOOKS", Unstable = "UNSTABLE", Blocked = "BLOCKED",
        Behind = "BEHIND", Dirty = "DIRTY", Draft = "DRAFT", Unknown = "UNKNOWN",
    }
    /// `reviewDecision`.
    ReviewDecision {
        Approved = "APPROVED", ChangesRequested = "CHANGES_REQUESTED",
        ReviewRequired = "REVIEW_REQUIRED",
    }
    /// The verdict of a review.
    ReviewState {
        Pending = "PENDING", Commented = "COMMENTED", Approved = "APPROVED",
        ChangesRequested = "CHANGES_REQUESTED", Dismissed = "DISMISSED",
    }
    /// A way to merge.
    MergeMethod { Merge = "MERGE", Squash = "SQUASH", Rebase = "REBASE", }
    /// An author's tie to a repository.
    Association {
        Owner = "OWNER", Member = "MEMBER", Collaborator = "COLLABORATOR",
        Contributor = "CONTRIBUTOR", FirstTimeContributor = "FIRST_TIME_CONTRIBUTOR",
        FirstTimer = "FIRST_TIMER", Mannequin = "MANNEQUIN", None = "NONE",
    }
    /// What the caller may do in a repository, least first.
    Permission {
        Read = "READ", Triage = "TRIAGE", Write = "WRITE", Maintain = "MAINTAIN", Admin = "ADMIN",
    }
    /// The state of a merge queue entry.
    QueueState {
        Queued = "QUEUED", AwaitingChecks = "AWAITING_CHECKS", Mergeable = "MERGEABLE",
        Unmergeable = "UNMERGEABLE", Locked = "LOCKED",
    }
}

impl Conclusion {
    /// Whether it satisfies a required check.
    pub fn passes(self) -> bool {
        matches!(self, Self::Success | Self::Neutral | Self::Skipped)
    }
}
