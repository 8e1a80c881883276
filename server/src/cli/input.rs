//! Reads the files and folders that a command is given.

use super::report;
use crate::catalogs::Catalogs;
use anyhow::{Context, anyhow, bail};
use poolsmith_core::document::{Document, InputError, Variables, unresolved};
use poolsmith_core::format::limits::FILE_BYTES;
use poolsmith_core::format::{self, ImportOptions, Imported, SourceFile};
use poolsmith_core::rule::{Facts, Policy};
use poolsmith_core::whole;
use serde_json::Value;
use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};

const EXTENSIONS: [&str; 7] = ["hcl", "json", "pp", "tf", "tfvars", "yaml", "yml"];
/// No cluster holds more pools than this, and comparing each with each must stay quick.
const MOST_COMPANIONS: usize = 200;

#[derive(clap::Args)]
pub struct InputArgs {
    /// Fill ${NAME}, var.NAME and {{ NAME }}
    #[arg(long = "var", value_name = "NAME=VALUE")]
    variables: Vec<String>,
    /// A YAML, JSON or tfvars file of variables; later files win, and --var wins over all
    #[arg(long = "var-file", value_name = "FILE")]
    variable_files: Vec<PathBuf>,
    /// The cloud's replies about the cluster, as `poolsmith context` prints them
    #[arg(long, value_name = "FILE")]
    context: Option<PathBuf>,
    /// A file with the Defaults documents that the pools inherit from
    #[arg(long, value_name = "FILE")]
    defaults: Vec<PathBuf>,
    /// Use the catalogs that `poolsmith catalog refresh` left in this folder
    #[arg(long, value_name = "DIR", env = "POOLSMITH_DATA_DIR")]
    data_dir: Option<PathBuf>,
}

pub struct Input {
    pub files: Vec<SourceFile>,
    pub pools: Vec<Imported>,
    pub errors: Vec<InputError>,
    pub context: Value,
    pub catalogs: Catalogs,
}

impl InputArgs {
    /// Goes on past a file that cannot be read, and lists it in [`Input::errors`].
    /// Unless `named`, files count as if they were found in a folder.
    pub fn read_leniently(&self, paths: &[PathBuf], named: bool) -> anyhow::Result<Input> {
        let (variables, context) =
            (self.variables()?, self.context.as_deref().map(read_value).transpose()?.unwrap_or_default());
        let mut found = Vec::new();
        for path in paths.iter().chain(&self.defaults) {
            if path.is_dir() { walk(path, &mut found)? } else { found.push((path.clone(), named)) }
        }
        let mut seen = std::collections::HashSet::new();
        found.retain(|(path, _)| seen.insert(path.clone()));

        let (mut files, mut errors) = (Vec::new(), Vec::new());
        for (path, named) in found {
            let text = read_bytes(&path)
                .map_err(|error| InputError::new(format!("{error}.")))
                .and_then(|bytes| format::decode(&bytes));
            let text = text.unwrap_or_else(|mut error| {
                error.place.file = files.len() as u32;
                errors.extend((named || path.extension().is_some_and(|it| it != "json")).then_some(error));
                String::new()
            });
            files.push(SourceFile { name: path.display().to_string(), named: named && errors.is_empty(), text });
        }
        let load_file = |from: u32, path: &str| {
            let folder =
                files.get(from as usize).and_then(|file| Path::new(&file.name).parent()).unwrap_or(Path::new("."));
            let home = path.strip_prefix("~/").zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
            let bytes = read_bytes(&home.unwrap_or_else(|| folder.join(path))).map_err(|error| format!("{error}."))?;
            format::decode(&bytes).map_err(|error| error.message)
        };
        let import = format::import(
            &files,
            &ImportOptions { variables: &variables, context: &context, load_file: Some(&load_file) },
        );
        errors.extend(import.errors);
        Ok(Input { files, pools: import.pools, errors, context, catalogs: Catalogs::new(self.data_dir.as_deref()) })
    }

    pub fn read(&self, path: &Path) -> anyhow::Result<Input> {
        let input = self.read_leniently(&[path.to_owned()], true)?;
        if let Some(error) = input.errors.first() {
            bail!("{}", report::located(&input, error));
        }
        anyhow::ensure!(!input.pools.is_empty(), "{} has no node pool, cluster or deployment", path.display());
        Ok(input)
    }

    fn variables(&self) -> anyhow::Result<Variables> {
        let mut variables = Variables::new();
        for file in &self.variable_files {
            variables.extend(read_with(file, format::parse_variables)?);
        }
        for pair in &self.variables {
            let (name, text) = pair.split_once('=').with_context(|| format!("--var takes NAME=VALUE, not {pair:?}"))?;
            variables.insert(name.to_owned(), unresolved::typed_value(text));
        }
        Ok(variables)
    }
}

