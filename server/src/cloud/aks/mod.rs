//! The AKS client.

pub static PROVIDER: &[super::Provider] = &[];
