//! What a forge can be asked, one job to a trait.

mod changes;
mod ci;
mod comments;
mod landing;
mod opening;
mod probe;
mod pulls;
mod reviews;

pub use changes::*;
pub use ci::*;
pub use comments::*;
pub use landing::*;
pub use opening::*;
pub use probe::*;
pub use pulls::*;
pub use reviews::*;

/// A whole adapter, for callers that choose the forge at run time.
///
/// It gains traits from release to release, so only this crate implements it. Write your own
/// functions against the few traits that they use.
pub trait Forge:
    ReadPulls
    + ReadFleet
    + OpenPulls
    + Probe
    + ReadLanding
    + ReadChanges
    + ReadCi
    + WriteCi
    + WriteComments
    + WriteLanding
    + ReadReviews
    + WriteReviews
    + Send
    + Sync
    + sealed::Sealed
{
}

impl<T: sealed::Sealed> Forge for T where
    T: ReadPulls
        + ReadFleet
        + OpenPulls
        + Probe
        + ReadLanding
        + ReadChanges
        + ReadCi
        + WriteCi
        + WriteComments
        + WriteLanding
        + ReadReviews
        + WriteReviews
        + Send
        + Sync
{
}

/// Open only to Drover's own simulation, and no part of the public interface.
#[doc(hidden)]
pub mod sealed {
    pub trait Sealed {}

    #[cfg(feature = "github")]
    impl Sealed for crate::GitHub {}
    #[cfg(feature = "gitea")]
    impl Sealed for crate::Gitea {}
}
