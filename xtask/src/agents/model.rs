//! A model on loopback that plays a fixed script, in the protocol of either agent.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use serde_json::{Value, json};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Agent {
    Claude,
    Codex,
}

impl Agent {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
        }
    }
}

/// One call of a tool.
#[derive(Clone)]
pub(super) struct Call {
    pub(super) tool: &'static str,
    pub(super) input: Value,
}

#[derive(Default)]
pub(super) struct State {
    pub(super) script: Vec<Call>,
    /// Whether every request is refused as over the usage limit.
    pub(super) is_limited: bool,
    /// The latest request that offered tools, which holds the whole conversation.
    pub(super) heard: Value,
}

#[derive(Clone)]
pub(super) struct Model {
    pub(super) url: String,
    agent: Agent,
    state: Arc<Mutex<State>>,
}

impl Model {
    pub(super) fn start(agent: Agent) -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let url = format!("http://{}", listener.local_addr()?);
        let model = Self { url, agent, state: Arc::default() };
        let server = model.clone();
        std::thread::spawn(move || {
            listener.incoming().flatten().for_each(|it| _ = server.serve(&it))
        });
        Ok(model)
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn serve(&self, mut stream: &TcpStream) -> Result<()> {
        stream.set_read_timeout(Some(std::time::Duration::from_secs(5)))?;
        let mut reader = BufReader::new(stream);
        let head: Vec<_> =
            (&mut reader).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
        let length = head
            .iter()
            .find_map(|it| it.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
        let mut body = vec![0; length.unwrap_or(0)];
        reader.read_exact(&mut body)?;
        let (status, kind, body) = match serde_json::from_slice(&body) {
            Err(_) => (404, "application/json", "{}".to_owned()),
            Ok(_) if self.state().is_limited => (429, "application/json", self.limit().to_string()),
            Ok(request) => (200, "text/event-stream", self.answer(request)),
        };
        let head =
            format!("HTTP/1.1 {status} Scripted\r\ncontent-type: {kind}\r\nx-should-retry: false");
        write!(
            stream,
            "{head}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
            body.len()
        )?;
        Ok(())
    }

    fn limit(&self) -> Value {
        let kind = match self.agent {
            Agent::Claude => "rate_limit_error",
            Agent::Codex => "usage_limit_reached",
        };
        json!({"type": "error", "error": {"type": kind, "message": "Scripted refusal"}})
    }

    fn answer(&self, request: Value) -> String {
        let (mut state, step) = (self.state(), results_in(&request).len());
        let has_tools = request["tools"].as_array().is_some_and(|tools| !tools.is_empty());
        let call = state.script.get(step).filter(|_| has_tools).cloned();
        if has_tools {
            state.heard = request;
        }
        let events = match self.agent {
            Agent::Claude => messages(call, step),
            Agent::Codex => responses(call, step),
        };
        let event =
            |it: &Value| format!("event: {}\ndata: {it}\n\n", it["type"].as_str().unwrap_or(""));
        events.iter().map(event).collect()
    }
}

/// What each tool has answered so far.
pub(super) fn results_in(request: &Value) -> Vec<String> {
    let items = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let blocks = items(&request["messages"]).into_iter().flat_map(|it| items(&it["content"]));
    let result = |item: Value| match item["type"].as_str()? {
        "tool_result" => Some(item["content"].clone()),
        "function_call_output" => Some(item["output"].clone()),
        _ => None,
    };
    let results = blocks.chain(items(&request["input"])).filter_map(result);
    results.map(|it| it.as_str().map_or_else(|| it.to_string(), str::to_owned)).collect()
}

fn messages(call: Option<Call>, step: usize) -> Vec<Value> {
    let (block, delta, stop) = match call {
        Some(Call { tool, input }) => (
            json!({"type": "tool_use", "id": format!("toolu_{step}"), "name": tool, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": input.to_string()}),
            "tool_use",
        ),
        None => (
            json!({"type": "text", "text": ""}),
            json!({"type": "text_delta", "text": "Done."}),
            "end_turn",
        ),
    };
    let usage = json!({"input_tokens": 1000, "output_tokens": 100});
    let message = json!({"id": format!("msg_{step}"), "type": "message", "role": "assistant",
        "model": "scripted", "content": [], "usage": usage});
    vec![
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}),
        json!({"type": "message_stop"}),
    ]
}

fn responses(call: Option<Call>, step: usize) -> Vec<Value> {
    let item = match call {
        Some(Call { tool, input }) => json!({"type": "function_call", "name": tool,
            "call_id": format!("call_{step}"), "arguments": input.to_string()}),
        None => json!({"type": "message", "role": "assistant",
            "content": [{"type": "output_text", "text": "Done."}]}),
    };
    let usage = json!({"input_tokens": 1000, "output_tokens": 100, "total_tokens": 1100});
    let response = json!({"id": format!("resp_{step}"), "usage": usage});
    vec![
        json!({"type": "response.created", "response": response}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": response}),
    ]
}
