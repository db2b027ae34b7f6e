//! The running fake, as a test holds it.

use std::io;
use std::sync::{Arc, Mutex};

use crate::http::{Handler, Listener};
use crate::request::Origins;
use crate::serve::{self, Origin, State};
use crate::{Fault, Request, TOKEN, When, World, lock};

/// A GitHub on a loopback port. It stops when dropped.
pub struct FakeGitHub {
    state: Arc<Mutex<State>>,
    url: String,
    listeners: Mutex<Vec<Listener>>,
}

impl FakeGitHub {
    /// Starts one with an empty world.
    pub fn start() -> io::Result<Self> {
        crate::graphql::load_schema();
        let state = Arc::<Mutex<State>>::default();
        let (api, url) = Listener::tcp(handler(&state, Origin::Api))?;
        let (logs, storage) = Listener::tcp(handler(&state, Origin::Storage))?;
        lock(&state).origins = Origins { api: url.clone(), storage };
        Ok(Self { state, url, listeners: Mutex::new(vec![api, logs]) })
    }

    /// The root of the REST API and of the status page, such as `http://127.0.0.1:4242`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The GraphQL endpoint.
    pub fn graphql_url(&self) -> String {
        format!("{}/graphql", self.url)
    }

    /// A valid token, which belongs to [`VIEWER`](crate::VIEWER).
    pub fn token(&self) -> &'static str {
        TOKEN
    }

    /// Also listens on a Unix socket, for the `http_unix_socket` setting of `gh`.
    #[cfg(unix)]
    pub fn listen_unix(&self, path: &std::path::Path) -> io::Result<()> {
        let listener = Listener::unix(path, handler(&self.state, Origin::Api))?;
        lock(&self.listeners).push(listener);
        Ok(())
    }

    /// Also serves HTTPS, as `localhost` and `api.github.test`. It gives the port, and the
    /// certificate that a client must trust.
    pub fn listen_tls(&self) -> io::Result<(u16, String)> {
        let (listener, port, certificate) = Listener::tls(handler(&self.state, Origin::Api))?;
        lock(&self.listeners).push(listener);
        Ok((port, certificate))
    }

    /// Changes or reads the world between two requests.
    pub fn edit<T>(&self, change: impl FnOnce(&mut World) -> T) -> T {
        change(&mut lock(&self.state).world)
    }

    /// Makes the requests that `when` picks go wrong. Several faults fire in the order given.
    pub fn fault(&self, when: When, fault: Fault) {
        lock(&self.state).faults.push((when, fault));
    }

    /// Changes the world just before each request that `when` picks.
    pub fn before(&self, when: When, change: impl FnMut(&mut World) + Send + 'static) {
        lock(&self.state).hooks.push((when, Box::new(change)));
    }

    /// Removes every fault and hook.
    pub fn clear_faults(&self) {
        let mut state = lock(&self.state);
        state.faults.clear();
        state.hooks.clear();
    }

    /// The requests so far, oldest first.
    pub fn requests(&self) -> Vec<Request> {
        lock(&self.state).log.clone()
    }

    /// How many requests there have been.
    pub fn request_count(&self) -> usize {
        lock(&self.state).log.len()
    }

    /// The requests that tried to change something.
    pub fn writes(&self) -> Vec<Request> {
        lock(&self.state).log.iter().filter(|request| request.is_write).cloned().collect()
    }

    /// The GraphQL points that the logged requests cost.
    pub fn points(&self) -> u64 {
        lock(&self.state).log.iter().map(|request| request.points).sum()
    }

    /// Forgets the requests so far. The hourly budgets stay as they are.
    pub fn clear_log(&self) {
        lock(&self.state).log.clear();
    }
}

fn handler(state: &Arc<Mutex<State>>, origin: Origin) -> Handler {
    let state = Arc::clone(state);
    Arc::new(move |incoming| serve::handle(&state, origin, incoming))
}
