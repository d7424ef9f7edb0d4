//! What every API request passes before its handler: who is asking, their rate, and the body's size.
//!
//! The gate also refuses a role that is too low, so that no body is read for nothing. The services check that again,
//! and they alone decide whose chat or assistant is whose.

use std::{net::SocketAddr, sync::Arc};

use axum::{
    extract::{ConnectInfo, Request},
    http::{
        HeaderMap, Method,
        header::{AUTHORIZATION, CONTENT_LENGTH},
    },
    middleware::Next,
    response::Response,
};
use sufler_domain::Access;
use sufler_engine::Caller;

use crate::{Server, extract::too_large, failure::Failure, limiter::Cost};

#[derive(Clone)]
pub(crate) struct Gate {
    pub(crate) server: Arc<Server>,
    pub(crate) access: Access,
    pub(crate) is_rate_limited: bool,
    pub(crate) max_body_bytes: usize,
}

impl Gate {
    pub(crate) async fn pass(self, mut request: Request, next: Next) -> Result<Response, Failure> {
        let caller = self.identify(bearer_token(request.headers())).await?;
        self.admit(&caller, &request)?;
        request.extensions_mut().insert(caller.clone());
        let mut response = next.run(request).await;
        match response.extensions_mut().remove::<Failure>() {
            Some(failure) => Err(failure.visible_to(&caller)),
            None => Ok(response),
        }
    }

    async fn identify(&self, token: Option<&str>) -> Result<Caller, Failure> {
        if self.access == Access::Anyone {
            return Ok(Caller::Anonymous);
        }
        let caller = self
            .server
            .services
            .authenticator
            .identify(token, &self.server.admin_token)
            .await;
        caller.map_err(|error| Failure::from(error).visible_to(&Caller::Anonymous))
    }

    fn admit(&self, caller: &Caller, request: &Request) -> Result<(), Failure> {
        if self.is_rate_limited {
            let peer = request
                .extensions()
                .get::<ConnectInfo<SocketAddr>>()
                .map(|peer| peer.ip());
            let cost = if request.method() == Method::GET {
                Cost::Read
            } else {
                Cost::Write
            };
            self.server.limiter.take(caller, peer, request.headers(), cost)?;
        }
        caller.check(self.access)?;
        if declared_length(request.headers()).is_some_and(|length| length > self.max_body_bytes) {
            return Err(too_large());
        }
        Ok(())
    }
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    if scheme.eq_ignore_ascii_case("bearer") {
        Some(token.trim())
    } else {
        None
    }
}

fn declared_length(headers: &HeaderMap) -> Option<usize> {
    headers.get(CONTENT_LENGTH)?.to_str().ok()?.parse().ok()
}
