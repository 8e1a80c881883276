//! Secret fields hold a reference, which is resolved only as the request is sent.

use super::unresolved::{Piece, each_leaf};
use super::{Document, Edit, Path, Syntax, Unresolved};
use crate::field::Field;
use crate::text::identifier;
use serde_json::Value;

pub const LITERAL_SECRET: &str = "field/literal-secret";

impl Document {
    /// The secret fields that spell their value out.
    pub fn literal_secrets(&self) -> Vec<&'static Field> {
        let is_literal = |field: &&Field| self.view().given_value(field).is_some_and(|it| Unresolved::of(it).is_none());
        self.kind.schema().fields_in(None).filter(|field| field.secret).filter(is_literal).collect()
    }

    /// Also of the clusters inside a deployment.
    pub fn literal_secret_paths(&self) -> Vec<Path> {
        let mut paths: Vec<_> = self.literal_secrets().into_iter().map(Path::from).collect();
        for member in crate::whole::members(self) {
            paths.extend(member.document.literal_secrets().into_iter().map(|field| member.path(&field.into())));
        }
        paths
    }

    /// Puts a reference, named after its field, in place of each literal secret.
    #[must_use]
    pub fn without_literal_secrets(&self) -> Self {
        self.edited(&self.literal_secrets().into_iter().map(Edit::secret_reference).collect::<Vec<_>>())
    }
}

impl Edit {
    pub fn secret_reference(field: &Field) -> Self {
        Self::set(field, Unresolved::value(Syntax::Secret, &identifier(&field.label.to_lowercase())))
    }
}

/// `{secret: NAME}`, or the plain variable that an export has in its place.
pub(super) fn read_reference(value: &mut Value) {
    let of_a_tool = Unresolved::of(value).filter(|open| open.syntax != Syntax::Secret).and_then(|open| open.pieces());
    let name = match of_a_tool.as_deref() {
        Some([Piece::Variable(name)]) => Some(name.as_str()),
        _ => value["secret"].as_str(),
    };
    if let Some(reference) = name.map(|name| Unresolved::value(Syntax::Secret, name)) {
        *value = reference;
    }
}

/// Puts the secrets into a request, and gives them. Fails with the name of one that `look_up` lacks.
pub fn resolve_secrets(value: &mut Value, look_up: &dyn Fn(&str) -> Option<String>) -> Result<Vec<String>, String> {
    let mut found = Vec::new();
    each_leaf(value, &mut |leaf| {
        if let Some(Unresolved { syntax: Syntax::Secret, text }) = Unresolved::of(leaf) {
            let secret = look_up(text).filter(|secret| !secret.is_empty()).ok_or_else(|| text.to_owned());
            secret.iter().for_each(|secret| *leaf = secret.as_str().into());
            found.push(secret);
        }
    });
    found.into_iter().collect()
}
