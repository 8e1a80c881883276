//! What is not one to one between the API and the tools.

mod ansible;
mod terraform;

pub use ansible::ANSIBLE;
pub use terraform::TERRAFORM;
