//! The form. It needs no server and no sign-in.

mod actions;
mod cluster;
mod control;
mod editors;
mod import;
mod page;
mod propose;
mod remark;
mod search;
mod section;
mod side;
mod start;
mod state;
mod steps;
mod summary;
mod watch;

pub use page::{draft_page, shared_page};
pub use start::start_page;
