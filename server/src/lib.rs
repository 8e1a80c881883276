//! The command line and the server.

pub mod apply;
pub mod catalogs;
pub mod cli;
pub mod clock;
pub mod cloud;
pub mod secret;
