//! AKS node pools.

pub static KINDS: &[&crate::kind::Kind] = &[];
