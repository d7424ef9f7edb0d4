//! The OpenAPI document, from the table of routes.

use serde_json::{Value, json};

use crate::{
    access::Access,
    routes::{self, Route},
};

pub(crate) fn document() -> Value {
    let mut paths = json!({});
    for route in routes::all() {
        paths[route.path][route.method.as_str().to_lowercase()] = operation(&route);
    }
    let text = json!({"type": "string"});
    let error =
        json!({"type": "object", "required": ["code", "message"], "properties": {"code": text, "message": text}});
    json!({
        "openapi": "3.1.0",
        "info": {"title": "Sufler", "version": env!("CARGO_PKG_VERSION"), "description": "docs/api.md describes the replies. `x-access` is the least role that an operation needs."},
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": {"Error": {"type": "object", "required": ["error"], "properties": {"error": error}}},
        },
    })
}

fn operation(route: &Route) -> Value {
    let names = route.path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
    let mut parameters: Vec<_> = names
        .map(|name| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string", "minLength": 1}}))
        .collect();
    let query = json!(route.query);
    for (name, schema) in query["properties"].as_object().into_iter().flatten() {
        let required = query["required"].as_array().is_some_and(|required| required.contains(&json!(name)));
        parameters.push(json!({"name": name, "in": "query", "required": required, "schema": schema}));
    }
    let failure = json!({"description": "The cause and the cure", "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}});
    let mut operation = json!({
        "summary": route.summary,
        "x-access": route.access,
        "security": if route.access == Access::Anyone { json!([]) } else { json!([{"token": []}]) },
        "parameters": parameters,
        "responses": {"200": {"description": "Done"}, "default": failure},
    });
    let file =
        json!({"type": "object", "required": ["file"], "properties": {"file": {"type": "string", "format": "binary"}}});
    let content = route.body.as_ref().map(|schema| json!({"application/json": {"schema": schema}}));
    if let Some(content) = content.or(route.upload.map(|_| json!({"multipart/form-data": {"schema": file}}))) {
        operation["requestBody"] = json!({"required": true, "content": content});
    }
    operation
}
