//! The answers to requests.

mod completion;
mod hover;
mod navigation;
mod outline;

use lsp_server::ErrorCode;
use serde_json::{Value, json};
use terrace::ir::{Diagnostic, Severity};

use crate::index::{Occurrence, token_at};
use crate::text::Span;
use crate::workspace::{Document, Workspace};

/// Why a request has no answer.
pub(crate) struct Refusal(pub ErrorCode, pub String);

/// The place that a request is about.
struct Cursor<'a> {
    workspace: &'a Workspace,
    document: &'a Document,
    offset: usize,
}

impl<'a> Cursor<'a> {
    fn occurrence(&self) -> Option<&'a Occurrence> {
        self.document.index.occurrence_at(self.offset)
    }
}

pub(crate) fn capabilities() -> Value {
    const INCREMENTAL: u8 = 2;
    json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": { "openClose": true, "change": INCREMENTAL },
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "documentSymbolProvider": true,
        "completionProvider": { "triggerCharacters": ["%", "^", "@", "!", "#", ".", "$"] },
        "renameProvider": { "prepareProvider": true },
    })
}

pub(crate) fn answer(workspace: &Workspace, method: &str, parameters: &Value) -> Result<Value, Refusal> {
    let invalid = |problem: &str| Refusal(ErrorCode::InvalidParams, problem.into());
    let document = || {
        let uri = parameters["textDocument"]["uri"].as_str();
        uri.and_then(|uri| workspace.document(uri)).ok_or_else(|| invalid("the document is not open"))
    };
    let cursor = || {
        let document = document()?;
        let offset = document.text.offset(&parameters["position"]).ok_or_else(|| invalid("expected a position"))?;
        Ok(Cursor { workspace, document, offset })
    };
    Ok(match method {
        "textDocument/hover" => cursor()?.hover().into(),
        "textDocument/definition" => cursor()?.locations(|occurrence| occurrence.scope.is_some()),
        "textDocument/references" => {
            let with_definition = parameters["context"]["includeDeclaration"] == true;
            cursor()?.locations(|occurrence| with_definition || occurrence.scope.is_none())
        }
        "textDocument/prepareRename" => {
            let cursor = cursor()?;
            cursor.document.text.range(&cursor.renamable()?.name)
        }
        "textDocument/rename" => {
            cursor()?.rename(parameters["newName"].as_str().ok_or_else(|| invalid("expected a name"))?)?
        }
        "textDocument/completion" => cursor()?.completions(),
        "textDocument/documentSymbol" => outline::outline(document()?),
        _ => return Err(Refusal(ErrorCode::MethodNotFound, format!("'{method}' is not supported"))),
    })
}

fn location(document: &Document, span: &Span) -> Value {
    json!({ "uri": document.uri, "range": document.text.range(span) })
}

/// The parameters of `textDocument/publishDiagnostics`.
pub(crate) fn diagnostics(workspace: &Workspace, document: &Document) -> Value {
    let related = |note: &Diagnostic| {
        let (file, line, column) = note.location().file_position()?;
        let home = workspace.documents().find(|other| other.uri == *file)?;
        let span = token_at(home.text.as_str(), home.text.offset_of_location(line, column));
        Some(json!({ "location": location(home, &span), "message": note.message() }))
    };
    let mut findings: Vec<_> = document.checked.findings.iter().collect();
    findings.sort_by_key(|finding| finding.span.start);
    let diagnostics = findings.into_iter().map(|finding| {
        let (diagnostic, notes) = (&finding.diagnostic, finding.diagnostic.notes());
        let elsewhere =
            notes.iter().filter(|note| related(note).is_none()).map(|note| format!("\nnote: {}", note.message()));
        json!({
            "range": document.text.range(&finding.span),
            "severity": if diagnostic.severity() == Severity::Error { 1 } else { 2 },
            "source": "terrace",
            "message": format!("{}{}", diagnostic.message(), elsewhere.collect::<String>()),
            "relatedInformation": notes.iter().filter_map(related).collect::<Value>(),
        })
    });
    json!({ "uri": document.uri, "version": document.version, "diagnostics": diagnostics.collect::<Value>() })
}
