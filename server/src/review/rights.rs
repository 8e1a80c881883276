//! Who may do what to a proposal, and when. The routes enforce this and the page shows it.

use super::Case;
use crate::app::App;
use crate::auth::Caller;
use crate::error::{Error, Result};
use crate::store::Db;
use poolsmith_core::wire::{Move, Role, State};

pub const MOVES: [Move; 9] = [
    Move::Comment,
    Move::Revise,
    Move::Refresh,
    Move::Approve,
    Move::RequestChanges,
    Move::Withdraw,
    Move::Apply,
    Move::Export,
    Move::Confirm,
];

pub fn permit(app: &App, caller: &Caller, case: &Case, wanted: Move) -> Result<()> {
    permit_person(app, caller, case, wanted)?;
    permit_state(app, case, wanted)
}

fn permit_person(app: &App, caller: &Caller, case: &Case, wanted: Move) -> Result<()> {
    let (team, is_author) = (&case.record.summary.team, case.is_author(caller.id()));
    let role = match wanted {
        Move::Comment | Move::Revise | Move::Refresh => Role::Requester,
        Move::Approve | Move::RequestChanges => Role::Reviewer,
        Move::Withdraw | Move::Apply | Move::Export | Move::Confirm if is_author => Role::Requester,
        Move::Withdraw | Move::Apply | Move::Export | Move::Confirm => Role::Reviewer,
    };
    caller.must_be(role, team)?;
    if is_author && matches!(wanted, Move::Approve | Move::RequestChanges) {
        return Err(Error::Forbidden(
            "You wrote a revision of this proposal, so someone else must review it.".to_owned(),
        ));
    }
    if matches!(wanted, Move::Comment | Move::Withdraw | Move::Confirm) { Ok(()) } else { case.team(app).map(drop) }
}

fn permit_state(app: &App, case: &Case, wanted: Move) -> Result<()> {
    use State::*;
    let fits = match wanted {
        Move::Comment => true,
        Move::Revise => matches!(case.state(), Open | ChangesRequested | Approved | Failed | OutcomeUnknown),
        Move::Refresh | Move::RequestChanges | Move::Approve => matches!(case.state(), Open | Approved),
        Move::Withdraw => !matches!(case.state(), Applying | Applied | Withdrawn),
        Move::Apply | Move::Export => case.state() == Approved,
        Move::Confirm => case.state() == Applying && case.record.detail.awaits_confirmation,
    };
    if !fits {
        return Err(Error::Conflict(format!(
            "That cannot be done to a proposal that is {}.",
            case.state().name().replace('-', " ")
        )));
    }
    let read_only = || app.connection(&case.record.summary.connection).map(|connection| connection.read_only);
    let refusal = match wanted {
        Move::Approve => case.obstacle(),
        Move::Apply if read_only()? => {
            Some("The connection is read-only, so the proposal ends in an export.".to_owned())
        }
        Move::Export if !read_only()? => {
            Some("Only a proposal on a read-only connection ends in an export.".to_owned())
        }
        _ => None,
    };
    refusal.map_or(Ok(()), |reason| Err(Error::Conflict(reason)))
}

/// Just before a write: everyone whose say it rests on must still have that say. Gives the reason if not.
pub async fn check_rights(app: &App, db: &mut Db, case: &Case, actor: i64) -> Result<Option<String>> {
    let about = &case.record.summary;
    if let Err(error) = case.team(app) {
        return Ok(Some(error.to_string()));
    }
    if !app
        .connection(&about.connection)
        .is_ok_and(|connection| !connection.read_only || case.state() == State::Approved)
    {
        return Ok(Some("The connection is read-only now.".to_owned()));
    }
    let author = case.revisions.last().map_or(case.record.author_id, |(author, _)| *author);
    if !Caller::with_id(app, db, author).await?.is_some_and(|author| author.is(Role::Requester, &about.team)) {
        return Ok(Some(
            "Its author may no longer propose for the team. Someone else can send it as a new revision.".to_owned(),
        ));
    }
    if Caller::with_id(app, db, actor).await?.is_none_or(|actor| permit_person(app, &actor, case, Move::Apply).is_err())
    {
        return Ok(Some("Whoever started the apply may no longer do so.".to_owned()));
    }
    let approved = case.state_by_approvals(app, db).await? == State::Approved;
    Ok((!approved).then(|| "An approval has expired, or its giver is no longer a reviewer.".to_owned()))
}
