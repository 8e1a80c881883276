//! Finds the pool tasks of a playbook or a task file.

use super::jinja::Scope;
use crate::document::{InputError, Path, Unresolved, Variables};
use crate::field::Tool;
use crate::format::limits::{self, Budget};
use crate::format::yaml::Parsed;
use crate::format::{ImportOptions, Imported, Importer, Reading, importers};
use serde_json::{Map, Value, json};

const TASK_LISTS: [&str; 7] = ["pre_tasks", "tasks", "post_tasks", "handlers", "block", "rescue", "always"];

/// Empty if the value has no such task.
pub fn read_playbook(file: &Parsed, options: &ImportOptions) -> Result<Vec<Imported>, InputError> {
    let (budget, mut given) = (Budget::default(), Variables::new());
    leave_open_what_tasks_set(&file.value, &mut given);
    given.extend(options.variables.clone());
    let scope = Scope { given: &given, layers: Vec::new(), budget: &budget, place: file.places.at };
    let mut found = Vec::new();
    read_item(file, &Path::default(), &scope, &mut found)?;
    Ok(found)
}

/// What `set_fact` or `register` assigns depends on the run, and wins over a play's own variables.
fn leave_open_what_tasks_set(item: &Value, given: &mut Variables) {
    let facts = ["set_fact", "ansible.builtin.set_fact"].map(|module| spelled_out(&item[module], &Value::Null));
    let names = facts
        .iter()
        .filter_map(Value::as_object)
        .flat_map(Map::keys)
        .map(String::as_str)
        .chain(item["register"].as_str());
    given.extend(names.map(|name| (name.to_owned(), Unresolved::variable(name))));
    let inner = item.as_array().into_iter().flatten().chain(TASK_LISTS.iter().filter_map(|list| item.get(list)));
    inner.for_each(|inner| leave_open_what_tasks_set(inner, given));
}

/// A list, a play, a block or a task.
fn read_item<'a>(
    file: &'a Parsed,
    path: &Path,
    outer: &Scope<'a>,
    found: &mut Vec<Imported>,
) -> Result<(), InputError> {
    let Some(item) = path.get(&file.value) else { return Ok(()) };
    if let Some(items) = item.as_array() {
        return (0..items.len()).try_for_each(|index| read_item(file, &path.index(index), outer, found));
    }
    let layers = outer.layers.iter().copied().chain(item.get("vars")).collect();
    let scope = Scope { layers, place: file.places.find(path), ..*outer };
    for (key, arguments) in item.as_object().into_iter().flatten() {
        let is_module = |importer: &&Importer| {
            importer
                .kind
                .ansible
                .as_ref()
                .is_some_and(|it| it.module == key || it.module.rsplit('.').next() == Some(key))
        };
        if TASK_LISTS.contains(&key.as_str()) {
            read_item(file, &path.key(key), &scope, found)?;
        } else if let Some(importer) = importers().find(is_module) {
            let task =
                Parsed { value: spelled_out(arguments, &item["args"]), places: file.places.under(&path.key(key)) };
            for turn in &turns(item, &scope)? {
                let layers = scope.layers.iter().copied().chain([turn]).collect();
                found.push(read_task(importer, &task, &Scope { layers, ..scope })?);
            }
        }
    }
    Ok(())
}

/// A module's arguments may also be `key=value` words, or stand under `args`.
fn spelled_out(arguments: &Value, args: &Value) -> Value {
    let mut entries: Map<_, _> = args.as_object().cloned().unwrap_or_default();
    entries.extend(arguments.as_object().cloned().unwrap_or_default());
    let words = arguments.as_str().unwrap_or_default().replace("{{ ", "{{").replace(" }}", "}}");
    let pairs = words.split_whitespace().filter_map(|word| word.split_once('='));
    entries.extend(pairs.map(|(key, value)| (key.to_owned(), value.trim_matches(['"', '\'']).into())));
    entries.into()
}

/// The loop variable of each run of a task. A loop over the unknown runs once, without it.
fn turns(task: &Value, scope: &Scope) -> Result<Vec<Value>, InputError> {
    let Some(over) = task.get("loop").or(task.get("with_items")) else { return Ok(vec![Value::Null]) };
    let Value::Array(items) = scope.render(over, 1)? else { return Ok(vec![Value::Null]) };
    if items.len() > limits::REPEATS {
        return Err(limits::too_many_repeats(scope.place));
    }
    let name = task["loop_control"]["loop_var"].as_str().unwrap_or("item");
    Ok(items.into_iter().map(|item| json!({ name: item })).collect())
}

fn read_task(importer: &Importer, task: &Parsed, scope: &Scope) -> Result<Imported, InputError> {
    let mut value = scope.render(&task.value, 1)?;
    let state = Path::from("state").remove(&mut value).unwrap_or_default();
    let mut reading = Reading::run(importer, Tool::Ansible, Parsed { value, places: task.places.clone() }, false);
    for path in reading.unread().into_iter().map(|(path, _)| path).collect::<Vec<_>>() {
        reading.note_unread(&path, "It is left out.");
    }
    if let Some(open) = Unresolved::of(&state) {
        reading.report(
            crate::rule::Severity::Warning,
            "name",
            &format!("The task's state is {open}."),
            "It is read as present.",
        );
    }
    Ok(Imported { deletes: state == "absent", may_recur: true, ..reading.finish()? })
}
