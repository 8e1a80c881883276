//! Who is calling, and what they may do.

mod caller;
mod limiter;
pub mod local;
pub mod oidc;

pub use caller::Caller;
pub use limiter::Limiter;

use crate::app::App;
use crate::clock::DAY;
use crate::config::DEMO_TEAM;
use crate::error::Result;
use crate::store::credentials::{self, Kind};
use crate::store::people;
use poolsmith_core::wire::Role;

pub const DEMO_ROLES: [(Role, &str); 3] =
    [(Role::Requester, "Requester"), (Role::Reviewer, "Reviewer"), (Role::Admin, "Admin")];

pub fn demo_login(role: Role) -> String {
    format!("demo-{}", role.name())
}

/// Makes the demo's accounts. Elsewhere, gives a one-time link if nobody could administer the server.
pub async fn prepare_accounts(app: &App) -> Result<Option<String>> {
    let db = &mut *app.store.db().await?;
    if app.demo {
        for (role, name) in DEMO_ROLES {
            if let Some(id) = people::create(db, people::DEMO, &demo_login(role), &demo_login(role), name).await? {
                people::set_role(db, id, DEMO_TEAM, Some(role)).await?;
                people::set_standing(db, id, role == Role::Admin, false).await?;
            }
        }
        return Ok(None);
    }
    let by_group = app.config.oidc.as_ref().is_some_and(|oidc| !oidc.admin_groups.is_empty());
    if by_group
        || people::all(db)
            .await?
            .into_iter()
            .filter_map(|account| Caller::of(app, account))
            .any(|caller| caller.person.admin)
    {
        return Ok(None);
    }
    Ok(credentials::issue(db, Kind::Link, local::FIRST_ADMIN, "", DAY)
        .await?
        .secret
        .map(|secret| app.link(&format!("setup/{secret}"))))
}

/// The holder of a session or an API token.
pub async fn authenticate(app: &App, kind: Kind, secret: &str) -> Result<Option<Caller>> {
    let db = &mut *app.store.db().await?;
    let is_demo_token = app.demo && kind == Kind::ApiToken && secret.starts_with("demo-");
    let account = if is_demo_token {
        people::by_subject(db, people::DEMO, secret).await?
    } else {
        people::by_credential(db, kind, secret).await?
    };
    Ok(account.and_then(|account| Caller::of(app, account)))
}
