//! The one table of routes. The router and the OpenAPI document are both made from it.

use std::sync::Arc;

use axum::{
    Router,
    extract::DefaultBodyLimit,
    handler::Handler,
    http::Method,
    middleware,
    routing::{MethodFilter, MethodRouter, on},
};
use sufler_domain::{
    Access::{self, Admin, Anyone, Chat, Operator, Owner, Visitor},
    Registry,
};
use sufler_ingest::MAX_FILE_BYTES;

use crate::{
    Server, failure,
    gate::Gate,
    handlers::{assistants, chats, documents, feedback, openai, staff, status, tools, turns, visitors},
    signature::{HasSignature, Signature},
    web,
};

const MAX_JSON_BYTES: usize = 1 << 20;

pub(crate) struct Route {
    pub(crate) method: Method,
    pub(crate) path: &'static str,
    /// This repeats what the handler's service requires.
    pub(crate) access: Access,
    pub(crate) summary: &'static str,
    pub(crate) signature: Signature,
    /// It is 0 if the route takes no file.
    pub(crate) max_upload_bytes: usize,
    pub(crate) handler: MethodRouter<Arc<Server>>,
}

impl Route {
    fn new<H, Extractors, Arguments>(
        method: Method,
        path: &'static str,
        access: Access,
        handler: H,
        summary: &'static str,
    ) -> Self
    where
        H: Handler<Extractors, Arc<Server>> + HasSignature<Arguments>,
        Extractors: 'static,
    {
        let signature = handler.signature();
        let max_upload_bytes = if signature.takes_upload { MAX_FILE_BYTES } else { 0 };
        Self {
            handler: on(method_filter(&method), handler),
            method,
            path,
            access,
            summary,
            signature,
            max_upload_bytes,
        }
    }
}

pub(crate) fn method_filter(method: &Method) -> MethodFilter {
    MethodFilter::try_from(method.clone()).expect("routes have only the usual methods")
}

macro_rules! table {
    ($($method:ident $path:literal, $access:ident, $handler:expr, $summary:literal;)*) => {
        vec![$(Route::new(Method::$method, $path, $access, $handler, $summary)),*]
    };
}

