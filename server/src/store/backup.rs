//! Backup and restore of a SQLite database.

use super::{Store, migrations, sqlite_url};
use anyhow::{Context, ensure};
use std::fs::File;
use std::path::Path;

/// Tells [`restore`] that a server uses the database, for as long as the result lives.
pub fn hold(database: &Path) -> anyhow::Result<File> {
    let lock = lock_file(database)?;
    lock.try_lock_shared().context("the database is being restored")?;
    Ok(lock)
}

fn lock_file(database: &Path) -> anyhow::Result<File> {
    let path = database.with_extension("lock");
    File::create(&path).with_context(|| format!("{} cannot be written", path.display()))
}

/// A consistent copy, while servers go on writing.
pub async fn backup(database: &Path, to: &Path) -> anyhow::Result<()> {
    ensure!(database.is_file(), "there is no database at {}", database.display());
    ensure!(!to.exists(), "{} exists already", to.display());
    let store = Store::connect(&sqlite_url(database)).await?;
    sqlx::query("VACUUM INTO $1").bind(to.to_string_lossy().into_owned()).execute(&store.pool).await?;
    store.close().await;
    Ok(())
}

/// Checks the backup first, and keeps the database that it replaces beside it.
pub async fn restore(database: &Path, from: &Path) -> anyhow::Result<()> {
    let lock = lock_file(database)?;
    lock.try_lock().ok().context("a server is using the database; stop it first")?;
    let incoming = database.with_extension("incoming");
    std::fs::copy(from, &incoming).with_context(|| format!("{} cannot be read", from.display()))?;
    if let Err(error) = verify(&incoming).await {
        std::fs::remove_file(&incoming)?;
        return Err(error.context(format!("{} is no usable backup", from.display())));
    }
    let kept = database.with_extension(format!("before-{}.sqlite", crate::clock::now()));
    for suffix in ["", "-wal", "-shm"] {
        let [old, new] = [database, &kept].map(|file| format!("{}{suffix}", file.display()));
        if Path::new(&old).exists() {
            std::fs::rename(old, new)?;
        }
    }
    Ok(std::fs::rename(incoming, database)?)
}

async fn verify(file: &Path) -> anyhow::Result<()> {
    let store = Store::connect(&sqlite_url(file)).await?;
    let checked = async {
        let verdict: String = sqlx::query_scalar("PRAGMA integrity_check").fetch_one(&store.pool).await?;
        ensure!(verdict == "ok", "it is damaged: {verdict}");
        ensure!(migrations::check_version(&store.pool, true).await? > 0, "it is not Poolsmith's");
        Ok(())
    };
    let outcome = checked.await;
    store.close().await;
    outcome
}
