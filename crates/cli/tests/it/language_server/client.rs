//! An editor's side of the protocol.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

pub struct Client {
    server: Child,
    output: BufReader<ChildStdout>,
    texts: HashMap<String, String>,
    published: HashMap<String, Value>,
}

pub fn uri(name: &str) -> String {
    format!("file:///project/{name}")
}

/// `line:character`, both from 0.
pub fn place(position: &Value) -> String {
    format!("{}:{}", position["line"], position["character"])
}

impl Client {
    pub fn start(arguments: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_terrace"));
        let mut server =
            command.arg("lsp").args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let mut client = Self { server, output, texts: HashMap::new(), published: HashMap::new() };
        assert_eq!(client.request("initialize", json!({}))["result"]["capabilities"]["hoverProvider"], true);
        client
    }

    pub fn with(name: &str, text: &str) -> Self {
        let mut client = Self::start(&[]);
        client.open(name, text);
        client
    }

    pub fn send(&mut self, body: &str) {
        let message = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.server.stdin.as_mut().unwrap().write_all(message.as_bytes()).unwrap();
    }

    pub fn notify(&mut self, method: &str, parameters: Value) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": parameters }).to_string());
    }

    pub fn request(&mut self, method: &str, parameters: Value) -> Value {
        self.send(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": parameters }).to_string());
        std::iter::repeat_with(|| self.receive()).find(|message| message["id"] == 1).unwrap()
    }

    pub fn receive(&mut self) -> Value {
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            assert_ne!(self.output.read_line(&mut header).unwrap(), 0, "the server is gone");
        }
        let mut body = vec![0; header.trim().strip_prefix("Content-Length: ").unwrap().parse().unwrap()];
        self.output.read_exact(&mut body).unwrap();
        let message: Value = serde_json::from_slice(&body).unwrap();
        if let Some(uri) = message["params"]["uri"].as_str() {
            self.published.insert(uri.into(), message["params"]["diagnostics"].clone());
        }
        message
    }

    pub fn open(&mut self, name: &str, text: &str) {
        self.texts.insert(name.into(), text.into());
        self.notify(
            "textDocument/didOpen",
            json!({ "textDocument": { "uri": uri(name), "version": 1, "text": text } }),
        );
    }

    /// Where `needle` is first found, or the `|` in it.
    fn position(&self, name: &str, needle: &str) -> Value {
        let text = &self.texts[name];
        let before = &text[..text.find(&needle.replace('|', "")).unwrap() + needle.find('|').unwrap_or(0)];
        let line = before.rsplit('\n').next().unwrap();
        json!({ "line": before.matches('\n').count(), "character": line.encode_utf16().count() })
    }

    pub fn replace(&mut self, name: &str, old: &str, new: &str) {
        let range = json!({ "start": self.position(name, old), "end": self.position(name, &format!("{old}|")) });
        self.texts.insert(name.into(), self.texts[name].replacen(old, new, 1));
        let document = json!({ "uri": uri(name), "version": 2 });
        let changes = json!([{ "range": range, "text": new }]);
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
    }

    /// The response to `textDocument/method` at `needle`.
    pub fn ask(&mut self, method: &str, name: &str, needle: &str, mut parameters: Value) -> Value {
        parameters["textDocument"] = json!({ "uri": uri(name) });
        parameters["position"] = self.position(name, needle);
        self.request(&format!("textDocument/{method}"), parameters)
    }

    /// A line for each error. The server publishes before it answers a request.
    pub fn errors(&mut self, name: &str) -> String {
        self.request("$/unknown", Value::Null);
        let errors = self.published[&uri(name)].as_array().unwrap().iter().filter(|one| one["severity"] == 1);
        errors.map(|one| format!("{} {}\n", place(&one["range"]["start"]), one["message"].as_str().unwrap())).collect()
    }

    /// The texts that a rename changes, after it, or else why it is refused. They must be ASCII.
    pub fn renamed(&mut self, name: &str, needle: &str, new_name: &str) -> String {
        let response = self.ask("rename", name, needle, json!({ "newName": new_name }));
        let Some(changes) = response["result"]["changes"].as_object() else {
            return response["error"]["message"].as_str().unwrap().into();
        };
        let edited = |(uri, edits): (&String, &Value)| {
            let mut lines: Vec<String> =
                self.texts[uri.rsplit('/').next().unwrap()].lines().map(String::from).collect();
            for edit in edits.as_array().unwrap().iter().rev() {
                let number = |end: &str, unit: &str| edit["range"][end][unit].as_u64().unwrap() as usize;
                let columns = number("start", "character")..number("end", "character");
                lines[number("start", "line")].replace_range(columns, edit["newText"].as_str().unwrap());
            }
            lines.join("\n") + "\n"
        };
        changes.iter().map(edited).collect()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        if std::thread::panicking() {
            _ = self.server.kill();
            return drop(self.server.wait());
        }
        self.request("shutdown", Value::Null);
        self.notify("exit", Value::Null);
        assert!(self.server.wait().unwrap().success());
    }
}
