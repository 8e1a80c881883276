//! The GKE client.

pub static PROVIDER: &[super::Provider] = &[];
