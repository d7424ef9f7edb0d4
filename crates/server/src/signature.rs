//! What a handler takes and gives, read from its type. So the OpenAPI document can't drift from the code.

use std::sync::Arc;

use axum::{Json, extract::State, http::HeaderMap, response::NoContent};
use schemars::{JsonSchema, Schema, SchemaGenerator, generate::SchemaSettings};

use crate::{
    Server,
    extract::{Api, Body, Id, LastId, Params, Upload},
    failure::Failure,
};

/// It adds the types that it refers to to the generator, which is shared by the whole document.
pub(crate) type SchemaOf = fn(&mut SchemaGenerator) -> Schema;

#[derive(Default)]
pub(crate) struct Signature {
    pub(crate) body: Option<Schema>,
    pub(crate) query: Option<Schema>,
    pub(crate) takes_upload: bool,
    /// With none, the reply is a 204.
    pub(crate) replies: Vec<ReplyBody>,
}

pub(crate) enum ReplyBody {
    Json(SchemaOf),
    Other {
        media_type: &'static str,
        description: &'static str,
    },
}

/// Each type that a handler takes or returns says here what it adds to the handler's signature.
pub(crate) trait Describe {
    fn describe(_signature: &mut Signature) {}
}

impl Describe for Api {}
impl Describe for State<Arc<Server>> {}
impl Describe for HeaderMap {}
impl Describe for NoContent {}
impl<T> Describe for Id<T> {}
impl<T> Describe for LastId<T> {}

impl<T: JsonSchema> Describe for Body<T> {
    fn describe(signature: &mut Signature) {
        signature.body = Some(request_schema::<T>());
    }
}

impl<T: JsonSchema> Describe for Params<T> {
    fn describe(signature: &mut Signature) {
        signature.query = Some(request_schema::<T>());
    }
}

impl Describe for Upload {
    fn describe(signature: &mut Signature) {
        signature.takes_upload = true;
    }
}

impl<T: JsonSchema> Describe for Json<T> {
    fn describe(signature: &mut Signature) {
        signature
            .replies
            .push(ReplyBody::Json(SchemaGenerator::subschema_for::<T>));
    }
}

impl<T: Describe> Describe for Result<T, Failure> {
    fn describe(signature: &mut Signature) {
        T::describe(signature);
    }
}

/// A request's schema stands by itself, since a type may require other fields when it is read than when it is written.
fn request_schema<T: JsonSchema>() -> Schema {
    let mut settings = SchemaSettings::draft2020_12();
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    settings.into_generator().into_root_schema_for::<T>()
}

pub(crate) trait HasSignature<Arguments> {
    fn signature(&self) -> Signature;
}

macro_rules! has_signature {
    ($($argument:ident),*) => {
        impl<Handler, Reply, $($argument: Describe),*> HasSignature<($($argument,)*)> for Handler
        where
            Handler: Fn($($argument),*) -> Reply,
            Reply: Future<Output: Describe>,
        {
            fn signature(&self) -> Signature {
                let mut signature = Signature::default();
                $($argument::describe(&mut signature);)*
                Reply::Output::describe(&mut signature);
                signature
            }
        }
    };
}

has_signature!(A);
has_signature!(A, B);
has_signature!(A, B, C);
has_signature!(A, B, C, D);
