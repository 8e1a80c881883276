//! OKE against what its makers published.

mod landing_zone;
#[path = "../../../server/tests/oke/pools.rs"]
mod pools;
mod provider;
mod recordings;
mod schema;
mod signing;
