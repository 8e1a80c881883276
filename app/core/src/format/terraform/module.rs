//! The files of one folder, with their variables and locals.

use super::evaluate::Scope;
use super::source::Source;
use crate::document::{InputError, Places, Segment, Unresolved, Variables, coerce};
use crate::field::Type;
use crate::format::ImportOptions;
use crate::format::limits::Budget;
use crate::format::yaml::Parsed;
use crate::text::quoted;
use hcl_edit::expr::{Expression, ObjectKey};
use hcl_edit::structure::Block;
use serde_json::{Map, Value};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

type Name<'a> = (&'static str, &'a str);
type Values = BTreeMap<(&'static str, String), Option<Rc<Value>>>;

pub struct Module<'a> {
    pub budget: &'a Budget,
    pub depth: Cell<usize>,
    options: &'a ImportOptions<'a>,
    given: &'a Variables,
    definitions: BTreeMap<Name<'a>, (&'a Source<'a>, Definition<'a>)>,
    /// `None` while it is being worked out, so that a cycle ends as unknown.
    values: RefCell<Values>,
}

enum Definition<'a> {
    Variable(&'a Block),
    Local(&'a Expression),
}

pub fn read_tfvars(source: &Source, options: &ImportOptions) -> Result<Parsed, InputError> {
    let (none, budget) = (Variables::new(), Budget::default());
    let module = Module::new(&[], &none, &budget, options);
    let (scope, mut entries, mut places) =
        (Scope::new(&module, source), Map::new(), Places::at(source.place(&source.body)));
    for attribute in source.body.attributes() {
        entries.insert(attribute.key.as_str().to_owned(), scope.argument(&attribute.value)?);
        places.children.push((Segment::Key(attribute.key.as_str().to_owned()), places_of(source, &attribute.value)?));
    }
    Ok(Parsed { value: entries.into(), places })
}

/// The places within an expression that spells out its lists and maps. A repeated key is an error.
pub fn places_of(source: &Source, expr: &Expression) -> Result<Places, InputError> {
    let mut places = Places::at(source.place(expr));
    if let Expression::Array(items) = expr {
        for (index, item) in items.iter().enumerate() {
            places.children.push((Segment::Index(index), places_of(source, item)?));
        }
    }
    let mut seen = std::collections::BTreeSet::new();
    for (key, value) in expr.as_object().into_iter().flatten() {
        let Some(name) = key_name(key) else { continue };
        // The parser lets `a` stand beside `"a"`.
        if !seen.insert(name) {
            return Err(InputError::at(
                source.place(value.expr()),
                format!("The key {} is given twice.", quoted(name)),
            ));
        }
        places.children.push((Segment::Key(name.to_owned()), places_of(source, value.expr())?));
    }
    Ok(places)
}

fn key_name(key: &ObjectKey) -> Option<&str> {
    key.as_ident().map(|name| name.as_str()).or_else(|| key.as_expr()?.as_str())
}

impl<'a> Module<'a> {
    /// `given` holds its tfvars, or its caller's arguments.
    pub fn new(
        sources: &'a [Source<'a>],
        given: &'a Variables,
        budget: &'a Budget,
        options: &'a ImportOptions<'a>,
    ) -> Self {
        let mut definitions = BTreeMap::new();
        for source in sources {
            for block in source.body.get_blocks("variable") {
                definitions.extend(
                    block.labels.first().map(|name| (("var", name.as_str()), (source, Definition::Variable(block)))),
                );
            }
            for local in source.body.get_blocks("locals").flat_map(|block| block.body.attributes()) {
                definitions.insert(("local", local.key.as_str()), (source, Definition::Local(&local.value)));
            }
        }
        Self { budget, depth: Cell::new(0), options, given, definitions, values: RefCell::default() }
    }

    /// Whether an expression is plainly a set. Sets are held as sorted lists, whose keys are their values.
    pub fn is_set(&self, expr: &Expression) -> bool {
        let calls = |expr: &Expression, names: &[&str]| {
            expr.as_func_call().is_some_and(|call| names.contains(&call.name.name.as_str()))
        };
        let code = if expr.is_traversal() { expr.to_string() } else { String::new() };
        let definitions: &BTreeMap<Name, _> = &self.definitions;
        let root = |root: &'static str| {
            code.trim().strip_prefix(root)?.strip_prefix('.').and_then(|name| definitions.get(&(root, name)))
        };
        match root("var").or_else(|| root("local")) {
            Some((_, Definition::Variable(block))) => {
                block.body.get_attribute("type").is_some_and(|it| calls(&it.value, &["set"]))
            }
            Some((_, Definition::Local(inner))) => calls(inner, &["toset", "setunion"]),
            None => calls(expr, &["toset", "setunion"]),
        }
    }

    pub fn load(&self, from: u32, path: &str) -> Option<String> {
        (self.options.load_file?)(from, path).ok()
    }

    /// `var.name`, `local.name` or `path.module`; `None` if the files do not say.
    pub fn lookup(&'a self, root: &str, name: &str) -> Result<Option<Rc<Value>>, InputError> {
        let root = match (root, name) {
            ("path", "module") if self.options.load_file.is_some() => return Ok(Some(Rc::new(".".into()))),
            ("var", _) => "var",
            ("local", _) => "local",
            _ => return Ok(None),
        };
        let definitions: &BTreeMap<Name, _> = &self.definitions;
        let Some((source, definition)) = definitions.get(&(root, name)) else {
            return Ok(self.given.get(name).filter(|_| root == "var").cloned().map(Rc::new));
        };
        let key = (root, name.to_owned());
        if let Some(value) = self.values.borrow().get(&key) {
            return Ok(value.clone());
        }
        self.values.borrow_mut().insert(key.clone(), None);
        let scope = Scope::new(self, source);
        let value = match definition {
            Definition::Local(expr) => Some(scope.argument(expr)?),
            Definition::Variable(block) => variable(block, self.given.get(name), &scope)?,
        };
        let value = value.map(Rc::new);
        self.values.borrow_mut().insert(key, value.clone());
        Ok(value)
    }
}

