//! `poolsmith plan`, `apply` and `delete`

use super::Endpoint;
use crate::apply::{self, Checkpoint, Outcome, Prepared, Request, Unjournaled};
use crate::cli::input::{Input, InputArgs, read_policy};
use crate::cli::output::{self, Style};
use crate::cli::{Status, convert, report};
use crate::cloud::Client;
use anyhow::ensure;
use poolsmith_core::format::Imported;
use poolsmith_core::plan::{self, Action};
use poolsmith_core::wire::REPLACEMENT_WARNING;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(clap::Args)]
struct Files {
    file: PathBuf,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    endpoint: Endpoint,
    /// A team policy to enforce as well
    #[arg(long, value_name = "FILE")]
    policy: Vec<PathBuf>,
    /// The name of the pool that takes over, for a change that the cloud cannot make in place
    #[arg(long, value_name = "NAME")]
    successor: Option<String>,
}

struct Planned {
    cloud: Arc<dyn Client>,
    prepared: Prepared,
}

impl Files {
    /// Plans every pool before any is touched, and reports their findings.
    async fn plan(&self, delete: bool, sends: bool) -> anyhow::Result<Vec<Planned>> {
        let policies = self.policy.iter().map(|file| read_policy(file)).collect::<Result<Vec<_>, _>>()?;
        let input = self.input.read(&self.file)?.folded();
        ensure!(self.successor.is_none() || input.pools.len() == 1, "--successor takes a file with one pool");
        let mut planned: Vec<Planned> = Vec::new();
        for pool in &input.pools {
            let document = &pool.document;
            let (cloud, catalog) =
                (self.endpoint.connect(document.kind, document.target())?, input.catalogs.get(document.kind.cloud.id));
            let (successor, delete) = (self.successor.as_deref(), delete || pool.deletes);
            let request = Request {
                delete,
                successor,
                catalog: catalog.as_deref(),
                policies: &policies,
                ..Request::new(document)
            };
            if delete
                && cloud.pool(&cloud.cluster(document.target()).await?.target, document.name(), None).await?.is_none()
            {
                output::say(&format!("{} is not there.", document.name()));
                continue;
            }
            let mut prepared = apply::prepare(cloud.as_ref(), request).await?;
            let twice = planned.iter().any(|other| {
                other.prepared.cluster.id == prepared.cluster.id
                    && other.prepared.plan.effective.kind == document.kind
                    && other.prepared.plan.name() == prepared.plan.name()
            });
            ensure!(!twice, "{} has the {} {} twice", self.file.display(), document.kind.noun(), document.name());
            if sends {
                apply::require_secrets(cloud.as_ref(), &mut prepared.plan, |name| {
                    format!("Set {}.", super::secret_variable(name))
                });
            }
            prepared.plan.report.findings.extend(pool.notes.iter().cloned());
            say_findings(&input, pool, &prepared.plan);
            planned.push(Planned { cloud, prepared });
        }
        Ok(planned)
    }
}

fn say_findings(input: &Input, pool: &Imported, plan: &plan::Plan) {
    let placed: Vec<_> =
        plan.report.findings.iter().map(|it| report::place(input, pool, Some(&it.path), it.clone())).collect();
    if !placed.is_empty() {
        output::say(report::render(input, &placed).trim_end());
    }
}

fn has_errors(planned: &[Planned]) -> bool {
    planned.iter().any(|it| it.prepared.plan.report.has_errors())
}

fn described(Planned { prepared: Prepared { plan, cluster, .. }, .. }: &Planned) -> String {
    let (name, kind) = (plan.name(), plan.effective.kind);
    let it = |word: &str| match kind.holder {
        Some(_) => format!("the {} {name}", kind.noun()),
        None => format!("{name} {word} {}", cluster.name),
    };
    let head = match plan.action {
        Action::Update if plan.changes.is_empty() && kind.holder.is_some() => format!("{name} is up to date."),
        Action::Update if plan.changes.is_empty() => format!("{} is up to date.", it("in")),
        Action::Create => format!("Create {}:", it("in")),
        Action::Update => format!("Update {}:", it("in")),
        Action::Replace => format!("Replace {}:", it("in")),
        Action::Delete => format!("Delete {}:", it("from")),
    };
    let steps: String = (1..).zip(&plan.steps).map(|(number, step)| format!("  {number}. {}\n", step.title)).collect();
    format!("{head}\n{}{steps}", convert::changes_table(kind, &plan.changes))
}

