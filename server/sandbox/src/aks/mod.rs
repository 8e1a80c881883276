//! The AKS API.

use crate::{Imitation, Refusal, Reply, Request};
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub struct Aks {}

impl Imitation for Aks {
    fn claims(&self, _request: &Request) -> bool {
        false
    }

    fn answer(&mut self, _request: &Request) -> Reply {
        Reply::empty(404)
    }

    fn refuse(&self, _refusal: Refusal, _request: &Request) -> Reply {
        Reply::empty(503)
    }
}
