//! The catalog's file: JSON with a line for each machine and each region.
//!
//! ```text
//! {"format": 1, "cloud": "aks", "asOf": "2026-08-01", "facts": {},
//!  "machines": [{"name": "m1", "family": "m", "vcpus": 2, "memoryGib": 8, "gpus": 1, "arm": true, "traits": {}}],
//!  "regions": [{"name": "r", "label": "R", "zones": ["1", "2"], "offers": [[3, 0.1, 0.02, 0.2]]}]}
//! ```
//! Machines are sorted by lower-case name. `offers` has a cell for each: `[]` where it is not offered,
//! else the zone bits and then the hourly, Spot and Windows prices, as far as they are known.

use super::{Catalog, Machine, Offer, Region, RegionRows, folded};
use crate::document::tidy;
use crate::lean;
use crate::text::join;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use std::sync::OnceLock;

const FORMAT: u32 = 1;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    format: u32,
    cloud: String,
    as_of: String,
    facts: Value,
    machines: Vec<Machine>,
    regions: Vec<Region>,
}

impl Catalog {
    pub fn new(cloud: &str, as_of: &str, facts: Value, mut machines: Vec<Machine>, regions: Vec<RegionRows>) -> Self {
        lean::sort_by(&mut machines, |a, b| folded(&a.name).cmp(folded(&b.name)));
        machines.dedup_by(|a, b| a.name.eq_ignore_ascii_case(&b.name));
        number_rows(&mut machines);
        let regions = regions.into_iter().map(|RegionRows { name, label, zones, offers }| {
            let cells: Value = machines.iter().map(|machine| cell(offers.get(&machine.name))).collect();
            let offers = RawValue::from_string(cells.to_string()).unwrap_or_default();
            Region { name, label, zones, offers, parsed: OnceLock::new() }
        });
        Self { cloud: cloud.to_owned(), as_of: as_of.to_owned(), facts, regions: regions.collect(), machines }
    }

    pub fn from_json(text: &str) -> Result<Self, String> {
        let File { format, cloud, as_of, facts, mut machines, regions } =
            serde_json::from_str(text).map_err(|error| format!("the catalog is damaged: {error}"))?;
        if format != FORMAT {
            return Err(format!("the catalog has format {format}; this release reads {FORMAT}"));
        }
        if !machines.is_sorted_by(|a, b| folded(&a.name).lt(folded(&b.name))) {
            return Err("the catalog's machines are not sorted by name".to_owned());
        }
        number_rows(&mut machines);
        Ok(Self { cloud, as_of, facts, machines, regions })
    }

    pub fn to_json(&self) -> String {
        let (cloud, as_of) = (Value::from(self.cloud.as_str()), Value::from(self.as_of.as_str()));
        let (facts, machines, regions) = (&self.facts, lines(&self.machines), lines(&self.regions));
        format!(
            "{{\"format\":{FORMAT},\"cloud\":{cloud},\"asOf\":{as_of},\n\"facts\":{facts},\n\
             \"machines\":[\n{machines}\n],\n\"regions\":[\n{regions}\n]}}\n"
        )
    }

    /// A region in the form that [`Self::new`] takes, to carry it into a refreshed catalog.
    pub fn rows_of(&self, region: &Region) -> RegionRows {
        let offers = self.machines.iter().filter_map(|machine| Some((machine.name.clone(), region.offer(machine)?)));
        RegionRows {
            name: region.name.clone(),
            label: region.label.clone(),
            zones: region.zones.clone(),
            offers: offers.collect(),
        }
    }
}

fn number_rows(machines: &mut [Machine]) {
    machines.iter_mut().enumerate().for_each(|(row, machine)| machine.row = row);
}

fn lines<T: Serialize>(rows: &[T]) -> String {
    join(rows.iter().filter_map(|row| serde_json::to_string(row).ok()), ",\n")
}

fn cell(offer: Option<&Offer>) -> Value {
    let numbers = offer.map(|offer| [Some(offer.zones.into()), offer.hourly, offer.spot_hourly, offer.windows_hourly]);
    let mut cell: Vec<Value> = numbers.into_iter().flatten().map(|number| number.map_or(Value::Null, tidy)).collect();
    while cell.pop_if(|last| last.is_null()).is_some() {}
    cell.into()
}

pub(super) fn parse_offers(cells: &RawValue) -> Vec<Option<Offer>> {
    let cells: Vec<Vec<Option<f64>>> = serde_json::from_str(cells.get()).unwrap_or_default();
    let offer = |cell: &Vec<Option<f64>>| {
        let [zones, hourly, spot_hourly, windows_hourly] = [0, 1, 2, 3].map(|at| cell.get(at).copied().flatten());
        Some(Offer { zones: zones? as u32, hourly, spot_hourly, windows_hourly })
    };
    cells.iter().map(offer).collect()
}
