//! A config is held as a structure, so that it can be checked and compared, and sent as text.

use super::DEPLOYMENT;
use super::fields::*;
use crate::document::unresolved::{each_leaf, unescape};
use crate::document::{Document, Edit, InputError, Path, Syntax, Unresolved};
use crate::field::View;
use crate::format::yaml;
use crate::text::quoted;
use serde_json::{Value, json};

/// Reads a file beside the document; `None` where files cannot be read.
type Load<'a> = &'a dyn Fn(&str) -> Option<Result<String, String>>;

/// Parses a config that is given as text or as `{file: PATH}`, and lists the templates that it imports.
/// It is no method of the holder, because that would link the YAML parser into the app's first module.
pub fn read_config(deployment: &mut Document, load: Load) -> Result<(), InputError> {
    let fault = |cause: String| InputError::on("config", format!("The config cannot be read: {cause}"));
    let given = &deployment.values["config"];
    let text = match (given["file"].as_str(), Unresolved::of(given)) {
        (Some(file), _) => {
            Some(load(file).unwrap_or(Err("only the command line reads other files.".to_owned())).map_err(fault)?)
        }
        (_, Some(Unresolved { syntax: Syntax::Variables, text })) if text.contains('\n') => Some(text.to_owned()),
        // Its dollars have been read once already, and must stay text.
        _ => given.as_str().map(|text| text.replace("${", "$${")),
    };
    if let Some(text) = text {
        let mut config = yaml::parse(&text).map_err(|error| fault(error.to_string()))?;
        unescape(&mut config);
        deployment.edit(&[Edit::set("config", config)]);
        deployment.normalise()?;
    }
    let (view, known) = (deployment.view(), template_names(deployment));
    let missing = view.items_of(&IMPORTED).into_iter().filter_map(|import| {
        let name = name_of(&import).filter(|name| !known.contains(name))?;
        Some(json!({ "name": name, "content": Unresolved::value(Syntax::File, import.known(&IMPORT_PATH)?) }))
    });
    let added: Vec<_> = missing.map(|file| Edit::set(Path::from(&FILES).index(usize::MAX), file)).collect();
    deployment.edit(&added);
    Ok(())
}

/// What resources call an import of the config.
pub(super) fn name_of<'a>(import: &View<'a>) -> Option<&'a str> {
    import.known(&IMPORT_NAME).or(import.known(&IMPORT_PATH))
}

pub fn template_names(deployment: &Document) -> Vec<&str> {
    deployment.view().items_of(&FILES).iter().filter_map(|file| file.known(&FILE_NAME)).collect()
}

/// With each variable spelled `${NAME}`.
pub fn plain_config(deployment: &Document) -> Value {
    let mut config = deployment.values["config"].clone();
    each_leaf(&mut config, &mut |leaf| {
        if let Some(open) = Unresolved::of(leaf) {
            *leaf = open.text.into();
        }
    });
    config
}

/// The API's `Deployment`.
pub(super) fn request(deployment: &Document) -> Value {
    let mut target = json!({ "config": { "content": yaml::to_text(&plain_config(deployment)) } });
    if let Some(files) = deployment.view().given_value(&FILES) {
        target["imports"] = files.clone();
    }
    json!({ "name": deployment.values["name"], "target": target })
}

/// From a `Manifest`, or from the `target` of a request.
pub(super) fn values_of(name: &Value, manifest: &Value) -> Value {
    json!({ "name": name, "config": manifest["config"]["content"], "imports": manifest["imports"] })
}

/// A deployment as it stands, from its manifest. One that has only been previewed has none.
pub fn live_deployment(project: &str, name: &str, manifest: &Value) -> Result<Document, InputError> {
    let mut values = values_of(&name.into(), manifest);
    values["target"] = json!({ "project": project });
    let cause = |error| InputError::new(format!("The config of {} cannot be read: {error}", quoted(name)));
    values["config"] = yaml::parse(values["config"].as_str().unwrap_or_default()).map_err(cause)?;
    Document::from_live(&DEPLOYMENT, values)
}
