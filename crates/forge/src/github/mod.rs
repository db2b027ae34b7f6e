//! The GitHub adapter.

mod changes;
mod ci;
mod comments;
mod compare;
mod document;
mod graphql;
mod landing;
mod opening;
mod pages;
mod probe;
mod reactions;
mod read;
mod rest;
mod reviews;
mod wire;

use std::sync::Mutex;

use url::Url;

use crate::http::Http;
use crate::{Connection, RepoName};

/// One repository on GitHub or a GitHub Enterprise server.
pub struct GitHub {
    http: Http,
    graphql_url: Url,
    repo: RepoName,
    /// The fields that this host has said it does not have.
    lacked: Mutex<Vec<&'static str>>,
    load: read::Load,
}

impl GitHub {
    /// An adapter for `repo`. Nothing is sent until it is asked something.
    pub fn new(connection: Connection, repo: RepoName) -> Self {
        let graphql_url = connection.graphql_url.clone().unwrap_or_else(|| {
            let mut url = connection.api_url.clone();
            let root = url.path().trim_end_matches('/').trim_end_matches("/v3").to_owned();
            url.set_path(&format!("{root}/graphql"));
            url
        });
        Self {
            http: Http::new(connection),
            graphql_url,
            repo,
            lacked: Mutex::default(),
            load: read::Load::default(),
        }
    }
}

crate::adapter::impl_forge!(GitHub);
