//! Planning against a live cloud, and carrying a plan out. The CLI and the server share both.

mod journal;
mod member;
mod prepare;
mod run;
mod step;

pub use journal::{Checkpoint, Journal, Outcome, Pending, Superseded, Unjournaled};
pub use prepare::{Prepared, Request, check_addressable, prepare, require_secrets};
pub use run::run;
