//! The handlers. Each reads a request, calls one service, and says how the reply is sent.

pub(crate) mod assistants;
pub(crate) mod chats;
pub(crate) mod documents;
pub(crate) mod feedback;
pub(crate) mod openai;
pub(crate) mod staff;
pub(crate) mod status;
pub(crate) mod tools;
pub(crate) mod turns;
pub(crate) mod visitors;
