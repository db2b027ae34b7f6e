//! The least of an MCP client.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::schemas::faults;

const PATIENCE: Duration = Duration::from_secs(60);

pub(super) struct Client {
    server: Child,
    lines: Receiver<String>,
    last_id: u64,
    pub(super) tools: Vec<Value>,
}

impl Client {
    pub(super) fn start(mut command: Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = command.spawn().unwrap();
        let (stdout, (sender, lines)) = (server.stdout.take().unwrap(), mpsc::channel());
        thread::spawn(move || {
            BufReader::new(stdout).lines().try_for_each(|line| sender.send(line.unwrap()))
        });
        let mut client = Self { server, lines, last_id: 0, tools: Vec::new() };
        let me = json!({"name": "test", "version": "1"});
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": me});
        assert_eq!(client.ask("initialize", hello)["result"]["serverInfo"]["name"], "drover");
        client.notify("notifications/initialized", json!({}));
        let listed = client.ask("tools/list", json!({}));
        client.tools = listed["result"]["tools"].as_array().unwrap().clone();
        client
    }

    /// The answer of a call that succeeded, which must fit the schema that was listed.
    #[track_caller]
    pub(super) fn call(&mut self, name: &str, arguments: Value) -> Value {
        let result = self.result(name, arguments);
        assert_eq!(result["isError"], false, "{result}");
        let answer = &result["structuredContent"];
        let tool = self.tools.iter().find(|tool| tool["name"] == name).unwrap();
        assert_eq!(faults(&tool["outputSchema"], answer), None);
        let text = result["content"][0]["text"].as_str().unwrap();
        assert_eq!(serde_json::from_str::<Value>(text).unwrap(), *answer);
        answer.clone()
    }

    /// The message of a tool error.
    #[track_caller]
    pub(super) fn refusal(&mut self, name: &str, arguments: Value) -> String {
        let result = self.result(name, arguments);
        assert_eq!(result["isError"], true, "{result}");
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }

    pub(super) fn result(&mut self, name: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({"name": name, "arguments": arguments}))["result"].take()
    }

    /// Starts a call without waiting for it, and returns its id.
    pub(super) fn begin(&mut self, name: &str, arguments: Value) -> u64 {
        self.request("tools/call", json!({"name": name, "arguments": arguments}))
    }

    pub(super) fn ask(&mut self, method: &str, params: Value) -> Value {
        let id = self.request(method, params);
        loop {
            let message = message(&self.lines.recv_timeout(PATIENCE).unwrap());
            if message["id"] == id {
                return message;
            }
        }
    }

    pub(super) fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    /// Ends the input, and expects the server to end, which it does once every job has.
    pub(super) fn close(mut self) {
        drop(self.server.stdin.take());
        loop {
            match self.lines.recv_timeout(PATIENCE) {
                Ok(line) => _ = message(&line),
                Err(end) => break assert_eq!(end, RecvTimeoutError::Disconnected),
            }
        }
        assert!(self.server.wait().unwrap().success());
    }

    fn request(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}),
        );
        self.last_id
    }

    fn send(&mut self, message: Value) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

/// Every line of standard output must be protocol.
fn message(line: &str) -> Value {
    let message: Value = serde_json::from_str(line).unwrap_or_else(|_| panic!("printed {line}"));
    assert_eq!(message["jsonrpc"], "2.0");
    message
}
