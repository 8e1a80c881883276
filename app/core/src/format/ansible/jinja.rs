//! The little Jinja that can be understood without running it: `{{ name }}` and `{{ name.key[0] }}`.

use crate::document::unresolved::{Piece, from_pieces};
use crate::document::{InputError, Path, Place, Syntax, Unresolved, Variables};
use crate::format::limits::{self, Budget};
use crate::format::yaml::UNSAFE;
use crate::text::{is_identifier, shown};
use serde_json::Value;

pub fn has_jinja(text: &str) -> bool {
    ["{{", "{%", "{#"].iter().any(|opening| text.contains(opening))
}

/// An unresolved value as a template.
pub fn written(open: Unresolved) -> String {
    let literal = |text: &str| Value::from(text).to_string();
    let piece = |piece: Piece| match piece {
        Piece::Variable(name) => format!("{{{{ {name} }}}}"),
        Piece::Text(text) if text.contains('{') => format!("{{{{ {} }}}}", literal(&text)),
        Piece::Text(text) => text,
    };
    match (open.syntax, open.pieces()) {
        (Syntax::File, _) => format!("{{{{ lookup('file', {}) }}}}", literal(open.text)),
        (Syntax::FileBase64, _) => {
            format!("{{{{ lookup('file', {}, rstrip=false) | b64encode }}}}", literal(open.text))
        }
        (_, Some(pieces)) => pieces.into_iter().map(piece).collect(),
        (_, None) => open.text.to_owned(),
    }
}

/// The variables that a task sees.
pub struct Scope<'a> {
    /// The caller's, which win as `--extra-vars` do.
    pub given: &'a Variables,
    /// From the play inwards.
    pub layers: Vec<&'a Value>,
    pub budget: &'a Budget,
    pub place: Place,
}

impl Scope<'_> {
    /// Fills in every template of a value. An omitted one becomes null.
    pub fn render(&self, value: &Value, depth: usize) -> Result<Value, InputError> {
        if depth > limits::NESTING {
            return Err(limits::too_deep(self.place));
        }
        if let Some(literal) = value.get(UNSAFE).or(Unresolved::of(value).map(|_| value)) {
            return self.copied(literal, depth);
        }
        self.budget.spend(0, self.place)?;
        match value {
            Value::String(text) if has_jinja(text) => {
                Ok(self.template(text, depth)?.unwrap_or_else(|| Unresolved::value(Syntax::Ansible, text)))
            }
            Value::Array(items) => items.iter().map(|item| self.render(item, depth + 1)).collect(),
            Value::Object(entries) => {
                let rendered = entries.iter().map(|(key, inner)| Ok((key.clone(), self.render(inner, depth + 1)?)));
                rendered.collect::<Result<_, _>>().map(Value::Object)
            }
            _ => self.copied(value, depth),
        }
    }

    fn copied(&self, value: &Value, depth: usize) -> Result<Value, InputError> {
        self.budget.copy(value, depth, self.place).map(|()| value.clone())
    }

    /// `None` if it holds more than plain variables.
    fn template(&self, text: &str, depth: usize) -> Result<Option<Value>, InputError> {
        self.budget.spend(text.len(), self.place)?;
        if text.contains("{%") || text.contains("{#") {
            return Ok(None);
        }
        let (mut pieces, mut rest) = (Vec::new(), text);
        while let Some((before, after)) = rest.split_once("{{") {
            let Some((expression, after)) = after.split_once("}}") else { return Ok(None) };
            let Some(value) = self.expression(expression.trim(), depth)? else { return Ok(None) };
            if pieces.is_empty() && before.is_empty() && after.is_empty() {
                return Ok(Some(value));
            }
            pieces.push(Piece::Text(before.to_owned()));
            match Unresolved::of(&value).map(|open| open.pieces()) {
                Some(Some(inner)) => pieces.extend(inner),
                None if !(value.is_object() || value.is_array() || value.is_null()) => {
                    pieces.push(Piece::Text(shown(&value)))
                }
                _ => return Ok(None),
            }
            rest = after;
        }
        pieces.push(Piece::Text(rest.to_owned()));
        Ok(Some(from_pieces(&pieces)))
    }

    fn expression(&self, expression: &str, depth: usize) -> Result<Option<Value>, InputError> {
        let mut parts = expression.split('|').map(str::trim);
        let reference = parts.next().unwrap_or_default();
        // These leave a defined value as it is, give or take a type that the field restores.
        let harmless = |filter: &str| {
            !filter.contains(',')
                && ["int", "float", "bool", "string", "list", "default", "d"]
                    .contains(&filter.split('(').next().unwrap_or_default())
        };
        let Some(path) = Path::parse(&reference.replace('\'', "\"")).filter(|_| parts.all(harmless)) else {
            return Ok(None);
        };
        let Some((crate::document::Segment::Key(name), inner)) = path.0.split_first() else { return Ok(None) };
        let defined = self.given.get(name).or_else(|| self.layers.iter().rev().find_map(|layer| layer.get(name)));
        match defined.map(|root| (root, Path(inner.to_vec()).get(root))) {
            // A variable that is defined by itself comes from somewhere else.
            Some((root, _)) if root.as_str().is_some_and(|text| text.trim_matches(['{', '}', ' ']) == name) => {
                Ok(Some(Unresolved::variable(name)))
            }
            Some((_, Some(value))) => self.render(value, depth + 1).map(Some),
            Some((root, None))
                if root.is_object()
                    && Unresolved::of(root).is_none()
                    && expression.replace(' ', "").ends_with("|default(omit)") =>
            {
                Ok(Some(Value::Null))
            }
            None if expression == "omit" => Ok(Some(Value::Null)),
            None if is_identifier(expression) => Ok(Some(Unresolved::variable(expression))),
            _ => Ok(None),
        }
    }
}
