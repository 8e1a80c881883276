//! Refreshes the catalog from the connection's region and Oracle's price list. What they do not tell is kept.

use super::{Oke, items, text};
use crate::cloud::{CloudError, Result};
use poolsmith_core::catalog::{Catalog, Machine, RegionRows};
use poolsmith_core::oke::shape::{is_arm, is_flexible};
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// Boot volumes have the balanced performance level.
const PERFORMANCE_UNITS: f64 = 10.0;

impl Oke {
    pub(super) async fn refresh_catalog(&self, old: &Catalog, today: &str) -> Result<Catalog> {
        let compartment = self.scope.compartments.first().map_or("", String::as_str);
        let (options, offers, prices) = tokio::try_join!(
            self.pool_options("all", compartment),
            self.shapes_by_domain(compartment),
            self.api.price_list()
        )?;
        let prices = Prices::read(&prices)?;
        if items(&options["kubernetesVersions"]).is_empty() || items(&options["shapes"]).is_empty() {
            return Err(CloudError::malformed("list of versions and shapes"));
        }

        let name = self.scope.region.clone();
        let label = old.region(&name).map_or_else(|| name.clone(), |region| region.label.clone());
        let zones = (1..=offers.len()).map(|number| format!("AD-{number}")).collect();
        let mut region = RegionRows { name, label, zones, offers: BTreeMap::new() };
        let mut machines: BTreeMap<_, _> =
            old.machines().iter().map(|machine| (machine.name.clone(), machine.clone())).collect();
        for (bit, (_, shapes)) in offers.iter().take(32).enumerate() {
            for shape in items(shapes).iter().filter(|shape| items(&options["shapes"]).contains(&shape["shape"])) {
                let name = text(&shape["shape"]).to_owned();
                region.offers.entry(name.clone()).or_default().zones |= 1 << bit;
                describe(machines.entry(name).or_default(), shape);
            }
        }
        machines.values_mut().for_each(|machine| prices.apply(machine, today));

        let mut facts = old.facts.clone();
        facts["versions"] = options["kubernetesVersions"].clone();
        let storage =
            prices.of("storage block volume storage").zip(prices.of("storage block volume performance units"));
        if let Some((gigabyte, unit)) = storage {
            facts["bootGbMonthly"] = (((gigabyte + unit * PERFORMANCE_UNITS) * 1e6).round() / 1e6).into();
        }
        let others = old.regions().iter().filter(|other| other.name != region.name).map(|other| old.rows_of(other));
        let mut regions: Vec<_> = others.collect();
        regions.push(region);
        regions.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Catalog::new("oke", today, facts, machines.into_values().collect(), regions))
    }
}

/// The service limit that counts a shape's GPUs, or else its cores, in an availability domain.
pub fn limit_of(shape: &Value) -> Option<&str> {
    let counts = |name: &&str| name.ends_with("-count") && !name.contains("memory") && !name.contains("regional");
    items(&shape["quotaNames"]).iter().map(text).find(counts)
}

/// Brings a row up to date with ListShapes.
fn describe(machine: &mut Machine, shape: &Value) {
    let (name, number) = (text(&shape["shape"]), |value: &Value| value.as_f64().unwrap_or(0.0));
    let parts: Vec<_> = name.split('.').collect();
    machine.name = name.to_owned();
    machine.family = parts.get(1..parts.len().saturating_sub(1)).unwrap_or_default().join(".");
    machine.arm = is_arm(name);
    machine.gpus = number(&shape["gpus"]);
    let one_thread = name.contains(".A1.") || name.contains(".Ampere.") || (machine.arm && machine.gpus > 0.0);
    let vcpus_per_ocpu = if one_thread { 1.0 } else { 2.0 };
    let traits = &mut machine.traits;
    if is_flexible(name) {
        let (ocpus, memory) = (&shape["ocpuOptions"], &shape["memoryOptions"]);
        machine.vcpus = vcpus_per_ocpu;
        machine.memory_gib = memory["defaultPerOcpuInGBs"].as_f64().unwrap_or(number(&shape["memoryInGBs"]));
        traits["mostListed"] = json!([ocpus["max"], memory["maxInGBs"]]);
        // Beyond one NUMA node is extended memory, which the documented sizes leave out.
        if traits["most"].is_null() {
            traits["most"] = json!([
                ocpus["maxPerNumaNode"].as_f64().or(ocpus["max"].as_f64()),
                memory["maxPerNumaNodeInGBs"].as_f64().or(memory["maxInGBs"].as_f64()),
            ]);
        }
        traits["vnicsPerOcpu"] = shape["maxVnicAttachmentOptions"]["defaultPerOcpu"].as_f64().unwrap_or(1.0).into();
    } else {
        machine.vcpus = number(&shape["ocpus"]) * vcpus_per_ocpu;
        machine.memory_gib = number(&shape["memoryInGBs"]);
        traits["ocpus"] = shape["ocpus"].clone();
        traits["vnics"] = shape["maxVnicAttachments"].clone();
    }
    if number(&shape["rdmaPorts"]) > 0.0 {
        traits["rdma"] = true.into();
    }
    if machine.gpus > 0.0 && traits["gpu"].is_null() {
        traits["gpu"] = parts.get(2).copied().into();
    }
    if let Some(limit) = limit_of(shape) {
        traits["limit"] = limit.into();
    }
}

/// US dollars by the words of a product's name, whose punctuation varies.
struct Prices(BTreeMap<String, f64>);

fn words(name: &str) -> String {
    let name = name.to_lowercase();
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !["", "oci"].contains(word));
    words.collect::<Vec<_>>().join(" ")
}

impl Prices {
    fn read(list: &Value) -> Result<Self> {
        let price = |product: &Value| {
            let dollars =
                items(&product["currencyCodeLocalizations"]).iter().find(|local| local["currencyCode"] == "USD")?;
            let tiers = items(&dollars["prices"]).iter().filter(|tier| tier["model"] == "PAY_AS_YOU_GO");
            // A free allowance is a tier of its own.
            let paid = tiers.filter_map(|tier| tier["value"].as_f64()).find(|value| *value > 0.0)?;
            Some((words(text(&product["displayName"])), paid))
        };
        let prices: BTreeMap<_, _> = items(&list["items"]).iter().filter_map(price).collect();
        if prices.is_empty() { Err(CloudError::malformed("price")) } else { Ok(Self(prices)) }
    }

    fn of(&self, product: &str) -> Option<f64> {
        self.0.get(&words(product)).copied()
    }

    /// All of a shape's rates, or none: half a price would pass for a whole one.
    fn apply(&self, machine: &mut Machine, today: &str) {
        let family = machine
            .family
            .replace("Standard3", "Standard X9")
            .replace("Optimized3", "Optimized X9")
            .replace("DenseIO", "Dense I/O");
        let parts: &[_] = match machine.gpus > 0.0 {
            true => &[("gpuHourly", "")],
            false if family.starts_with("Dense") => {
                &[("ocpuHourly", "OCPU"), ("gbHourly", "Memory"), ("nvmeTbHourly", "NVMe")]
            }
            false => &[("ocpuHourly", "OCPU"), ("gbHourly", "Memory")],
        };
        let rates: Option<Vec<_>> =
            parts.iter().map(|(column, part)| Some((*column, self.of(&format!("Compute {family} {part}"))?))).collect();
        if let Some(rates) = rates {
            rates.into_iter().for_each(|(column, rate)| machine.traits[column] = rate.into());
            machine.traits["pricedOn"] = today.into();
        }
    }
}
