//! Errors. The code is the kind of failure, which decides its HTTP status. The message says exactly what happened.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sufler_messages::{Argument, Message, Parameter, message};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure that a user may read. Its message names the cause and the cure.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Problem")]
pub struct Error {
    pub code: ErrorCode,
    #[serde(flatten)]
    pub message: Message,
}

macro_rules! codes {
    ($($name:ident $status:literal),* $(,)?) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "snake_case")]
        pub enum ErrorCode {
            $($name),*
        }

        impl ErrorCode {
            pub fn http_status(self) -> u16 {
                match self {
                    $(Self::$name => $status),*
                }
            }
        }
    };
}

codes! {
    InvalidRequest 400,
    EmptyMessage 400,
    InvalidTemplate 400,
    InvalidSettings 400,
    Unauthorized 401,
    Forbidden 403,
    NotFound 404,
    MethodNotAllowed 405,
    BranchBusy 409,
    RequestIdReused 409,
    ChatFull 409,
    ConfirmationNeeded 409,
    BodyTooLarge 413,
    MessageTooLong 413,
    ContextOverflow 413,
    UnreadableFile 422,
    RateLimited 429,
    Internal 500,
    Storage 500,
    Unverifiable 500,
    ProviderUnreachable 502,
    ProviderRefused 502,
    ProviderFailed 502,
    NotReady 503,
    Interrupted 503,
    Unavailable 503,
    ProviderTimeout 504,
    TurnTimeout 504,
}

impl ErrorCode {
    pub fn with(self, message: Message) -> Error {
        Error { code: self, message }
    }
}

impl Error {
    /// Makes an error for a fault of ours, which the user can only report.
    pub fn internal(cause: impl fmt::Display) -> Self {
        ErrorCode::Internal.with(message!("internal", cause = cause.to_string()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message.fmt(formatter)
    }
}

impl std::error::Error for Error {}

impl Argument for Error {
    fn to_parameter(&self) -> Parameter {
        self.message.to_parameter()
    }
}
