//! The shapes that all OCI services share: errors, pages and identifiers.

use super::REGION;
use crate::{Reply, Request};
use ring::digest::{SHA256, digest};
use serde_json::{Value, json};

/// A reply, or the refusal that cut the request short.
pub type Answer<T = Reply> = Result<T, Reply>;

pub fn error(status: u16, code: &str, message: &str) -> Reply {
    Reply::json(status, json!({ "code": code, "message": message }))
}

pub fn invalid(message: &str) -> Reply {
    error(400, "InvalidParameter", message)
}

/// OCI gives this for what is absent and for what is forbidden alike.
pub fn not_found() -> Reply {
    error(404, "NotAuthorizedOrNotFound", "Authorization failed or requested resource not found.")
}

pub fn busy() -> Reply {
    error(409, "IncorrectState", "The node pool is being modified by another work request.")
}

pub fn required(request: &Request, name: &str) -> Answer<String> {
    request.query(name).ok_or_else(|| error(400, "MissingParameter", &format!("Missing {name}")))
}

/// Whether the item passes each of these query filters that the request has.
pub fn passes(request: &Request, item: &Value, filters: &[&str]) -> bool {
    filters.iter().all(|name| request.query(name).is_none_or(|wanted| item[name] == wanted))
}

/// One page of a listing: a bare array, with the way on in a header.
pub fn page(request: &Request, items: Vec<Value>) -> Answer {
    let start = match request.query("page") {
        None => 0,
        Some(token) => {
            token.strip_prefix("at+/=").and_then(|at| at.parse().ok()).ok_or_else(|| invalid("Invalid page"))?
        }
    };
    let size = request.page_size.max(1);
    let more = items.len().saturating_sub(start) > size;
    let reply = Reply::json(200, items.into_iter().skip(start).take(size).collect());
    Ok(if more { reply.header("opc-next-page", format!("at+/={}", start + size)) } else { reply })
}

pub fn hash(text: &str) -> String {
    digest(&SHA256, text.as_bytes()).as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn ocid(kind: &str, seed: &str) -> String {
    format!("ocid1.{kind}.oc1.{REGION}.aaaaaaaa{:.52}", hash(seed))
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
