//! Instants, and their spellings.

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, SecondsFormat, Utc};

/// An instant.
pub type Time = DateTime<Utc>;

/// The instant as forges write it: `2026-03-01T09:30:00Z`.
pub fn format_time(time: Time) -> String {
    time.to_rfc3339_opts(SecondsFormat::AutoSi, true)
}

/// Reads any spelling that has one meaning. A time with no zone is UTC.
///
/// `01/02/2026` gives `None`, since it is January for some writers and February for others.
pub fn parse_time(text: &str) -> Option<Time> {
    let text = text.trim();
    if let Ok(time) = DateTime::parse_from_rfc3339(text).or(DateTime::parse_from_rfc2822(text)) {
        return Some(time.to_utc());
    }
    // chrono would take the `01` of `01/02/03` for a year.
    if !text.get(..4)?.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let text = text.to_ascii_uppercase().replace('/', "-");
    let text = text.trim_end_matches(" UTC").trim_end_matches(" GMT").replacen(' ', "T", 1);
    ["%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%dT%H:%M", "%Y%m%dT%H%M%S"]
        .into_iter()
        .find_map(|layout| {
            let zoned = DateTime::parse_from_str(&text, &format!("{layout} %#z"));
            let plain = NaiveDateTime::parse_from_str(&text, layout);
            zoned.map(|time| time.to_utc()).or(plain.map(|time| time.and_utc())).ok()
        })
        .or_else(|| {
            let date = NaiveDate::parse_from_str(&text, "%Y-%m-%d").ok()?;
            Some(date.and_time(NaiveTime::MIN).and_utc())
        })
}
