//! A status site. It is no forge, so it is reached with a client that knows no token.

use std::io::Read;
use std::time::Duration;

use drover_facts::{Component, Incident, StatusPage, build};

use serde::Deserialize;
use url::Url;

use crate::ForgeError;
use crate::http::{Route, root_cause};

const MAX_BYTES: u64 = 4 << 20;

#[derive(Deserialize)]
struct Summary {
    status: Option<Status>,
    components: Vec<Component>,
    incidents: Option<Vec<Incident>>,
}

#[derive(Deserialize)]
struct Status {
    indicator: Option<String>,
}

/// Reads a Statuspage `summary.json` once, over HTTPS unless it is on this machine.
/// A redirect is not followed.
pub fn read_status_page(url: &Url, timeout: Duration) -> Result<StatusPage, ForgeError> {
    let route = Route::to(url);
    if !(route.is_secure || route.is_local && url.scheme() == "http") {
        return Err(ForgeError::Rejected("the status page must use https".to_owned()));
    }
    let response = (route.client()?.get(url.clone()).timeout(timeout).send())
        .map_err(|error| ForgeError::Unreachable(root_cause(&error.without_url())))?;
    let unusable = |why: String| ForgeError::Rejected(format!("the status page {why}"));
    if !response.status().is_success() {
        return Err(unusable(format!("answered HTTP {}", response.status().as_u16())));
    }
    let body = std::io::BufReader::new(response.take(MAX_BYTES));
    let summary: Summary = serde_json::from_reader(body)
        .map_err(|error| unusable(format!("is not a summary ({error})")))?;
    Ok(build!(StatusPage {
        indicator: summary.status.and_then(|status| status.indicator).unwrap_or_default(),
        components: summary.components,
        incidents: summary.incidents.unwrap_or_default(),
    }))
}
