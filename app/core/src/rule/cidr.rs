//! IPv4 ranges.

pub use ipnet::Ipv4Net;

pub fn parse(text: &str) -> Option<Ipv4Net> {
    text.parse().ok()
}

/// All addresses of the range, before a cloud takes its own.
pub fn size(range: Ipv4Net) -> i64 {
    1 << (32 - range.prefix_len())
}

pub fn overlap(a: Ipv4Net, b: Ipv4Net) -> bool {
    a.contains(&b.network()) || b.contains(&a.network())
}
