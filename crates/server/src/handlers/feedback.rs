//! Routes over votes, unanswered questions and examples.

use axum::Json;
use sufler_domain::{ExampleId, RunId};
use sufler_engine::api::{
    Deleted, Dismissal, ExampleList, ExampleView, NewExample, NewVote, RecordedVote, UnansweredList,
};

use crate::{
    extract::{Api, Body, Id, LastId},
    replies::JsonReply,
};

pub(crate) async fn vote(api: Api, Id(run): Id<RunId>, Body(vote): Body<NewVote>) -> JsonReply<RecordedVote> {
    Ok(Json(api.services.feedback.vote(&api.caller, run, vote).await?))
}

pub(crate) async fn unanswered(api: Api, Id(assistant): Id<String>) -> JsonReply<UnansweredList> {
    Ok(Json(api.services.feedback.unanswered(&api.caller, &assistant).await?))
}

pub(crate) async fn dismiss(
    api: Api,
    Id(assistant): Id<String>,
    Body(dismissal): Body<Dismissal>,
) -> JsonReply<Dismissal> {
    Ok(Json(
        api.services
            .feedback
            .dismiss(&api.caller, &assistant, dismissal)
            .await?,
    ))
}

pub(crate) async fn examples(api: Api, Id(assistant): Id<String>) -> JsonReply<ExampleList> {
    Ok(Json(api.services.feedback.examples(&api.caller, &assistant).await?))
}

pub(crate) async fn add_example(
    api: Api,
    Id(assistant): Id<String>,
    Body(example): Body<NewExample>,
) -> JsonReply<ExampleView> {
    Ok(Json(
        api.services
            .feedback
            .add_example(&api.caller, &assistant, example)
            .await?,
    ))
}

pub(crate) async fn remove_example(
    api: Api,
    Id(assistant): Id<String>,
    LastId(example): LastId<ExampleId>,
) -> JsonReply<Deleted> {
    Ok(Json(
        api.services
            .feedback
            .remove_example(&api.caller, &assistant, example)
            .await?,
    ))
}