#[derive(clap::Args)]
pub struct Plan {
    #[command(flatten)]
    files: Files,
    #[arg(long, value_enum, default_value_t)]
    format: Style,
}

impl Plan {
    pub(in crate::cli) async fn run(self) -> anyhow::Result<Status> {
        let planned = self.files.plan(false, false).await?;
        match self.format {
            Style::Text => output::print(&planned.iter().map(described).collect::<String>()),
            Style::Json => output::print_json(
                &serde_json::json!({ "plans": planned.iter().map(|it| &it.prepared.plan).collect::<Vec<_>>() }),
            ),
        }?;
        Ok(Status::faulty_if(has_errors(&planned)))
    }
}

#[derive(clap::Args)]
pub struct Apply {
    #[command(flatten)]
    files: Files,
    /// Do not ask, not even before deleting
    #[arg(long, short)]
    yes: bool,
}

impl Apply {
    pub(in crate::cli) async fn run(self) -> anyhow::Result<Status> {
        self.carry_out(false).await
    }

    async fn carry_out(&self, delete: bool) -> anyhow::Result<Status> {
        let planned = self.files.plan(delete, true).await?;
        output::print(&planned.iter().map(described).collect::<String>())?;
        if has_errors(&planned) {
            return Ok(Status::Faulty);
        }
        let deletes = planned.iter().any(|it| matches!(it.prepared.plan.action, Action::Delete | Action::Replace));
        ensure!(
            !deletes || self.yes || std::io::stdin().is_terminal(),
            "deleting needs a terminal to confirm at, or --yes"
        );
        let writes =
            planned.iter().any(|it| !it.prepared.plan.steps.is_empty() && it.prepared.plan.action != Action::Delete);
        if writes && std::io::stdin().is_terminal() && !self.confirms("Type yes to go ahead.", "yes")? {
            return Ok(Status::Faulty);
        }
        for Planned { cloud, prepared } in planned.iter().filter(|it| !it.prepared.plan.steps.is_empty()) {
            if !self.apply(cloud.as_ref(), prepared).await? {
                return Ok(Status::Faulty);
            }
        }
        Ok(Status::Fine)
    }

    async fn apply(&self, cloud: &dyn Client, Prepared { plan, identity, .. }: &Prepared) -> anyhow::Result<bool> {
        let (name, question) =
            (plan.name(), format!("Type {} to delete that {}.", plan.name(), plan.effective.kind.noun()));
        if plan.action == Action::Delete && !self.confirms(&question, name)? {
            return Ok(false);
        }
        let (mut checkpoint, journal) = (Checkpoint::new(identity.clone()), Unjournaled(output::say));
        let mut outcome = apply::run(cloud, plan, &mut checkpoint, &journal).await?;
        if outcome == Outcome::AwaitsConfirmation
            && self.confirms(&format!("{REPLACEMENT_WARNING} {question}"), name)?
        {
            checkpoint.confirmed = true;
            outcome = apply::run(cloud, plan, &mut checkpoint, &journal).await?;
        }
        match &outcome {
            Outcome::Applied => drop(output::print(&format!("Applied {name}.\n"))?),
            Outcome::AwaitsConfirmation => output::say("Both pools are left running."),
            Outcome::Moved(reason) => output::error(&format!("{reason} Nothing was written; plan again.")),
            Outcome::Failed(failure) | Outcome::Unknown(failure) => output::error(&failure.to_string()),
        }
        Ok(outcome == Outcome::Applied)
    }

    fn confirms(&self, question: &str, answer: &str) -> anyhow::Result<bool> {
        if self.yes {
            return Ok(true);
        }
        output::say(question);
        let mut typed = String::new();
        std::io::stdin().read_line(&mut typed)?;
        if typed.trim() != answer {
            output::say("Not confirmed.");
        }
        Ok(typed.trim() == answer)
    }
}

#[derive(clap::Args)]
pub struct Delete {
    #[command(flatten)]
    apply: Apply,
}

impl Delete {
    pub(in crate::cli) async fn run(self) -> anyhow::Result<Status> {
        self.apply.carry_out(true).await
    }
}
