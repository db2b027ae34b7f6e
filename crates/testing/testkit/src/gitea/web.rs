//! The web interface, for what the API cannot do.

use std::collections::BTreeMap;

use reqwest::blocking::RequestBuilder;
use reqwest::header::{CONTENT_TYPE, COOKIE, SET_COOKIE};

use super::server::PASSWORD;
use super::{Gitea, User};

/// A signed-in browser.
pub(super) struct Browser<'a> {
    gitea: &'a Gitea,
    cookies: BTreeMap<String, String>,
}

impl<'a> Browser<'a> {
    #[track_caller]
    pub(super) fn sign_in(gitea: &'a Gitea, user: &User) -> Self {
        let mut browser = Self { gitea, cookies: BTreeMap::new() };
        browser.post("/user/login", &format!("user_name={}&password={PASSWORD}", user.login));
        // Any page hands out the token that forms need.
        browser.send(gitea.client.get(format!("{}/user/settings", gitea.url())));
        browser
    }

    #[track_caller]
    pub(super) fn post(&mut self, path: &str, form: &str) {
        let request = (self.gitea.client.post(format!("{}{path}", self.gitea.url())))
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
            .header("X-Csrf-Token", self.cookies.get("_csrf").map_or("", String::as_str))
            .body(form.to_owned());
        self.send(request);
    }

    #[track_caller]
    fn send(&mut self, request: RequestBuilder) {
        let cookies = self.cookies.iter().map(|(name, value)| format!("{name}={value}"));
        let request = request.header(COOKIE, cookies.collect::<Vec<_>>().join("; "));
        let response = request.send().and_then(|response| response.error_for_status());
        for cookie in response.expect("gitea accepts the form").headers().get_all(SET_COOKIE) {
            let pair =
                cookie.to_str().ok().and_then(|text| text.split(';').next()?.split_once('='));
            self.cookies.extend(pair.map(|(name, value)| (name.to_owned(), value.to_owned())));
        }
    }
}
