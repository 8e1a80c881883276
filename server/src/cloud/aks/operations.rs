//! Long operations. A 200 or 201 to a write only means that one has begun.

use super::arm::Arm;
use super::errors;
use crate::cloud::{CloudError, ErrorKind, Operation, Progress, Response, Result};
use serde_json::json;
use url::Position;

/// Its body tells the outcome, always with status 200.
const STATUS_LINK: &str = "azure-asyncoperation";
/// Its HTTP status tells the outcome.
const RESULT_LINK: &str = "location";

/// Keeps a link's path and query exactly, as they carry a version and a signature of their own.
pub fn started(arm: &Arm, response: &Response) -> Result<Operation> {
    let Some((header, link)) =
        [STATUS_LINK, RESULT_LINK].into_iter().find_map(|name| Some((name, response.header(name)?)))
    else {
        return Ok(json!({}));
    };
    Ok(json!({ header: arm.transport.follow(link)?[Position::BeforePath..Position::AfterQuery] }))
}

pub async fn poll(arm: &Arm, operation: &Operation) -> Result<Progress> {
    let done = Progress::Done { identity: None };
    let running = |response: &Response| Progress::Running { retry_after: response.retry_after(), detail: None };
    if let Some(link) = operation[STATUS_LINK].as_str() {
        let response = arm.transport.get(arm, arm.transport.follow(link)?).await?;
        let status = response.body["status"].as_str().ok_or_else(|| CloudError::malformed("operation status"))?;
        Ok(match status.to_ascii_lowercase().as_str() {
            "succeeded" => done,
            "failed" => {
                Progress::Failed(errors::of_body(&response.body, "The operation failed, and Azure gives no reason."))
            }
            "canceled" | "cancelled" => {
                Progress::Failed(errors::of_body(&response.body, "The operation was cancelled in Azure."))
            }
            _ => running(&response),
        })
    } else if let Some(link) = operation[RESULT_LINK].as_str() {
        match arm.transport.get(arm, arm.transport.follow(link)?).await {
            Ok(response) => Ok(if response.status == 202 { running(&response) } else { done }),
            Err(error) if error.kind == ErrorKind::Refused => Ok(Progress::Failed(error)),
            Err(error) => Err(error),
        }
    } else {
        Ok(done)
    }
}
