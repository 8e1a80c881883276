//! What OKE refuses, at once or twenty minutes later.

/// A page of Oracle's documentation.
macro_rules! docs {
    ($page:literal) => {
        concat!("https://docs.oracle.com/en-us/iaas/Content/", $page, ".htm")
    };
}

mod boot;
mod capacity;
mod cycling;
mod identity;
mod images;
mod placement;
mod pods;
mod room;
mod shapes;
mod tags;
mod versions;
mod vnics;

pub use pods::unfit_for_pods;
pub use room::DELETION;
pub use versions::skew;

use crate::rule::Rule;

pub static ALL: &[&[Rule]] = &[
    identity::RULES,
    versions::RULES,
    shapes::RULES,
    images::RULES,
    boot::RULES,
    placement::RULES,
    capacity::RULES,
    pods::RULES,
    vnics::RULES,
    room::RULES,
    cycling::RULES,
    tags::RULES,
];
