//! Decides which failed requests are worth another attempt, and how long to wait before it.

use std::time::Duration;

use jiff::{Timestamp, fmt::rfc2822};
use reqwest::{StatusCode, header::HeaderMap};

/// A user is waiting, so a provider that asks for longer gets no retry.
pub(crate) const MAX_DELAY: Duration = Duration::from_secs(20);
const FIRST_BACKOFF: Duration = Duration::from_millis(250);
const MAX_BACKOFF_DOUBLINGS: u32 = 6;

pub(crate) fn is_transient(status: StatusCode) -> bool {
    status.is_server_error() || matches!(status.as_u16(), 408 | 429)
}

/// Gives the delay for when the provider asks for none.
pub(crate) fn backoff(retries_made: u32) -> Duration {
    FIRST_BACKOFF * 2u32.pow(retries_made.min(MAX_BACKOFF_DOUBLINGS))
}

/// Gives the delay that a response asks for, in milliseconds, in seconds or as a date.
pub(crate) fn requested_delay(headers: &HeaderMap, now: Timestamp) -> Option<Duration> {
    if let Some(text) = header_text(headers, "retry-after-ms")
        && let Some(delay) = parse_duration(text, 1e-3)
    {
        return Some(delay);
    }
    let text = header_text(headers, "retry-after")?;
    if let Some(delay) = parse_duration(text, 1.0) {
        return Some(delay);
    }
    let retry_time = rfc2822::parse(text).ok()?.timestamp();
    // A date in the past means that there is no need to wait.
    Some(Duration::try_from(retry_time.duration_since(now)).unwrap_or_default())
}

fn header_text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

fn parse_duration(text: &str, seconds_per_unit: f64) -> Option<Duration> {
    let units: f64 = text.trim().parse().ok()?;
    Duration::try_from_secs_f64(units * seconds_per_unit).ok()
}

#[cfg(test)]
mod tests {
    use reqwest::header::HeaderValue;

    use super::*;

    #[test]
    fn retry_after_is_read_in_each_of_its_forms() {
        let now: Timestamp = "2026-03-08T14:30:00Z".parse().unwrap();
        for (headers, millis) in [
            (vec![("retry-after", "3")], Some(3000)),
            (vec![("retry-after", "3"), ("retry-after-ms", "250")], Some(250)),
            (vec![("retry-after", "Sun, 08 Mar 2026 14:30:07 GMT")], Some(7000)),
            (vec![("retry-after", "Sun, 08 Mar 2026 14:00:00 GMT")], Some(0)),
            (vec![("retry-after", "-1")], None),
        ] {
            let mut map = HeaderMap::new();
            for &(name, value) in &headers {
                map.insert(name, HeaderValue::from_static(value));
            }
            assert_eq!(
                requested_delay(&map, now),
                millis.map(Duration::from_millis),
                "{headers:?}"
            );
        }
    }
}
