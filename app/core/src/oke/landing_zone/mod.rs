//! `workers_configuration`, the input of the OKE module of Oracle's landing zone.

mod read;
mod references;
mod write;

pub use read::read;

use crate::format::{OwnFormat, write_tfvars};

const LABEL: &str = "Landing zone";

pub const FORMAT: OwnFormat = OwnFormat {
    id: "oci-landing-zone",
    label: LABEL,
    extension: "tfvars",
    write: |out, parts, losses| write_tfvars(out, parts, LABEL, write::write, losses),
    name_of: |_| None,
};
