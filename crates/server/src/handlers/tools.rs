//! The routes of the skills' tools.

use std::{io, sync::Arc};

use axum::{
    Json,
    extract::{FromRequest, FromRequestParts, Request, State},
    http::Method,
    response::{IntoResponse, NoContent, Response},
    routing::on,
};
use sufler_domain::{Error, Frontend, InputFile, Tool};
use sufler_engine::services::ToolCall;
use tempfile::NamedTempFile;

use crate::{
    Server,
    extract::{Api, Params, Upload, path_parameters},
    failure::Failure,
    routes::{Route, method_filter},
    signature::{ReplyBody, Signature},
};

pub(crate) fn route(tool: &Tool) -> Option<Route> {
    let route = tool.route?;
    let method: Method = route.method.parse().expect("a tool names a valid method");
    let signature = Signature {
        body: None,
        query: Some(tool.input_schema.clone()),
        takes_upload: tool.max_upload_bytes.is_some(),
        replies: if route.has_body {
            vec![ReplyBody::Json(tool.output_schema)]
        } else {
            Vec::new()
        },
    };
    let own = Arc::new(tool.clone());
    let handler = move |State(server), api, request| run(own, server, api, request);
    Some(Route {
        handler: on(method_filter(&method), handler),
        method,
        path: route.path,
        access: tool.access,
        summary: tool.summary,
        signature,
        max_upload_bytes: tool.max_upload_bytes.unwrap_or(0),
    })
}

async fn run(tool: Arc<Tool>, server: Arc<Server>, api: Api, request: Request) -> Result<Response, Failure> {
    let (mut parts, body) = request.into_parts();
    let mut parameters = path_parameters(&mut parts).await?;
    // As on any route that takes no query, one that a client adds against caching is ignored.
    if tool.parameters().count() > parameters.len() {
        let Params::<Vec<(String, String)>>(query) = Params::from_request_parts(&mut parts, &()).await?;
        parameters.extend(query);
    }

    let mut files: Vec<Arc<dyn InputFile>> = Vec::new();
    if tool.max_upload_bytes.is_some() {
        let mut file = NamedTempFile::new().map_err(Error::internal)?;
        let name = Upload::from_request(Request::from_parts(parts, body), &())
            .await?
            .receive(&mut file)
            .await?;
        files.push(Arc::new(UploadedFile { name, file }));
    }

    let call = ToolCall {
        parameters,
        files,
        server_files: server.server_files.clone(),
        frontend: Arc::new(Http),
    };
    let output = api.services.tools.run(&api.caller, &tool, call).await?;
    if tool.route.is_some_and(|route| route.has_body) {
        return Ok(Json(output.value).into_response());
    }
    Ok(NoContent.into_response())
}

struct UploadedFile {
    name: String,
    file: NamedTempFile,
}

impl InputFile for UploadedFile {
    fn name(&self) -> &str {
        &self.name
    }

    fn open(&self, _activity: &'static str) -> io::Result<Box<dyn io::Read>> {
        Ok(Box::new(self.file.reopen()?))
    }
}

struct Http;

impl Frontend for Http {
    fn option_name(&self, parameter: &str) -> String {
        parameter.to_owned()
    }

    fn switch_name(&self, parameter: &str) -> String {
        format!("`{parameter}=true`")
    }

    /// A client can't be asked in the middle of a request. It gets the question as an error, and repeats the request.
    fn confirm(&self, _question: &str) -> bool {
        false
    }
}
