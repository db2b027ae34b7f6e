//! Ways in which a request can go wrong.

use serde_json::json;

use crate::http::{Body, Delivery, Response};
use crate::model::ago;

const TIMED_OUT: &str = "Something went wrong while executing your query. This may be the result \
    of a timeout, or it could be a GitHub bug.";
const LIMIT_EXCEEDED: &str = "API rate limit exceeded for user ID 1.";

/// What goes wrong with a request. It has no effect on the world unless its variant says so.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Fault {
    /// 502 with an HTML page.
    BadGateway,
    /// 504 with a JSON message.
    GatewayTimeout,
    /// 200 with null data and the error of a timeout.
    TimeoutError,
    /// 200 with null data and `RESOURCE_LIMITS_EXCEEDED`.
    ResourceLimits,
    /// The primary limit, resetting in that many seconds: `RATE_LIMITED`, or 403 on REST.
    RateLimited(i64),
    /// Its other spelling: `RATE_LIMIT` with no `data` key, or 429 on REST.
    RateLimit(i64),
    /// The secondary limit.
    SecondaryLimit {
        /// 403 or 429, or 200 for a GraphQL error.
        status: u16,
        /// The seconds in `retry-after`, if it is sent.
        retry_after: Option<u64>,
    },
    /// The limit on posting, which comes as `UNPROCESSABLE`, or as a 422 on REST.
    TooQuickly,
    /// The organisation wants the token authorised for SAML.
    Saml,
    /// The connection closes with no reply.
    Drop,
    /// The request takes effect, and the connection closes half way through the body.
    CutOff,
    /// No reply ever comes.
    Hang,
    /// The request takes effect, and the connection closes with no reply.
    LostReply,
    /// The request takes effect, and the reply is a 502.
    LostReplyBadGateway,
    /// Exactly this reply.
    Raw {
        /// Its status.
        status: u16,
        /// Its headers.
        headers: Vec<(String, String)>,
        /// Its body.
        body: String,
    },
    /// The request takes effect, and text in the reply is replaced.
    Rewrite {
        /// The text to find. JSON is served without spaces.
        from: String,
        /// What takes its place.
        to: String,
    },
}

impl Fault {
    /// A reply with this status and body, labelled as JSON.
    pub fn raw(status: u16, body: &str) -> Self {
        let headers = vec![("content-type".into(), "application/json".into())];
        Self::Raw { status, headers, body: body.into() }
    }

    /// A REST error with this status and message.
    pub fn message(status: u16, message: &str) -> Self {
        Self::raw(status, &json!({ "message": message }).to_string())
    }

    /// Replaces text in the true reply, to serve an enum value or type that the schema lacks.
    pub fn rewrite(from: &str, to: &str) -> Self {
        Self::Rewrite { from: from.into(), to: to.into() }
    }

    /// Decides the outcome, calling `serve` if the request is to take effect.
    pub(crate) fn apply(self, graphql: bool, serve: impl FnOnce() -> Response) -> Delivery {
        let failure = |error| Response::json(200, &json!({ "data": null, "errors": [error] }));
        Delivery::Whole(match self {
            Self::Drop => return Delivery::HangUp,
            Self::Hang => return Delivery::Never,
            Self::CutOff => return Delivery::CutOff(serve()),
            Self::LostReply => {
                serve();
                return Delivery::HangUp;
            }
            Self::LostReplyBadGateway => {
                serve();
                bad_gateway()
            }
            Self::BadGateway => bad_gateway(),
            Self::GatewayTimeout => {
                Response::message(504, "We couldn't respond to your request in time.")
            }
            Self::TimeoutError => failure(json!({ "message": TIMED_OUT })),
            Self::ResourceLimits => failure(json!({
                "type": "RESOURCE_LIMITS_EXCEEDED",
                "path": ["repository"],
                "message": "Resource limits for this query exceeded.",
            })),
            Self::RateLimited(seconds) => spent(rate_limited(graphql), graphql, seconds),
            Self::RateLimit(seconds) if graphql => {
                let error = json!({
                    "type": "RATE_LIMIT",
                    "code": "graphql_rate_limit",
                    "message": "API rate limit already exceeded for user ID 1.",
                });
                spent(Response::json(200, &json!({ "errors": [error] })), graphql, seconds)
            }
            Self::RateLimit(seconds) => {
                spent(Response::message(429, LIMIT_EXCEEDED), false, seconds)
            }
            Self::SecondaryLimit { status, retry_after } => {
                let message = "You have exceeded a secondary rate limit. Please wait a few \
                               minutes before you try again.";
                let response = match status {
                    200 => failure(json!({ "message": message })),
                    _ => Response::message(status, message),
                };
                retry_after.into_iter().fold(response, |it, wait| it.header("retry-after", wait))
            }
            Self::TooQuickly => {
                let error =
                    json!({ "type": "UNPROCESSABLE", "message": "was submitted too quickly" });
                match graphql {
                    true => failure(error),
                    false => Response::json(
                        422,
                        &json!({ "message": "Validation Failed", "errors": [error] }),
                    ),
                }
            }
            Self::Saml => saml(graphql),
            Self::Raw { status, headers, body } => {
                Response { status, headers, body: Body::Bytes(body.into()) }
            }
            Self::Rewrite { from, to } => {
                let mut response = serve();
                if let Body::Bytes(bytes) = &mut response.body {
                    *bytes = String::from_utf8_lossy(bytes).replace(&from, &to).into();
                }
                response
            }
        })
    }
}

pub(crate) fn bad_gateway() -> Response {
    let page = "<html>\r\n<head><title>502 Bad Gateway</title></head>\r\n<body>\r\n\
                <center><h1>502 Bad Gateway</h1></center>\r\n<hr><center>nginx</center>\r\n\
                </body>\r\n</html>\r\n";
    Response::bytes(502, "text/html", page)
}

pub(crate) fn rate_limited(graphql: bool) -> Response {
    if graphql {
        let error = json!({ "type": "RATE_LIMITED", "message": LIMIT_EXCEEDED });
        Response::json(200, &json!({ "data": null, "errors": [error] }))
    } else {
        Response::message(403, LIMIT_EXCEEDED)
    }
}

fn spent(response: Response, graphql: bool, reset_in: i64) -> Response {
    let budget = crate::Budget { limit: 5000, used: 5000, reset_at: ago(-reset_in) };
    crate::serve::with_budget(response, &budget, graphql)
}

fn saml(graphql: bool) -> Response {
    let message = "Resource protected by organization SAML enforcement. You must grant your \
                   Personal Access token access to this organization.";
    let response = if graphql {
        let error = json!({
            "type": "FORBIDDEN",
            "path": ["repository"],
            "extensions": { "saml_failure": true },
            "message": message,
        });
        Response::json(200, &json!({ "data": { "repository": null }, "errors": [error] }))
    } else {
        Response::message(403, message)
    };
    let url = "https://github.com/orgs/acme/sso?authorization_request=A1";
    response.header("x-github-sso", format!("required; url={url}"))
}
