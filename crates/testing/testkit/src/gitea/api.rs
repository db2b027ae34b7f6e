//! The server's users and its API.

use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use reqwest::blocking::{Client, RequestBuilder};
use serde_json::{Value, json};

use super::server::{ADMIN, PASSWORD, Server};
use crate::Tool;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(120);

/// One server, shared by the tests of a process. It and its files go when the process ends.
#[derive(Debug)]
pub struct Gitea {
    /// Owns every repository, and opens its pull requests.
    pub owner: User,
    /// May write to every repository.
    pub reviewer: User,
    /// Has an account and no rights.
    pub outsider: User,
    /// Administers the site.
    pub admin: User,
    server: Server,
    pub(super) client: Client,
}

/// An account, with a token for it.
#[derive(Clone, Debug, Default)]
pub struct User {
    /// The account's name.
    pub login: String,
    /// An API token.
    pub token: String,
}

/// An answer from the API.
#[derive(Debug)]
pub struct Reply {
    /// The HTTP status.
    pub status: u16,
    /// The body, as a JSON string if it was not JSON.
    pub body: Value,
}

impl Gitea {
    /// The process's server, started on first use. `None` means that the test is
    /// [skipped](Tool::find_or_skip).
    #[track_caller]
    pub fn shared() -> Option<&'static Self> {
        static SHARED: OnceLock<Gitea> = OnceLock::new();
        let program = Tool::Gitea.find_or_skip()?;
        Some(SHARED.get_or_init(|| Self::start(&program, "")))
    }

    /// A second server, which looks for a conflict only when asked about a pull request. The usual one
    /// checks every open one after each merge, which takes most of a fleet's time.
    #[track_caller]
    pub fn for_fleets() -> Option<&'static Self> {
        const SETTINGS: &str = "[repository.pull-request]\nDELAY_CHECK_FOR_INACTIVE_DAYS = 0\n";
        static SHARED: OnceLock<Gitea> = OnceLock::new();
        let program = Tool::Gitea.find_or_skip()?;
        Some(SHARED.get_or_init(|| Self::start(&program, SETTINGS)))
    }

    /// The value for `GITEA_URL`, with no final slash.
    pub fn url(&self) -> &str {
        &self.server.url
    }

    /// Where the server keeps its files, `gitea.log` among them.
    pub fn folder(&self) -> &Path {
        &self.server.folder
    }

    /// A new account. No other test of the process may use the same login.
    #[track_caller]
    pub fn user(&self, login: &str) -> User {
        let account = json!({
            "username": login,
            "email": format!("{login}@example.com"),
            "password": PASSWORD,
            "must_change_password": false,
        });
        self.api(&self.admin, "POST", "/admin/users", account).ok();
        self.token(login, &["all"])
    }

    /// An existing account, with a new token that has only these scopes.
    #[track_caller]
    pub fn token(&self, login: &str, scopes: &[&str]) -> User {
        static ISSUED: AtomicU32 = AtomicU32::new(0);
        let name = format!("token-{}", ISSUED.fetch_add(1, Ordering::Relaxed));
        let request = self
            .request("POST", &format!("/users/{login}/tokens"))
            .basic_auth(login, Some(PASSWORD))
            .json(&json!({"name": name, "scopes": scopes}));
        User { login: login.to_owned(), token: text(&Reply::to(request).ok()["sha1"]) }
    }

    /// Calls `path` under `/api/v1`. A null `body` is not sent.
    #[track_caller]
    pub fn api(&self, user: &User, method: &str, path: &str, body: Value) -> Reply {
        let request = self.request(method, path).bearer_auth(&user.token);
        Reply::to(match body {
            Value::Null => request,
            body => request.json(&body),
        })
    }

    fn start(program: &Path, settings: &str) -> Self {
        let client = http_client();
        let mut gitea = Self {
            owner: User::default(),
            reviewer: User::default(),
            outsider: User::default(),
            admin: User::default(),
            server: Server::start(program, settings, &client),
            client,
        };
        gitea.admin = gitea.token(ADMIN, &["all"]);
        gitea.owner = gitea.user("olive");
        gitea.reviewer = gitea.user("rex");
        gitea.outsider = gitea.user("sam");
        gitea
    }

    fn request(&self, method: &str, path: &str) -> RequestBuilder {
        let method = method.parse().expect("an HTTP method");
        let url = format!("{}/api/v1{path}", self.url());
        self.client.request(method, url)
    }
}

/// A client for plain HTTP on loopback, which follows no redirect.
pub fn http_client() -> Client {
    _ = drover_fake_github::tls_provider().install_default();
    let builder = Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
    builder.tls_certs_only([]).timeout(REQUEST_TIMEOUT).build().expect("an HTTP client")
}

impl Reply {
    /// Asserts success and returns the body.
    #[track_caller]
    pub fn ok(self) -> Value {
        assert!((200..300).contains(&self.status), "gitea said {self:?}");
        self.body
    }

    #[track_caller]
    fn to(request: RequestBuilder) -> Self {
        let response = request.send().expect("gitea answers");
        let status = response.status().as_u16();
        let body = response.text().expect("gitea sends a whole body");
        Self { status, body: serde_json::from_str(&body).unwrap_or(Value::String(body)) }
    }
}

#[track_caller]
pub(super) fn text(value: &Value) -> String {
    value.as_str().expect("a JSON string").to_owned()
}

#[track_caller]
pub(super) fn number(value: &Value) -> u64 {
    value.as_u64().expect("a JSON number")
}
