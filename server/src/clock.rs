//! The time, as the database stores it and as people read it.

use std::time::{SystemTime, UNIX_EPOCH};

/// Milliseconds since 1970.
pub type Millis = i64;

pub const SECOND: Millis = 1000;
pub const HOUR: Millis = 3600 * SECOND;
pub const DAY: Millis = 24 * HOUR;

pub fn now() -> Millis {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as Millis)
}

/// RFC 3339, in UTC.
pub fn spelled(time: Millis) -> String {
    jiff::Timestamp::from_millisecond(time).unwrap_or_default().to_string()
}

/// `YYYY-MM-DD`
pub fn today() -> String {
    spelled(now()).chars().take(10).collect()
}
