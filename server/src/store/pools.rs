//! Each pool as the last apply left it.

use super::{Db, Result, Select, from_json, to_json};
use poolsmith_core::document::Document;
use poolsmith_core::wire::ProposalSummary;
use sqlx::Row;
use std::collections::HashMap;

/// `None` forgets the pool.
pub async fn remember(db: &mut Db, proposal: &ProposalSummary, pool: &str, document: Option<&Document>) -> Result<()> {
    sqlx::query("DELETE FROM applied_pools WHERE cluster = $1 AND pool = $2")
        .bind(&proposal.cluster_id)
        .bind(pool)
        .execute(&mut *db)
        .await?;
    let Some(document) = document else { return Ok(()) };
    let query = sqlx::query("INSERT INTO applied_pools (cluster, pool, proposal_id, document) VALUES ($1, $2, $3, $4)");
    query.bind(&proposal.cluster_id).bind(pool).bind(proposal.id).bind(to_json(document)?).execute(db).await.map(drop)
}

/// By cluster id and pool name: the proposal, and the pool after it.
pub async fn applied(db: &mut Db, clusters: &[String]) -> Result<HashMap<(String, String), (i64, Document)>> {
    let mut select = Select::new("SELECT * FROM applied_pools WHERE cluster IN ");
    select.list(clusters);
    let entry = |row: &sqlx::any::AnyRow| {
        Ok((
            (row.try_get("cluster")?, row.try_get("pool")?),
            (row.try_get("proposal_id")?, from_json(row, "document")?),
        ))
    };
    select.fetch(db).await?.iter().map(entry).collect()
}
