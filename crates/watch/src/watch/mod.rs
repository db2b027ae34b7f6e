//! The wait for checks, a merge or a change.

mod durable;
mod options;
mod row;
mod run;

pub use self::durable::MonitorRun;
pub use self::options::WatchOptions;
pub use self::row::Row;
pub use self::run::Watch;
