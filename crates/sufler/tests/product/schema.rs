//! Every reply that a test gets from the server is checked against the OpenAPI document.

use std::sync::LazyLock;

use boon::{Compiler, SchemaIndex, Schemas};
use regex::Regex;

use super::*;

struct Operation {
    method: String,
    path: Regex,
    /// It is `None` if the operation answers with no JSON.
    reply: Option<SchemaIndex>,
    error: SchemaIndex,
}

pub(crate) static DOCUMENT: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(&Home::new().run(&["openapi"], "").unwrap()).unwrap());

static OPERATIONS: LazyLock<(Schemas, Vec<Operation>)> = LazyLock::new(|| {
    let mut schemas = Schemas::new();
    let mut compiler = Compiler::new();
    let path_parameter = Regex::new(r"\{\w+\}").unwrap();
    compiler.add_resource("urn:openapi", DOCUMENT.clone()).unwrap();
    let mut operations = Vec::new();
    for (path, method, operation) in all_operations() {
        let in_pointer = path.replace('/', "~1").replace('{', "%7B").replace('}', "%7D");
        let mut compile = |status: &str| {
            operation["responses"][status]["content"].get("application/json")?;
            let pointer = format!("/paths/{in_pointer}/{method}/responses/{status}/content/application~1json/schema");
            Some(
                compiler
                    .compile(&format!("urn:openapi#{pointer}"), &mut schemas)
                    .unwrap(),
            )
        };
        operations.push(Operation {
            method: method.to_uppercase(),
            path: Regex::new(&format!(r"^{}(\?|$)", path_parameter.replace_all(path, "[^/?]+"))).unwrap(),
            reply: compile("200"),
            error: compile("default").unwrap(),
        });
    }
    (schemas, operations)
});

/// Gives each operation's path, method and description.
pub(crate) fn all_operations() -> Vec<(&'static str, &'static str, &'static Value)> {
    let mut operations = Vec::new();
    for (path, methods) in DOCUMENT["paths"].as_object().unwrap() {
        for (method, operation) in methods.as_object().unwrap() {
            operations.push((path.as_str(), method.as_str(), operation));
        }
    }
    operations
}

pub(crate) fn check(method: &Method, path: &str, status: u16, reply: &Value) {
    let (schemas, operations) = &*OPERATIONS;
    let found = operations
        .iter()
        .find(|operation| operation.method == method.as_str() && operation.path.is_match(path));
    let schema = match found {
        Some(operation) if status == 200 => operation
            .reply
            .unwrap_or_else(|| panic!("{method} {path} is described with no JSON")),
        Some(operation) => operation.error,
        None => return assert_ne!(status, 200, "{method} {path} is not described"),
    };
    if let Err(error) = schemas.validate(reply, schema) {
        panic!("{method} {path}: {error:#}\n{reply}");
    }
}

#[tokio::test]
async fn the_document_is_served_and_describes_every_reply() {
    let home = Home::new();
    assert_eq!(home.serve().await.get("/openapi.json").await, *DOCUMENT);
    for (path, method, operation) in all_operations() {
        let responses = &operation["responses"];
        let json = &responses["200"]["content"]["application/json"]["schema"];
        let is_described = if json.is_null() {
            responses["204"].is_object() || responses["200"]["content"].is_object()
        } else {
            json["$ref"].is_string()
        };
        assert!(is_described || path == "/openapi.json", "{method} {path}");
    }
}

#[test]
#[should_panic = "activeBranchId"]
fn a_reply_that_lacks_a_field_is_caught() {
    check(&Method::POST, "/api/chats", 200, &json!({"id": "chat_1"}));
}
