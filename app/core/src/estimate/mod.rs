//! What a pool costs, holds and uses up. Each cloud's [`crate::kind::Advisor`] fills these in.

mod machines;
mod scheduling;
mod sizing;
mod whole;

pub use machines::{MachineFilter, MachineOrder};
pub use scheduling::{Scheduling, Taint};
pub use sizing::{Fit, Workload, cheapest_fits};
pub use whole::{Lane, Part, Range, Whole, lanes, overlaps};

use crate::document::Edit;
use crate::text::{counted, dollars, grouped};
use serde::{Deserialize, Serialize};

/// A part that is not known is `None`, never zero.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Estimate {
    pub nodes: Option<Nodes>,
    pub cost: Option<Cost>,
    pub capacity: Option<Capacity>,
    pub addresses: Option<Addresses>,
    pub quotas: Vec<Quota>,
    /// Of a cluster or a deployment, which has none of the parts above but `nodes`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub whole: Option<Whole>,
}

/// Counts are of the whole pool, over all its zones.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Nodes {
    pub min: i64,
    pub max: i64,
    /// The count that the document states: for a live pool, the running nodes.
    pub now: i64,
    /// How many an upgrade works on at a time.
    pub at_once: i64,
    /// How the total comes about, where the document counts otherwise: "2 in each of 3 zones".
    pub note: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Cost {
    pub lines: Vec<CostLine>,
    /// Whose prices these are: "West Europe", or "East US (no region is known)".
    pub region: String,
    pub prices_as_of: String,
    pub left_out: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct CostLine {
    pub label: String,
    /// US dollars for one node and one month.
    pub monthly_usd: Option<f64>,
}

/// Of one node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Capacity {
    pub cpu_millis: i64,
    pub memory_mib: i64,
    pub allocatable_cpu_millis: i64,
    pub allocatable_memory_mib: i64,
    pub pods: i64,
    pub gpus: i64,
}

/// The use of the address range that runs out first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Addresses {
    /// "snet-nodes (10.8.0.0/22)", or "The subnet" when it is not known.
    pub range: String,
    pub usable: Option<i64>,
    /// What the other pools may take.
    pub others: i64,
    pub per_node: i64,
    /// The pool at its largest.
    pub nodes: i64,
    pub surge_nodes: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Quota {
    pub name: String,
    /// At the largest size, beyond what the live pool uses now.
    pub needed: i64,
    pub left: i64,
}

/// A row of the machine picker.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MachineOption {
    /// The value of the machine field.
    pub name: String,
    /// Beside the name: "flexible", "NVIDIA T4".
    pub detail: String,
    pub vcpus: f64,
    pub memory_gib: f64,
    pub gpus: f64,
    pub arm: bool,
    /// Short names: "1 2 3".
    pub zones: String,
    /// For one node, as the pool would pay.
    pub monthly_usd: Option<f64>,
    /// Why the pool cannot use it.
    pub unavailable: Option<String>,
    /// What choosing it sets: the machine field, and whatever must follow it.
    pub edits: Vec<Edit>,
}

impl Estimate {
    pub fn monthly_usd_per_node(&self) -> Option<f64> {
        self.cost.as_ref().filter(|cost| !cost.lines.is_empty())?.lines.iter().map(|line| line.monthly_usd).sum()
    }

    /// The CPU in millicores and the memory in MiB that pods can have, at the largest size.
    pub fn allocatable(&self) -> Option<(i64, i64)> {
        let add = |(cpu, memory): (i64, i64), part: &Part| {
            part.estimate.allocatable().map(|more| (cpu.saturating_add(more.0), memory.saturating_add(more.1)))
        };
        if let Some(whole) = &self.whole {
            return whole.parts.iter().try_fold((0, 0), add).filter(|_| whole.open_end.is_none());
        }
        let (nodes, node) = (self.nodes.as_ref()?.max, self.capacity?);
        Some((nodes.saturating_mul(node.allocatable_cpu_millis), nodes.saturating_mul(node.allocatable_memory_mib)))
    }

    /// At the smallest and the largest size.
    pub fn monthly_usd(&self) -> Option<(f64, f64)> {
        if let Some(whole) = &self.whole {
            return whole.monthly_usd();
        }
        let (nodes, each) = (self.nodes.as_ref()?, self.monthly_usd_per_node()?);
        Some((each * nodes.min.min(nodes.max) as f64, each * nodes.max as f64))
    }
}

impl Addresses {
    pub fn own(&self) -> i64 {
        self.nodes.saturating_mul(self.per_node)
    }

    pub fn surge(&self) -> i64 {
        self.surge_nodes.saturating_mul(self.per_node)
    }

    pub fn needed(&self) -> i64 {
        self.own().saturating_add(self.surge())
    }

    /// What the other pools leave.
    pub fn available(&self) -> Option<i64> {
        Some(self.usable?.saturating_sub(self.others).max(0))
    }

    /// How the figures come about, in sentences.
    pub fn arithmetic(&self) -> String {
        let (nodes, each, needed) = (counted(self.nodes, "node"), grouped(self.per_node), grouped(self.needed()));
        let need = format!("({nodes} + {} surge) × {each} = {needed}.", grouped(self.surge_nodes));
        let Some((usable, most)) = self.usable.zip(self.most_nodes()) else {
            return format!("{need} The size of the range is not known.");
        };
        let (usable, others, most) = (grouped(usable), grouped(self.others), counted(most, "node"));
        format!("{need} {} has {usable}, and other pools may take {others}, so it runs out past {most}.", self.range)
    }

    /// The most nodes that fit, surge nodes included.
    pub fn most_nodes(&self) -> Option<i64> {
        self.available()?.checked_div(self.per_node)
    }
}

impl Nodes {
    /// `3 to 9 nodes (1 to 3 in each of 3 zones)`
    pub fn described(&self) -> String {
        let from = if self.min >= self.max { String::new() } else { format!("{} to ", grouped(self.min)) };
        let note = self.note.as_ref().map(|note| format!(" ({note})")).unwrap_or_default();
        format!("{from}{}{note}", counted(self.max, "node"))
    }
}

/// Unknown if any one pool's cost is.
pub fn total_monthly_usd<'a>(estimates: impl IntoIterator<Item = &'a Estimate>) -> Option<(f64, f64)> {
    estimates
        .into_iter()
        .try_fold((0.0, 0.0), |(min, max), it| it.monthly_usd().map(|(low, high)| (min + low, max + high)))
}

/// `$1,191–11,910`, or `unknown`.
pub fn cost_range(range: Option<(f64, f64)>) -> String {
    match range {
        Some((min, max)) if min.round() == max.round() => dollars(max),
        Some((min, max)) => format!("{}–{}", dollars(min), grouped(max.round() as i64)),
        None => "unknown".to_owned(),
    }
}
