//! Limits on how often one caller may do a thing, kept by each replica.

use crate::error::{Error, Result};
use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// For each key, the time at which its allowance is whole again.
#[derive(Default)]
pub struct Limiter(Mutex<HashMap<String, Instant>>);

impl Limiter {
    /// Allows `times` at once, and as many again in each `period`.
    pub fn admit(&self, key: &str, times: u32, period: Duration) -> Result<()> {
        let (mut whole_at, now) = (self.0.lock().unwrap_or_else(PoisonError::into_inner), Instant::now());
        let next = whole_at.get(key).map_or(now, |at| now.max(*at)) + period / times.max(1);
        if next > now + period {
            return Err(Error::RateLimited((next - now - period).as_secs() + 1));
        }
        whole_at.insert(key.to_owned(), next);
        Ok(())
    }

    pub fn forgive(&self, key: &str) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).remove(key);
    }

    pub fn sweep(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).retain(|_, at| *at > Instant::now());
    }
}