/// Gives the platform's routes, and then those of the skills' tools.
pub(crate) fn all(registry: &Registry) -> Vec<Route> {
    use documents::{OfAssistant, OfChat};
    let mut routes = table! {
        GET "/readyz", Anyone, status::readiness, "Whether the files are searchable and the database takes writes";
        GET "/openapi.json", Anyone, status::openapi, "This document";
        GET "/api/usage", Operator, status::usage, "Tokens and cost by day";
        POST "/api/providers/check", Owner, status::check_providers, "Try each provider";
        GET "/metrics", Owner, status::metrics, "Counters for Prometheus";

        GET "/v1/models", Chat, openai::models, "List the assistants, as OpenAI lists models";
        POST "/v1/chat/completions", Chat, openai::complete, "Talk to an assistant, as to an OpenAI model";

        GET "/api/assistants", Chat, assistants::list, "List the assistants";
        POST "/api/assistants/{id}/search", Chat, assistants::search, "Search an assistant's files";
        GET "/api/assistants/{id}/findings", Operator, assistants::diagnostics, "Lint an assistant";
        GET "/api/assistants/{id}/documents", Chat, documents::list::<OfAssistant>, "List an assistant's files";
        POST "/api/assistants/{id}/documents", Admin, documents::upload::<OfAssistant>, "Upload a file";
        GET "/api/assistants/{id}/documents/{document}", Chat, documents::get::<OfAssistant>, "A file's passages and tables";
        PATCH "/api/assistants/{id}/documents/{document}", Admin, documents::hide_columns, "Keep some of a file's columns from visitors";
        DELETE "/api/assistants/{id}/documents/{document}", Admin, documents::remove::<OfAssistant>, "Remove a file";
        GET "/api/assistants/{id}/documents/{document}/file", Operator, documents::download::<OfAssistant>, "Download a file";
        POST "/api/assistants/{id}/erase", Admin, documents::erase, "Erase a file, and the replies that drew on it";
        GET "/api/assistants/{id}/unanswered", Operator, feedback::unanswered, "Unanswered and down-voted questions";
        POST "/api/assistants/{id}/unanswered/dismiss", Operator, feedback::dismiss, "Take questions off the list";
        GET "/api/assistants/{id}/examples", Operator, feedback::examples, "List example questions";
        POST "/api/assistants/{id}/examples", Admin, feedback::add_example, "Attach an example question to a section";
        DELETE "/api/assistants/{id}/examples/{example}", Admin, feedback::remove_example, "Delete an example question";

        GET "/api/chats", Chat, chats::list, "List chats";
        POST "/api/chats", Chat, chats::create, "Start a chat";
        GET "/api/chats/{id}", Chat, chats::get, "A chat and its branches";
        PATCH "/api/chats/{id}", Chat, chats::change, "Rename a chat, or switch its branch";
        DELETE "/api/chats/{id}", Chat, chats::delete, "Delete a chat";
        POST "/api/chats/{id}/erase", Admin, chats::erase, "Erase a chat for good";
        PUT "/api/chats/{id}/profile", Admin, chats::set_profile, "Set a chat's profile";
        DELETE "/api/chats/{id}/profile", Admin, chats::clear_profile, "Return a chat to its assistant's profile";
        GET "/api/chats/{id}/messages", Visitor, chats::messages, "List a branch's messages";
        POST "/api/chats/{id}/messages", Visitor, turns::send, "Send a message";
        POST "/api/chats/{id}/branches", Chat, chats::fork, "Fork a chat";
        POST "/api/chats/{id}/abort", Visitor, turns::abort_chat, "Stop a chat's runs";
        GET "/api/chats/{id}/document", Visitor, chats::download_document, "Download the document that a skill has written";
        GET "/api/chats/{id}/pipeline-debug", Operator, turns::report_of_chat, "Explain a branch's last run";
        GET "/api/chats/{id}/documents", Chat, documents::list::<OfChat>, "List a chat's attachments";
        POST "/api/chats/{id}/documents", Chat, documents::upload::<OfChat>, "Attach a file";
        GET "/api/chats/{id}/documents/{document}", Chat, documents::get::<OfChat>, "An attachment's passages";
        DELETE "/api/chats/{id}/documents/{document}", Chat, documents::remove::<OfChat>, "Remove an attachment";
        GET "/api/chats/{id}/documents/{document}/file", Chat, documents::download::<OfChat>, "Download an attachment";
        POST "/api/chats/{id}/operator", Operator, staff::answer, "Answer as an operator";
        DELETE "/api/chats/{id}/operator", Operator, staff::hand_back, "Hand a chat back to its assistant";

        POST "/api/messages/{id}/regenerate", Chat, turns::regenerate, "Write another variant of a reply";
        POST "/api/messages/{id}/edit", Chat, turns::edit, "Ask differently, on a new branch";
        POST "/api/messages/{id}/variants", Chat, chats::reword, "Reword a reply by hand";
        POST "/api/messages/{id}/select", Chat, chats::select, "Select a variant";

        GET "/api/runs/{id}", Visitor, turns::get, "A turn as it stands";
        GET "/api/runs/{id}/document", Visitor, turns::download_document, "Download a reply's own document";
        GET "/api/runs/{id}/table", Visitor, turns::download_table, "Download a reply's table";
        PUT "/api/runs/{id}/vote", Visitor, feedback::vote, "Rate a reply";
        POST "/api/runs/{id}/abort", Visitor, turns::abort, "Stop a run";
        GET "/api/runs/{id}/pipeline-debug", Operator, turns::report_of_run, "Explain a run";

        GET "/api/leads", Operator, staff::leads, "List leads";
        GET "/api/handoffs", Operator, staff::handoffs, "List handoffs";
        GET "/api/undelivered", Operator, staff::undelivered, "List the alerts that have not reached the owner";
        POST "/api/undelivered/{alert}/retry", Operator, staff::retry, "Send an undelivered alert again";
        DELETE "/api/undelivered/{alert}", Operator, staff::dismiss, "Dismiss an undelivered alert";

        GET "/api/public/{assistant}", Anyone, visitors::assistant, "A public assistant";
        POST "/api/public/{assistant}/chats", Anyone, visitors::start_chat, "Start a visitor's chat";
    };
    routes.extend(
        registry
            .tool_groups()
            .flat_map(|group| &group.tools)
            .filter_map(tools::route),
    );
    routes
}

pub(crate) fn router(server: Arc<Server>) -> Router {
    let mut router = web::routes();
    for route in all(&server.services.registry) {
        // A multipart body has its framing besides the file.
        let max_body_bytes = route.max_upload_bytes + MAX_JSON_BYTES;
        let is_probe = route.access == Anyone && !route.path.starts_with("/api");
        let gate = Gate {
            server: server.clone(),
            access: route.access,
            is_rate_limited: !is_probe,
            max_body_bytes,
        };
        let gate = middleware::from_fn(move |request, next| gate.clone().pass(request, next));
        router = router.route(
            route.path,
            route
                .handler
                .route_layer(gate)
                .route_layer(DefaultBodyLimit::max(max_body_bytes)),
        );
    }
    router
        .fallback(failure::no_route)
        .method_not_allowed_fallback(failure::wrong_method)
        .layer(middleware::map_response_with_state(server.clone(), failure::render))
        .with_state(server)
}