fn variable(block: &Block, given: Option<&Value>, scope: &Scope) -> Result<Option<Value>, InputError> {
    let setting = |name: &str| block.body.get_attribute(name).map(|attribute| &attribute.value);
    let takes_null = setting("nullable").and_then(Expression::as_bool) != Some(false);
    let mut value = match (given.filter(|given| takes_null || !given.is_null()), setting("default")) {
        (Some(given), _) => given.clone(),
        (None, Some(default)) => scope.argument(default)?,
        (None, None) => return Ok(None),
    };
    setting("type").map_or(Ok(()), |declared| convert(&mut value, declared, scope))?;
    Ok(Some(value))
}

/// Applies a type constraint: converts scalars, and fills in the defaults of `optional` attributes.
fn convert(value: &mut Value, declared: &Expression, scope: &Scope) -> Result<(), InputError> {
    if Unresolved::of(value).is_some() {
        return Ok(());
    }
    let scalars = [("string", Type::Text), ("number", Type::Number), ("bool", Type::Bool)];
    if let Some((_, to)) =
        scalars.iter().find(|(name, _)| declared.as_variable().is_some_and(|it| it.as_str() == *name))
    {
        coerce(value, *to, None);
    }
    let Some((call, inner)) = declared.as_func_call().and_then(|call| Some((call, call.args.get(0)?))) else {
        return Ok(());
    };
    match (call.name.name.as_str(), value) {
        ("optional", value) => {
            if let Some(default) = call.args.get(1).filter(|_| value.is_null()) {
                *value = scope.argument(default)?;
            }
            convert(value, inner, scope)
        }
        (name @ ("list" | "set"), Value::Array(items)) => {
            items.iter_mut().try_for_each(|item| convert(item, inner, scope))?;
            if name == "set" {
                *items = super::functions::as_set(items);
            }
            Ok(())
        }
        ("map", Value::Object(entries)) => entries.values_mut().try_for_each(|entry| convert(entry, inner, scope)),
        ("object", Value::Object(entries)) => {
            let mut given = std::mem::take(entries);
            for (name, attribute) in
                inner.as_object().into_iter().flatten().filter_map(|(key, it)| Some((key_name(key)?, it)))
            {
                scope.module.budget.spend(0, scope.source.place(declared))?;
                convert(
                    entries.entry(name).or_insert(given.remove(name).unwrap_or_default()),
                    attribute.expr(),
                    scope,
                )?;
            }
            Ok(())
        }
        _ => Ok(()),
    }
}
