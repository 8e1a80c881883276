//! The OKE API, and the parts of Identity, Core, Limits and the price list that its clients need.

mod auth;
mod clusters;
mod console;
mod discovery;
mod key;
mod model;
mod offer;
mod pool;
mod pools;
mod principals;
mod refusals;
mod replies;
mod seed;
mod work;

pub use key::{fingerprint, private_key_pem, write_profile};
pub use offer::image_id;
pub use principals::SERVICE_ACCOUNT_TOKEN;
pub use seed::{
    AVAILABILITY_DOMAINS, COMPARTMENT, CUSTOM_IMAGE, KMS_KEY, LOAD_BALANCER_SUBNET, NETWORK_COMPARTMENT, POD_NSG,
    POD_SUBNET, PROD_CLUSTER, REGION, RESERVATION, STAGING_CLUSTER, TENANCY, USER, VCN, WORKER_NSG, WORKER_SUBNET,
};

use crate::{Imitation, Refusal, Reply, Request};
use replies::{Answer, error, not_found};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;

#[derive(Serialize, Deserialize)]
pub struct Oke {
    clusters: Vec<Value>,
    pools: Vec<pool::Pool>,
    work: Vec<work::WorkRequest>,
    /// What each retry token was first sent with, and the work request that it started.
    retry_tokens: BTreeMap<String, (Value, String)>,
    /// Service limits that differ from the usual one.
    limits: BTreeMap<String, u64>,
    serial: u64,
    #[serde(skip)]
    sessions: BTreeMap<String, auth::Session>,
}

impl Imitation for Oke {
    fn claims(&self, request: &Request) -> bool {
        matches!(
            request.segments().as_slice(),
            ["20180222" | "20160918" | "20190729" | "resourcePrincipalSessionTokens", ..]
                | ["opc", "v2", ..]
                | ["v1", "x509"]
                | ["pls", "apex", ..]
        )
    }

    fn answer(&mut self, request: &Request) -> Reply {
        self.finish_work(request.now);
        let reply = self.route(request).unwrap_or_else(|refusal| refusal);
        reply.header("opc-request-id", self.new_id("request").rsplit('.').next().unwrap_or_default())
    }

    fn refuse(&self, refusal: Refusal, _request: &Request) -> Reply {
        match refusal {
            Refusal::Throttled => error(429, "TooManyRequests", "Too many requests for the tenancy."),
            Refusal::Busy => replies::busy(),
            Refusal::Denied => not_found(),
            Refusal::Unavailable => error(503, "ServiceUnavailable", "The service is currently unavailable."),
        }
    }
}

impl Oke {
    fn route(&mut self, request: &Request) -> Answer {
        let segments = request.segments();
        let call = (request.method.as_str(), segments.as_slice());
        match call {
            ("GET", ["opc", "v2", path @ ..]) => return principals::metadata(request, path),
            ("POST", ["v1", "x509"]) => return self.federate(request),
            ("POST", ["resourcePrincipalSessionTokens"]) => return self.trade_service_account(request),
            ("GET", ["pls", "apex", "cetools", "api", "v1", "products"]) => return Ok(offer::price_list()),
            _ => self.authenticate(request)?,
        }
        match call {
            ("GET", ["20180222", "clusters"]) => self.list_clusters(request),
            ("POST", ["20180222", "clusters"]) => self.create_cluster(request),
            ("GET", ["20180222", "clusters", id]) => self.get_cluster(id),
            (method, ["20180222", "clusters", id, rest @ ..]) => self.change_cluster(request, id, (method, rest)),
            ("GET", ["20180222", "nodePoolOptions", scope]) => self.pool_options(scope),
            ("GET", ["20180222", "nodePools"]) => self.list_pools(request),
            ("POST", ["20180222", "nodePools"]) => self.create_pool(request),
            ("GET", ["20180222", "nodePools", id]) => self.get_pool(id),
            ("PUT", ["20180222", "nodePools", id]) => self.update_pool(request, id),
            ("DELETE", ["20180222", "nodePools", id]) => self.delete_pool(request, id),
            ("GET", ["20180222", "workRequests", path @ ..]) => self.read_work(request, path),
            ("GET", ["20160918", path @ ..]) => discovery::read(request, path),
            ("GET", ["20190729", "services", "compute", "limits", limit, "resourceAvailability"]) => {
                self.availability(request, limit)
            }
            _ => Err(not_found()),
        }
    }

    fn new_id(&mut self, kind: &str) -> String {
        self.serial += 1;
        replies::ocid(kind, &self.serial.to_string())
    }
}
