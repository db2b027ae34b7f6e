//! The requests that no simulated program makes.

use drover_forge::ForgeError;

pub(super) type Reply<T> = Result<T, ForgeError>;

pub(super) const UNMODELLED: ForgeError = ForgeError::Unsupported("do that in the simulation");

/// Methods that answer that they are not modelled.
macro_rules! unmodelled {
    ($($name:ident($($type:ty),*) -> $answer:ty;)*) => {$(
        fn $name(&self, $(_: $type),*) -> $answer {
            Err($crate::process::unmodelled::UNMODELLED.into())
        }
    )*};
}

pub(super) use unmodelled;
