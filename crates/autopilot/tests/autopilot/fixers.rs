//! What the fixers of a run share.

use chrono::TimeDelta;
use drover_autopilot::machine::{Fixers, Slot};
use drover_autopilot::{Attempt, Fix, FixError, LoopOptions, ModelFault, ModelFaultKind};

use crate::case::now;

pub(crate) fn failing(kind: ModelFaultKind) -> Attempt {
    let fault = ModelFault { kind, detail: "it said so".into() };
    Attempt { outcome: Err(FixError::Model(fault)), cost_usd: None, transcript: None }
}

#[test]
fn a_limit_pauses_all_for_longer_each_time_and_one_alone_tries_again() {
    let (options, mut fixers) = (LoopOptions { jobs: 3, ..Default::default() }, Fixers::default());
    let minute = |minutes| now() + TimeDelta::minutes(minutes);
    let limited = failing(ModelFaultKind::UsageLimit);
    let good = Attempt { outcome: Ok(Fix::default()), cost_usd: Some(0.5), transcript: None };
    (0..3).for_each(|_| fixers.begin(None));
    assert_eq!(fixers.slot(&options, 9, now()), Slot::Busy);
    for attempt in [&limited, &limited, &good] {
        fixers.end(attempt, None, &options, now());
    }
    assert!(matches!(fixers.slot(&options, 9, minute(4)), Slot::Paused(_)));
    assert_eq!(fixers.slot(&options, 9, minute(5)), Slot::Free { committed_usd: 0.5, rounds: 3 });

    fixers.begin(None);
    assert_eq!(fixers.slot(&options, 9, minute(5)), Slot::Busy);
    fixers.end(&limited, None, &options, minute(5));
    assert!(matches!(fixers.slot(&options, 9, minute(14)), Slot::Paused(_)));

    fixers.begin(None);
    fixers.end(&good, None, &options, minute(16));
    fixers.begin(None);
    assert_eq!(fixers.slot(&options, 9, minute(16)), Slot::Free { committed_usd: 1.0, rounds: 2 });
}
