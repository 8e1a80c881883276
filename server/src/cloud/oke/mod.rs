//! The OKE client.

pub static PROVIDER: &[super::Provider] = &[];
