//! What a file is written from. A tool has resources of its own for what a cluster or a deployment holds.

use super::{ExportOptions, Format, Loss};
use crate::document::{Document, Edit, Path};
use crate::kind::Level;
use crate::rule::{Context, Facts, Subject};
use crate::whole::{self, Member};
use std::borrow::Cow;

/// One resource, task or body of an export.
pub struct Part<'a> {
    pub subject: Subject<'a>,
    pub options: ExportOptions<'a>,
    /// The members that lead from the document down to it, outermost first.
    way: &'a [Member],
}

impl Part<'_> {
    /// Adds its losses, under the paths of the document that it came from.
    pub fn report(&self, own: Vec<Loss>, losses: &mut Vec<Loss>) {
        losses.extend(own.into_iter().map(|loss| placed(self.way, loss)));
    }
}

fn placed(way: &[Member], loss: Loss) -> Loss {
    Loss { path: way.iter().rev().fold(loss.path, |path, member| member.path(&path)), ..loss }
}

struct Piece<'a> {
    document: Cow<'a, Document>,
    facts: Facts<'a>,
    /// In place of that of `facts`.
    context: Option<Context>,
    options: ExportOptions<'a>,
    way: Vec<Member>,
}

pub(super) fn write(
    documents: &[(Subject, ExportOptions)],
    format: Format,
    losses: &mut Vec<Loss>,
    write: impl FnOnce(&[Part], &mut Vec<Loss>),
) {
    let mut pieces = Vec::new();
    for (subject, options) in documents {
        let (document, facts) = (Cow::Borrowed(subject.document), subject.facts);
        let piece = Piece { document, facts, context: None, options: *options, way: Vec::new() };
        split(piece, format, &mut pieces, losses);
    }
    let parts = pieces.iter().map(|piece| {
        let facts = Facts { context: piece.context.as_ref().unwrap_or(piece.facts.context), ..piece.facts };
        Part { subject: Subject::new(&piece.document, &facts), options: piece.options, way: &piece.way }
    });
    write(&parts.collect::<Vec<_>>(), losses);
}

fn split<'a>(mut piece: Piece<'a>, format: Format, pieces: &mut Vec<Piece<'a>>, losses: &mut Vec<Loss>) {
    let kind = piece.document.kind;
    if !Format::all_for(kind).contains(&format) {
        let reason = format!("{} cannot hold {} {}.", format.label(), kind.name, piece.document.name());
        return losses.push(placed(&piece.way, Loss { path: "name".into(), reason }));
    }
    let Some(holder) = kind.holder.filter(|_| format != Format::Poolsmith) else { return pieces.push(piece) };
    if format != Format::Api {
        piece.document = Cow::Owned(piece.document.without_literal_secrets());
    }
    let for_a_tool = matches!(format, Format::Terraform | Format::Ansible);
    if for_a_tool {
        piece.document = Cow::Owned(piece.document.stripped());
    }
    let dissolves = kind.level == Level::Deployment && format == Format::Terraform;
    let mut apart = match kind.level {
        _ if dissolves => holder.members(&piece.document),
        Level::Cluster if for_a_tool || !holder.is_created_with_pools() => whole::pools(&piece.document),
        _ => Vec::new(),
    };
    let facts = Facts { context: piece.context.as_ref().unwrap_or(piece.facts.context), ..piece.facts };
    let context = holder.context(&Subject::new(&piece.document, &facts));
    // What a deployment has made is running, so it is adopted.
    let adopt = (dissolves || piece.options.adopt.is_some()).then_some("");
    let (facts, options) = (Facts { live: None, ..piece.facts }, ExportOptions { adopt, ..piece.options });
    let way = piece.way.clone();
    if dissolves {
        losses.extend(holder.beyond_members(&piece.document).into_iter().map(|(path, reason)| Loss { path, reason }));
    } else {
        if let Some((list, _)) = kind.pool_list().filter(|_| !apart.is_empty()) {
            let inline = holder.inline_pool(&piece.document).filter(|at| *at < apart.len()).map(|at| apart.remove(at));
            let kept = inline.and_then(|pool| pool.at.get(&piece.document.values).cloned());
            piece.document.to_mut().edit(&[Edit::remove(list), Edit::set(Path::from(list).index(0), kept)]);
        }
        pieces.push(piece);
    }
    for member in apart {
        let (document, way) = (Cow::Owned(member.document.clone()), [way.as_slice(), &[member]].concat());
        split(Piece { document, facts, context: Some(context.clone()), options, way }, format, pieces, losses);
    }
}
