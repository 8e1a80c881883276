//! What is not one to one between the API and the tools.

pub mod ansible;
pub mod terraform;
