//! Each pool as the last apply left it.

use super::{Db, Result, Select, from_json, to_json};
use poolsmith_core::document::Document;
use poolsmith_core::kind::Level;
use sqlx::Row;
use std::collections::HashMap;

/// A cluster's id, and a pool's name.
pub type Key = (String, String);

/// A whole goes by its own identity, and no name.
pub fn key(cluster_id: &str, identity: &str, document: &Document) -> Key {
    match document.kind.level {
        Level::Pool => (cluster_id.to_owned(), document.name().to_owned()),
        _ => (identity.to_owned(), String::new()),
    }
}

/// `None` forgets the pool.
pub async fn remember(db: &mut Db, proposal: i64, (cluster, pool): &Key, document: Option<&Document>) -> Result<()> {
    let deletion = sqlx::query("DELETE FROM applied_pools WHERE cluster = $1 AND pool = $2");
    deletion.bind(cluster).bind(pool).execute(&mut *db).await?;
    let Some(document) = document else { return Ok(()) };
    let query = sqlx::query("INSERT INTO applied_pools (cluster, pool, proposal_id, document) VALUES ($1, $2, $3, $4)");
    query.bind(cluster).bind(pool).bind(proposal).bind(to_json(document)?).execute(db).await.map(drop)
}

/// The proposal, and the pool after it.
pub async fn applied(db: &mut Db, clusters: &[String]) -> Result<HashMap<Key, (i64, Document)>> {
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
