//! The OpenAPI document, from the table of routes and the handlers' types.

use schemars::{SchemaGenerator, generate::SchemaSettings};
use serde_json::{Map, Value, json};
use sufler_domain::{Access, Registry};

use crate::{
    failure::ErrorBody,
    routes::{self, Route},
    signature::{ReplyBody, Signature},
};

pub fn openapi_document(registry: &Registry) -> Value {
    let mut settings = SchemaSettings::draft2020_12().for_serialize();
    settings.definitions_path = "/components/schemas".into();
    let mut generator = settings.into_generator();

    let mut paths = json!({});
    for route in routes::all(registry) {
        paths[route.path][route.method.as_str().to_lowercase()] = operation(&route, &mut generator);
    }
    let mut skills_blocks = Vec::new();
    for block in registry.block_types() {
        let tag = json!({"type": "object", "required": ["type"], "properties": {"type": {"const": block.name}}});
        skills_blocks.push(json!({"allOf": [tag, (block.schema)(&mut generator)]}));
    }
    let mut schemas = generator.take_definitions(true);
    add_variants(&mut schemas["Block"], skills_blocks);

    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Sufler",
            "version": env!("CARGO_PKG_VERSION"),
            "description": "docs/api.md is the guide to it. `x-access` is the least role that an operation needs.",
        },
        "paths": paths,
        "components": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}, "schemas": schemas},
    })
}

fn add_variants(schema: &mut Value, more: Vec<Value>) {
    if let Some(Value::Array(variants)) = schema.get_mut("anyOf") {
        variants.extend(more);
    }
}

fn operation(route: &Route, generator: &mut SchemaGenerator) -> Value {
    let mut operation = json!({
        "summary": route.summary,
        "x-access": route.access,
        "security": if route.access == Access::Anyone { json!([]) } else { json!([{"token": []}]) },
        "parameters": parameters(route),
        "responses": responses(&route.signature, generator),
    });
    if let Some(schema) = &route.signature.body {
        operation["requestBody"] = json!({"required": true, "content": {"application/json": {"schema": schema}}});
    }
    if route.signature.takes_upload {
        let schema = json!({"type": "object", "required": ["file"], "properties": {"file": {"type": "string", "format": "binary"}}});
        operation["requestBody"] = json!({"required": true, "content": {"multipart/form-data": {"schema": schema}}});
    }
    operation
}

fn parameters(route: &Route) -> Vec<Value> {
    let in_path: Vec<_> = route
        .path
        .split('/')
        .filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'))
        .collect();
    let mut parameters = Vec::new();
    for name in &in_path {
        parameters
            .push(json!({"name": name, "in": "path", "required": true, "schema": {"type": "string", "minLength": 1}}));
    }
    let query = json!(route.signature.query);
    for (name, schema) in query["properties"].as_object().into_iter().flatten() {
        if !in_path.contains(&name.as_str()) {
            let required = query["required"]
                .as_array()
                .is_some_and(|required| required.contains(&json!(name)));
            parameters.push(json!({"name": name, "in": "query", "required": required, "schema": schema}));
        }
    }
    parameters
}

fn responses(signature: &Signature, generator: &mut SchemaGenerator) -> Value {
    let error_schema = generator.subschema_for::<ErrorBody>();
    let failure =
        json!({"description": "The cause and the cure", "content": {"application/json": {"schema": error_schema}}});
    if signature.replies.is_empty() {
        return json!({"204": {"description": "Done"}, "default": failure});
    }
    let mut content = Map::new();
    for reply in &signature.replies {
        let (media_type, schema) = match reply {
            ReplyBody::Json(schema_of) => ("application/json", json!(schema_of(generator))),
            ReplyBody::Other {
                media_type,
                description,
            } => (*media_type, json!({"type": "string", "description": description})),
        };
        content.insert(media_type.into(), json!({"schema": schema}));
    }
    json!({"200": {"description": "Done", "content": content}, "default": failure})
}
