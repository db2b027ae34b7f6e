//! A bare HTTP client, which shows exactly what came over the wire.

use std::io::{Read, Write};
use std::net::TcpStream;

use drover_fake_github::{FakeGitHub, Pr, Repo};
use serde_json::{Value, json};

pub(crate) const REPO: &str = "acme/widgets";

pub(crate) struct Reply {
    pub(crate) status: u16,
    head: String,
    pub(crate) body: String,
}

impl Reply {
    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("not JSON: {}", self.body))
    }
}

pub(crate) fn open(method: &str, url: &str, headers: &[&str], body: &str) -> TcpStream {
    let (host, path) = url.strip_prefix("http://").unwrap().split_once('/').unwrap();
    let headers: String = headers.iter().flat_map(|header| [header, "\r\n"]).collect();
    let mut stream = TcpStream::connect(host).unwrap();
    let request = format!(
        "{method} /{path} HTTP/1.1\r\nhost: {host}\r\nuser-agent: test\r\nconnection: close\r\n\
         {headers}content-length: {}\r\n\r\n{body}",
        body.len()
    );
    stream.write_all(request.as_bytes()).unwrap();
    stream
}

/// Sends a request, and gives `None` if the server hangs up without a reply.
pub(crate) fn send(method: &str, url: &str, headers: &[&str], body: &str) -> Option<Reply> {
    let mut text = String::new();
    open(method, url, headers, body).read_to_string(&mut text).unwrap();
    let (head, body) = text.split_once("\r\n\r\n")?;
    Some(Reply { status: head[9..12].parse().unwrap(), head: head.into(), body: body.into() })
}

pub(crate) const AUTHORIZATION: &str = "authorization: Bearer fake-github-token";

/// A fake whose one repository has pull request 1, from `feature`.
pub(crate) fn with_pr(set_up: impl FnOnce(&mut Pr<'_>)) -> FakeGitHub {
    let github = FakeGitHub::start().unwrap();
    github.edit(|world| set_up(&mut world.repo(REPO).open_pr(1, "feature")));
    github
}

pub(crate) trait Client {
    fn repo<T>(&self, change: impl FnOnce(&mut Repo) -> T) -> T;
    fn post(&self, query: &str, variables: Value) -> Option<Reply>;
    /// Calls a path under the repository.
    fn rest(&self, method: &str, path: &str, body: Value) -> Reply;

    fn get(&self, path: &str) -> Reply {
        self.rest("GET", path, Value::Null)
    }

    fn graphql(&self, query: &str) -> Value {
        self.post(query, Value::Null).unwrap().json()
    }

    /// The whole reply to some fields of the repository.
    fn ask(&self, fields: &str) -> Value {
        self.graphql(&format!(r#"{{repository(owner:"acme",name:"widgets"){{{fields}}}}}"#))
    }

    /// Some fields of a pull request, which must come with no error.
    #[track_caller]
    fn pr(&self, number: u64, fields: &str) -> Value {
        let reply = self.ask(&format!("pullRequest(number:{number}){{{fields}}}"));
        assert_eq!(reply["errors"], Value::Null);
        reply["data"]["repository"]["pullRequest"].clone()
    }

    fn mutate(&self, name: &str, input: Value, fields: &str) -> Value {
        let kind = name[..1].to_uppercase() + &name[1..];
        let query = format!("mutation($input:{kind}Input!){{it:{name}(input:$input){{{fields}}}}}");
        self.post(&query, json!({ "input": input })).unwrap().json()
    }
}

impl Client for FakeGitHub {
    fn repo<T>(&self, change: impl FnOnce(&mut Repo) -> T) -> T {
        self.edit(|world| change(world.repo(REPO)))
    }

    fn post(&self, query: &str, variables: Value) -> Option<Reply> {
        let body = json!({ "query": query, "variables": variables }).to_string();
        send("POST", &self.graphql_url(), &[AUTHORIZATION], &body)
    }

    fn rest(&self, method: &str, path: &str, body: Value) -> Reply {
        let body = if body.is_null() { String::new() } else { body.to_string() };
        send(method, &format!("{}/repos/{REPO}/{path}", self.url()), &[AUTHORIZATION], &body)
            .unwrap()
    }
}

/// One field of each node of a connection.
pub(crate) fn each(connection: &Value, field: &str) -> Value {
    connection["nodes"].as_array().unwrap().iter().map(|node| node[field].clone()).collect()
}
