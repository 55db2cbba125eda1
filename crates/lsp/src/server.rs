//! The conversation with the editor.

use std::io::{self, BufRead, BufReader, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};
use terrace::driver::Stop;

use crate::features::{self, Refusal};
use crate::workspace::Workspace;

#[derive(PartialEq)]
enum Phase {
    Starting,
    Running,
    ShutDown,
}

struct Server {
    workspace: Workspace,
    phase: Phase,
}

/// Answers standard input until it ends or says `exit`.
pub(crate) fn serve(workspace: Workspace) -> Result<(), Stop> {
    let mut server = Server { workspace, phase: Phase::Starting };
    server.run(&mut BufReader::new(io::stdin())).map_err(|error| Stop::io("talk to", "the editor", &error))?;
    match server.phase {
        Phase::ShutDown => Ok(()),
        _ => Err(Stop::Error("the editor left without asking for a shutdown".into())),
    }
}

/// The body of the next message. Memory is taken as bytes arrive, whatever length the header claims.
fn read_body(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let (mut length, mut line) = (None, Vec::new());
    while input.read_until(b'\n', &mut line)? > 0 {
        let header = String::from_utf8_lossy(&line).trim().to_ascii_lowercase();
        match (header.rsplit_once("content-length:"), length) {
            (Some((_, value)), _) => length = value.trim().parse().ok(),
            (_, Some(length)) if header.is_empty() => {
                let mut body = Vec::new();
                return input.take(length).read_to_end(&mut body).map(|_| Some(body));
            }
            _ => {}
        }
        line.clear();
    }
    Ok(None)
}

fn send(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::stdout().lock())
}

fn notify(method: &str, parameters: Value) -> io::Result<()> {
    send(Notification::new(method.into(), parameters))
}

fn complain(message: String) -> io::Result<()> {
    notify("window/logMessage", json!({ "type": 1, "message": message }))
}

impl Server {
    fn run(&mut self, input: &mut BufReader<impl Read>) -> io::Result<()> {
        while let Some(body) = read_body(input)? {
            match serde_json::from_slice(&body) {
                Ok(Message::Request(request)) => self.answer(request)?,
                Ok(Message::Notification(notification)) if notification.method == "exit" => break,
                Ok(Message::Notification(notification)) => self.take_note(&notification)?,
                Ok(Message::Response(_)) => {}
                Err(error) => complain(format!("a message was not understood: {error}"))?,
            }
            // Edits that have already arrived are checked together.
            if input.buffer().is_empty() {
                self.publish()?;
            }
        }
        Ok(())
    }

    fn publish(&mut self) -> io::Result<()> {
        let checked = if self.phase == Phase::Running { self.workspace.refresh() } else { Vec::new() };
        let mut documents = checked.iter().filter_map(|uri| self.workspace.document(uri));
        documents
            .try_for_each(|one| notify("textDocument/publishDiagnostics", features::diagnostics(&self.workspace, one)))
    }

    fn answer(&mut self, Request { id, method, params }: Request) -> io::Result<()> {
        self.publish()?;
        let outcome = match (&self.phase, method.as_str()) {
            (Phase::Starting, "initialize") => {
                self.phase = Phase::Running;
                let server = json!({ "name": "terrace", "version": env!("CARGO_PKG_VERSION") });
                Ok(json!({ "capabilities": features::capabilities(), "serverInfo": server }))
            }
            (Phase::Starting, _) => Err(Refusal(ErrorCode::ServerNotInitialized, "'initialize' comes first".into())),
            (Phase::ShutDown, _) | (_, "initialize") => {
                Err(Refusal(ErrorCode::InvalidRequest, format!("it is too late for '{method}'")))
            }
            (_, "shutdown") => {
                self.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            _ => catch_unwind(AssertUnwindSafe(|| features::answer(&self.workspace, &method, &params)))
                .unwrap_or_else(|_| Err(Refusal(ErrorCode::InternalError, format!("internal error in '{method}'")))),
        };
        send(match outcome {
            Ok(result) => Response::new_ok(id, result),
            Err(Refusal(code, message)) => Response::new_err(id, code as i32, message),
        })
    }

    fn take_note(&mut self, Notification { method, params }: &Notification) -> io::Result<()> {
        let document = &params["textDocument"];
        let (uri, version) = (document["uri"].as_str(), document["version"].as_i64().unwrap_or(0));
        let understood = match method.as_str() {
            _ if self.phase != Phase::Running => Some(()),
            "textDocument/didOpen" => uri.zip(document["text"].as_str()).map(|(uri, text)| {
                self.workspace.open(uri, text, version, document["languageId"].as_str().unwrap_or_default())
            }),
            "textDocument/didChange" => uri.and_then(|uri| {
                let text = self.workspace.edit(uri, version)?;
                params["contentChanges"].as_array()?.iter().try_for_each(|change| text.edit(change))
            }),
            "textDocument/didClose" if let Some(uri) = uri => {
                self.workspace.close(uri);
                return notify("textDocument/publishDiagnostics", json!({ "uri": uri, "diagnostics": [] }));
            }
            _ => Some(()),
        };
        understood.map_or_else(|| complain(format!("'{method}' is malformed, or its document is not open")), Ok)
    }
}
