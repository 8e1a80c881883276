//! Proposals and their review. Each action reads: load, authorize, check, write.

mod apply;
mod case;
mod comment;
mod decide;
mod planning;
mod propose;
mod rights;
mod view;

pub use apply::{apply, confirm, finish_with_export};
pub use case::{Case, Change, SYSTEM};
pub use comment::{comment, resolve};
pub use decide::{approve, reopen_if_unapproved, request_changes, withdraw};
pub use planning::{Replanned, refresh, replan};
pub use propose::{propose, revise};
pub use rights::check_rights;
pub use view::{export, view};
