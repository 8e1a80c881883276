//! `workers_configuration`, the input of the OKE module of Oracle's landing zone.

mod read;
mod references;
mod write;

use crate::format::OwnFormat;

pub const FORMAT: OwnFormat =
    OwnFormat { id: "oci-landing-zone", label: "Landing zone", write: write::write, read: read::read };