impl Input {
    /// Puts each pool that names a cluster of the input into that cluster.
    #[must_use]
    pub fn folded(mut self) -> Self {
        self.pools = format::fold_pools(self.pools);
        self
    }

    /// Visits each pool with its facts: the context, its catalog, and the other pools of its cluster.
    pub fn each<T>(&self, policies: &[Policy], mut visit: impl FnMut(&Imported, &Facts) -> T) -> Vec<T> {
        let cluster = |pool: &Imported| {
            // Without a whole, known target only the pools of one folder are taken to share a cluster.
            let document = &pool.document;
            let named = document
                .kind
                .target_fields()
                .all(|field| document.view().given_value(field).is_some_and(Value::is_string));
            let folder = self.files.get(pool.places.at.file as usize).and_then(|file| Path::new(&file.name).parent());
            (document.kind.name, document.target().to_string(), folder.filter(|_| !named))
        };
        let mut clusters: HashMap<_, Vec<&Document>> = HashMap::new();
        self.pools
            .iter()
            .filter(|pool| !pool.deletes)
            .for_each(|pool| clusters.entry(cluster(pool)).or_default().push(&pool.document));
        let kept = || self.pools.iter().filter(|pool| !pool.deletes).map(|pool| &pool.document);
        let wholes: Vec<_> = kept().filter(|document| document.kind.holder.is_some()).collect();
        let with_facts = |pool: &Imported| {
            let document = &pool.document;
            let others = clusters.get(&cluster(pool)).into_iter().flatten().copied().filter(|other| {
                !(std::ptr::eq(*other, document) || (pool.may_recur && other.name() == document.name()))
            });
            let beside =
                document.kind.holder.into_iter().flat_map(|_| kept().filter(|it| whole::names_cluster(it, document)));
            let (companions, catalog): (Vec<_>, _) =
                (others.chain(beside).take(MOST_COMPANIONS).collect(), self.catalogs.get(document.kind.cloud.id));
            let facts = Facts {
                context: &self.context,
                catalog: catalog.as_deref(),
                companions: &companions,
                policies,
                ..Facts::default()
            };
            let named = whole::named_cluster(document, wholes.iter().copied());
            whole::with_cluster(named, &facts, &mut |facts| visit(pool, facts))
        };
        self.pools.iter().map(with_facts).collect()
    }

    pub fn warn_of_old_catalogs(&self) {
        let clouds: std::collections::BTreeSet<_> = self.pools.iter().map(|pool| pool.document.kind.cloud.id).collect();
        let warnings = clouds
            .into_iter()
            .filter_map(|cloud| self.catalogs.get(cloud)?.age_warning(crate::clock::now() / crate::clock::DAY));
        warnings.for_each(|warning| super::output::warning(&warning));
    }
}

/// Hidden folders hold other people's code (`.terraform`, `.git`), and links may loop.
fn walk(folder: &Path, found: &mut Vec<(PathBuf, bool)>) -> anyhow::Result<()> {
    let listed = folder.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut entries = listed.with_context(|| format!("{} cannot be listed", folder.display()))?;
    entries.sort_by_key(std::fs::DirEntry::file_name);
    for entry in entries {
        let (path, name) = (entry.path(), entry.file_name());
        if name.as_encoded_bytes().starts_with(b".") || name == "node_modules" {
            continue;
        } else if entry.file_type()?.is_dir() {
            walk(&path, found)?;
        } else if path.is_file()
            && path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension == *known))
        {
            found.push((path, false));
        }
    }
    Ok(())
}

/// Stops just past the size limit. `-` is standard input.
fn read_bytes(path: &Path) -> std::io::Result<Vec<u8>> {
    let source: Box<dyn Read> =
        if path == Path::new("-") { Box::new(std::io::stdin()) } else { Box::new(std::fs::File::open(path)?) };
    let mut bytes = Vec::new();
    source.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn read_with<T>(path: &Path, parse: impl Fn(&str) -> Result<T, InputError>) -> anyhow::Result<T> {
    let bytes = read_bytes(path).with_context(|| format!("{} cannot be read", path.display()))?;
    format::decode(&bytes).and_then(|text| parse(&text)).map_err(|error| anyhow!("{}: {error}", path.display()))
}

pub fn read_value(path: &Path) -> anyhow::Result<Value> {
    read_with(path, |text| format::parse_value(text).map(|parsed| parsed.value))
}

pub fn read_policy(path: &Path) -> anyhow::Result<Policy> {
    let mut policy: Policy = crate::cloud::settings(&read_value(path)?).with_context(|| path.display().to_string())?;
    policy.validate().map_err(|fault| anyhow!("{}: {fault}", path.display()))?;
    if policy.name.is_empty() {
        policy.name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    }
    Ok(policy)
}
