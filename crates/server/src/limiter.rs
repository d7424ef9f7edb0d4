//! Rate limits: one for each key, and one for each visitor's address.

use std::{
    net::{IpAddr, Ipv6Addr},
    num::NonZeroU32,
};

use axum::http::HeaderMap;
use governor::{DefaultKeyedRateLimiter, Quota, clock::Clock};
use serde::Deserialize;
use sufler_domain::{Error, ErrorCode, message};
use sufler_engine::Caller;

use crate::failure::Failure;

/// Widgets poll, so this many reads count as one request.
const READS_PER_REQUEST: NonZeroU32 = NonZeroU32::new(10).expect("it is not zero");
/// Past this many callers, those who have been quiet are forgotten.
const MAX_TRACKED_CALLERS: usize = 100_000;

/// The table `[access]` in `sufler.toml`.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RateLimits {
    pub key_per_minute: u32,
    pub visitor_per_minute: u32,
    /// `X-Forwarded-For` is believed only from these.
    pub trusted_proxies: Vec<IpAddr>,
}

impl Default for RateLimits {
    fn default() -> Self {
        Self {
            key_per_minute: 600,
            visitor_per_minute: 30,
            trusted_proxies: Vec::new(),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Cost {
    Read,
    Write,
}

pub(crate) struct Limiter {
    keys: Allowance,
    addresses: Allowance,
    trusted_proxies: Vec<IpAddr>,
}

struct Allowance {
    per_minute: NonZeroU32,
    /// It counts in reads.
    limiter: DefaultKeyedRateLimiter<String>,
}

impl Limiter {
    pub(crate) fn new(limits: RateLimits) -> Self {
        Self {
            keys: Allowance::new(limits.key_per_minute),
            addresses: Allowance::new(limits.visitor_per_minute),
            trusted_proxies: limits.trusted_proxies,
        }
    }

    pub(crate) fn take(
        &self,
        caller: &Caller,
        peer: Option<IpAddr>,
        headers: &HeaderMap,
        cost: Cost,
    ) -> Result<(), Failure> {
        match caller {
            Caller::Owner => Ok(()),
            Caller::Key { id, .. } => self.keys.take(id.to_string(), cost),
            // A visitor can get a new token at will, but not a new address.
            Caller::Visitor { .. } | Caller::Anonymous => {
                let address = peer.map(|peer| self.client_address(peer, headers).to_string());
                self.addresses.take(address.unwrap_or_default(), cost)
            }
        }
    }

    /// Gives the last address in the chain that is not one of our proxies. An IPv6 user has a whole /64.
    fn client_address(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        let lists = headers
            .get_all("x-forwarded-for")
            .iter()
            .filter_map(|value| value.to_str().ok());
        let forwarded = lists
            .flat_map(|list| list.split(','))
            .rev()
            .map_while(|address| address.trim().parse().ok());
        let mut chain = [peer]
            .into_iter()
            .chain(forwarded)
            .map(|address| address.to_canonical());
        match chain
            .find(|address| !self.trusted_proxies.contains(address))
            .unwrap_or(peer)
        {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        }
    }
}

impl Allowance {
    fn new(per_minute: u32) -> Self {
        let per_minute = NonZeroU32::new(per_minute).unwrap_or(NonZeroU32::MIN);
        let quota = Quota::per_minute(per_minute.saturating_mul(READS_PER_REQUEST));
        Self {
            per_minute,
            limiter: DefaultKeyedRateLimiter::keyed(quota),
        }
    }

    fn take(&self, caller: String, cost: Cost) -> Result<(), Failure> {
        if self.limiter.len() > MAX_TRACKED_CALLERS {
            self.limiter.retain_recent();
        }
        let reads = match cost {
            Cost::Read => NonZeroU32::MIN,
            Cost::Write => READS_PER_REQUEST,
        };
        let Err(refusal) = self.limiter.check_key_n(&caller, reads).map_err(Error::internal)? else {
            return Ok(());
        };
        let seconds = refusal.wait_time_from(self.limiter.clock().now()).as_secs_f64().ceil() as u64;
        let error = ErrorCode::RateLimited.with(message!("rate_limited", allowance = self.per_minute.get(), seconds));
        Err(Failure {
            retry_after_seconds: Some(seconds),
            ..error.into()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_forwarded_address_is_believed_only_from_a_proxy() {
        let limiter = Limiter::new(RateLimits {
            trusted_proxies: vec![[10, 0, 0, 1].into()],
            ..RateLimits::default()
        });
        let headers = HeaderMap::from_iter([(
            "x-forwarded-for".parse().unwrap(),
            "192.0.2.1, 192.0.2.2".parse().unwrap(),
        )]);
        assert_eq!(
            limiter.client_address([10, 0, 0, 1].into(), &headers),
            IpAddr::from([192, 0, 2, 2])
        );
        assert_eq!(
            limiter.client_address([10, 0, 0, 9].into(), &headers),
            IpAddr::from([10, 0, 0, 9])
        );
    }

    #[test]
    fn ten_reads_cost_as_much_as_a_write_and_callers_are_counted_apart() {
        let allowance = Allowance::new(2);
        assert!(allowance.take("a".into(), Cost::Write).is_ok());
        assert!((0..10).all(|_| allowance.take("a".into(), Cost::Read).is_ok()));
        assert!(allowance.take("a".into(), Cost::Write).is_err());
        assert!(allowance.take("b".into(), Cost::Write).is_ok());
    }
}
