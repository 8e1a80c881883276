//! The folders that are read together: each is a module, and one may call another.

use super::evaluate::Scope;
use super::module::Module;
use super::resource;
use super::source::Source;
use crate::document::{Document, Edit, InputError, Path, Syntax, Unresolved, Variables};
use crate::format::limits::{self, Budget};
use crate::format::{ImportOptions, Imported, importer_of_resource};
use crate::whole;
use hcl_edit::structure::Block;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Workspace<'a> {
    folders: BTreeMap<String, Folder<'a>>,
    /// From tfvars files that the user named. Like `-var-file`, they are for every root module.
    named_variables: Variables,
}

#[derive(Default)]
struct Folder<'a> {
    /// Override files come last.
    sources: Vec<Source<'a>>,
    ordinary_files: usize,
    /// In Terraform's order of precedence: automatic files after `terraform.tfvars`, then by name.
    tfvars: BTreeMap<(bool, &'a str), Variables>,
}

/// A file's folder, without `.` and `..`, and its own name.
fn split(file: &str) -> (String, &str) {
    let (folder, base) = file.rsplit_once(['/', '\\']).unwrap_or(("", file));
    (joined("", folder), base)
}

fn joined(folder: &str, path: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split(['/', '\\'])).filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    parts.join("/")
}

pub fn is_tfvars_name(file: &str) -> bool {
    file.trim_end_matches(".json").ends_with(".tfvars")
}

impl<'a> Workspace<'a> {
    pub fn add_source(&mut self, file: &str, source: Source<'a>) {
        let (folder, base) = split(file);
        let folder = self.folders.entry(folder).or_default();
        if base == "override.tf" || base.ends_with("_override.tf") {
            folder.sources.push(source);
        } else {
            folder.sources.insert(folder.ordinary_files, source);
            folder.ordinary_files += 1;
        }
    }

    /// Terraform loads only some by itself: `prod.tfvars` and `dev.tfvars` would contradict each other.
    pub fn add_tfvars(&mut self, file: &'a str, named: bool, variables: Variables) {
        let (folder, base) = split(file);
        let stem = base.trim_end_matches(".json");
        if stem == "terraform.tfvars" || stem.ends_with(".auto.tfvars") {
            self.folders.entry(folder).or_default().tfvars.insert((stem != "terraform.tfvars", base), variables);
        } else if named {
            self.named_variables.extend(variables);
        }
    }

    /// The pools of each root module. A folder that another calls is read once for each call, with its arguments.
    pub fn read(&self, options: &ImportOptions) -> Vec<Result<Vec<Imported>, InputError>> {
        let callees = self
            .folders
            .iter()
            .flat_map(|(name, folder)| folder.sources.iter().flat_map(|source| self.calls(name, source)));
        let called: Vec<_> = callees.map(|(_, callee)| callee).collect();
        let read_root = |(name, folder): (&String, &Folder)| {
            let layers = folder.tfvars.values().chain([&self.named_variables, options.variables]);
            let mut found = Vec::new();
            self.read_module(
                name,
                &layers.flat_map(Variables::clone).collect(),
                0,
                &Budget::default(),
                options,
                &mut found,
            )
            .map(|()| found)
        };
        self.folders.iter().filter(|(name, _)| !called.contains(name)).map(read_root).collect()
    }

    /// The `module` blocks of a file that call another of these folders.
    fn calls<'s>(&self, folder: &str, source: &'s Source) -> Vec<(&'s Block, String)> {
        let callee = |block: &Block| {
            let path = block.body.get_attribute("source")?.value.as_str().filter(|path| path.starts_with('.'))?;
            Some(joined(folder, path)).filter(|callee| callee != folder && self.folders.contains_key(callee))
        };
        source.body.get_blocks("module").filter_map(|block| Some((block, callee(block)?))).collect()
    }

    fn read_module(
        &self,
        name: &str,
        given: &Variables,
        depth: usize,
        budget: &Budget,
        options: &ImportOptions,
        found: &mut Vec<Imported>,
    ) -> Result<(), InputError> {
        let Some(folder) = self.folders.get(name) else { return Ok(()) };
        let module = Module::new(&folder.sources, given, budget, options);
        let (ordinary, overriding) = folder.sources.split_at(folder.ordinary_files);
        let (first_of_module, mut clusters) = (found.len(), Vec::new());
        for source in ordinary {
            let scope = Scope::new(&module, source);
            for block in source.body.get_blocks("resource") {
                let Some(importer) = block.labels.first().and_then(|label| importer_of_resource(label)) else {
                    continue;
                };
                let is_same = |other: &&Block| {
                    other.labels.iter().map(|label| label.as_str()).eq(block.labels.iter().map(|label| label.as_str()))
                };
                let overrides = overriding
                    .iter()
                    .flat_map(|file| file.body.get_blocks("resource").filter(is_same).map(move |block| (file, block)));
                let read = resource::read(importer, block, &overrides.collect::<Vec<_>>(), &scope)?;
                if let ([only], [resource, label]) = (read.as_slice(), block.labels.as_slice()) {
                    let address = || format!("{}.{}", resource.as_str(), label.as_str());
                    clusters.extend(only.document.kind.pool_list().map(|_| (address(), only.document.clone())));
                }
                found.extend(read);
            }
            for (block, callee) in self.calls(name, source) {
                if depth >= limits::NESTING {
                    return Err(limits::too_deep(source.place(block)));
                }
                let (instances, first) = (resource::instances(block, &scope)?, found.len());
                for scope in instances.as_deref().unwrap_or(std::slice::from_ref(&scope)) {
                    budget.spend(1024, source.place(block))?;
                    let arguments =
                        block.body.attributes().map(|it| Ok((it.key.as_str().to_owned(), scope.argument(&it.value)?)));
                    self.read_module(
                        &callee,
                        &arguments.collect::<Result<_, InputError>>()?,
                        depth + 1,
                        budget,
                        options,
                        found,
                    )?;
                }
                found.iter_mut().skip(first).for_each(|pool| pool.may_recur |= instances.is_none());
            }
        }
        for (address, cluster) in &clusters {
            found.iter_mut().skip(first_of_module).for_each(|pool| name_cluster(&mut pool.document, address, cluster));
        }
        Ok(())
    }
}

/// A pool that refers to a cluster's resource gets that cluster's name and place.
fn name_cluster(pool: &mut Document, address: &str, cluster: &Document) {
    let (Some(key), Some((_, kind))) = (whole::cluster_key(cluster.kind), cluster.kind.pool_list()) else { return };
    let refers = |value: &serde_json::Value| {
        let code = Unresolved::of(value).filter(|open| open.syntax == Syntax::Terraform);
        code.and_then(|open| open.text.strip_prefix(address)).is_some_and(|rest| rest.starts_with('.'))
    };
    if pool.kind != kind || !refers(&pool.target()[key]) {
        return;
    }
    let own = pool.target().as_object().into_iter().flatten().filter(|(_, value)| !refers(value));
    let item =
        serde_json::json!({ "target": own.map(|(key, value)| (key, value.clone())).collect::<serde_json::Value>() });
    let target = whole::pool_of(cluster, kind, item, Path::default()).document.target().clone();
    pool.edit(&[Edit::set("target", target)]);
}
