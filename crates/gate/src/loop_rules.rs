//! The compound values of `drover.loop`.

use std::str::FromStr;

use drover_config::PathPattern;
use schemars::JsonSchema;
use serde::Deserialize;

/// `drover.loop.changelog`.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Changelog {
    /// The file, or the folder of entries, that must gain a line.
    pub path: PathPattern,
    /// The paths whose change calls for an entry; by default any.
    #[serde(default)]
    pub when: Vec<PathPattern>,
    /// The label that waives it.
    pub unless_label: Option<String>,
}

/// `drover.loop.hosted_ci`.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HostedCi {
    /// The comment that starts it.
    pub comment: String,
    /// The check or workflow that must then succeed.
    pub check: String,
}

/// An amount of US dollars, such as `20`, `2.50` or `$20`.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "Amount")]
pub struct Dollars(f64);

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "an amount of dollars, such as 20")]
enum Amount {
    Number(f64),
    Text(String),
}

/// The text is no amount.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("write the budget as an amount of dollars, such as 20 or 2.50")]
pub struct InvalidDollars;

impl FromStr for Dollars {
    type Err = InvalidDollars;

    fn from_str(text: &str) -> Result<Self, InvalidDollars> {
        let amount = text.trim().trim_start_matches('$').parse::<f64>().ok();
        amount.filter(|it| it.is_finite() && *it >= 0.0).map(Self).ok_or(InvalidDollars)
    }
}

impl TryFrom<Amount> for Dollars {
    type Error = InvalidDollars;

    fn try_from(amount: Amount) -> Result<Self, InvalidDollars> {
        match amount {
            Amount::Number(number) => number.to_string().parse(),
            Amount::Text(text) => text.parse(),
        }
    }
}

impl From<Dollars> for f64 {
    fn from(dollars: Dollars) -> Self {
        dollars.0
    }
}
