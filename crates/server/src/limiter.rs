//! Rate limits: a bucket for each key, and for each visitor's address.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv6Addr},
    time::Instant,
};

use axum::http::HeaderMap;
use parking_lot::Mutex;
use serde::Deserialize;
use sufler_domain::ErrorCode;

use crate::{access::Caller, failure::Failure};

/// Widgets poll, so reading costs this share of a request.
const READ_COST: f64 = 0.1;
const MOST_BUCKETS: usize = 100_000;

/// `[access]` in `sufler.toml`.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rates {
    pub key_per_minute: u32,
    pub visitor_per_minute: u32,
    /// Only from these is `X-Forwarded-For` believed.
    pub trusted_proxies: Vec<IpAddr>,
}

impl Default for Rates {
    fn default() -> Self {
        Self { key_per_minute: 600, visitor_per_minute: 30, trusted_proxies: Vec::new() }
    }
}

pub(crate) struct Limiter {
    rates: Rates,
    /// How much of each minute's allowance is spent, and as of when.
    buckets: Mutex<HashMap<String, (f64, Instant)>>,
}

impl Limiter {
    pub(crate) fn new(rates: Rates) -> Self {
        Self { rates, buckets: Mutex::default() }
    }

    pub(crate) fn take(
        &self,
        caller: &Caller,
        peer: Option<IpAddr>,
        headers: &HeaderMap,
        only_reads: bool,
    ) -> Result<(), Failure> {
        let (name, allowance) = match caller {
            Caller::Owner => return Ok(()),
            Caller::Key(key) => (key.id.to_string(), self.rates.key_per_minute),
            // A visitor can get a new token at will, but not a new address.
            Caller::Visitor(_) | Caller::Anonymous => {
                (format!("{:?}", peer.map(|peer| self.client(peer, headers))), self.rates.visitor_per_minute)
            }
        };
        let (allowance, now, mut buckets) = (f64::from(allowance.max(1)), Instant::now(), self.buckets.lock());
        if buckets.len() > MOST_BUCKETS {
            buckets.retain(|_, (_, since)| now.duration_since(*since).as_secs() < 60);
        }
        let (spent, since) = buckets.entry(name).or_insert((0.0, now));
        *spent = (*spent - now.duration_since(std::mem::replace(since, now)).as_secs_f64() * allowance / 60.0).max(0.0);
        let wanted = *spent + if only_reads { READ_COST } else { 1.0 };
        if wanted <= allowance {
            *spent = wanted;
            return Ok(());
        }
        let seconds = ((wanted - allowance) * 60.0 / allowance).ceil() as u64;
        let error = ErrorCode::RateLimited
            .with(format!("That is over {allowance} requests a minute. Try again in {seconds} s."));
        Err(Failure { retry_after: Some(seconds), ..error.into() })
    }

    /// The last address in the chain that is not one of our proxies. An IPv6 user has a whole /64.
    fn client(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        let forwarded = headers
            .get_all("x-forwarded-for")
            .iter()
            .filter_map(|value| value.to_str().ok())
            .flat_map(|list| list.split(','));
        let mut chain = [peer]
            .into_iter()
            .chain(forwarded.rev().map_while(|address| address.trim().parse().ok()))
            .map(|address| address.to_canonical());
        match chain.find(|address| !self.rates.trusted_proxies.contains(address)).unwrap_or(peer) {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_forwarded_address_is_believed_only_from_a_proxy() {
        let limiter = Limiter::new(Rates { trusted_proxies: vec![[10, 0, 0, 1].into()], ..Rates::default() });
        let headers =
            HeaderMap::from_iter([("x-forwarded-for".parse().unwrap(), "192.0.2.1, 192.0.2.2".parse().unwrap())]);
        assert_eq!(limiter.client([10, 0, 0, 1].into(), &headers), IpAddr::from([192, 0, 2, 2]));
        assert_eq!(limiter.client([10, 0, 0, 9].into(), &headers), IpAddr::from([10, 0, 0, 9]));
    }
}
