//! Signed webhooks.

use std::time::Duration;

use hmac::{Hmac, KeyInit, Mac};
use reqwest::header::CONTENT_TYPE;
use serde_json::Value;
use sha2::Sha256;
use sufler_domain::Error;
use sufler_engine::Webhook;

use crate::DeliveryError;

const TIMEOUT: Duration = Duration::from_secs(20);

pub(crate) async fn send(webhook: &Webhook, body: &Value) -> Result<(), DeliveryError> {
    let body = body.to_string();
    let time = jiff::Timestamp::now().as_second();
    let mut mac = Hmac::<Sha256>::new_from_slice(webhook.secret.as_bytes()).map_err(Error::internal)?;
    mac.update(format!("{time}.{body}").as_bytes());
    // A redirect would turn the POST into a GET, and its 200 would pass for a delivery.
    let http = sufler_llm::http_builder(&webhook.url, TIMEOUT)
        .redirect(reqwest::redirect::Policy::none())
        .build()?;
    let request = http
        .post(&webhook.url)
        .header(CONTENT_TYPE, "application/json")
        .header("sufler-timestamp", time)
        .header(
            "sufler-signature",
            format!("sha256={}", hex::encode(mac.finalize().into_bytes())),
        );
    let status = request.body(body).send().await?.status();
    let cause = format!("The webhook answered {status}");
    match status.as_u16() {
        200..300 => Ok(()),
        // These are about this one message, which must not hold up the rest.
        400 | 413 | 422 => Err(DeliveryError::Permanent(cause)),
        _ => Err(DeliveryError::temporary(cause)),
    }
}
