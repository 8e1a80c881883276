//! A dated table of a cloud's machines, zones, versions and prices. It stands in where there is no connection.

mod file;
mod traits;

pub use traits::Traits;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use std::sync::OnceLock;

/// The clouds bill a month as this many hours.
pub const HOURS_PER_MONTH: f64 = 730.0;
/// Past this age, a catalog says that it is old.
pub const FRESH_DAYS: i64 = 180;

#[derive(Clone, Debug)]
pub struct Catalog {
    pub cloud: String,
    /// `YYYY-MM-DD`
    pub as_of: String,
    /// Whatever else the cloud's folder needs: versions, disk prices, GPU prices.
    pub facts: Value,
    machines: Vec<Machine>,
    regions: Vec<Region>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    pub name: String,
    pub family: String,
    pub vcpus: f64,
    #[serde(rename = "memoryGib")]
    pub memory_gib: f64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub gpus: f64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub arm: bool,
    /// The cloud's own columns.
    #[serde(default, skip_serializing_if = "is_default")]
    pub traits: Traits,
    /// Its row in the table, set by the catalog.
    #[serde(skip)]
    pub row: usize,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A machine in a region. A price is in US dollars an hour; `None` is unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Offer {
    /// Bit `n` stands for the region's zone `n`.
    pub zones: u32,
    pub hourly: Option<f64>,
    pub spot_hourly: Option<f64>,
    pub windows_hourly: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Region {
    pub name: String,
    pub label: String,
    pub zones: Vec<String>,
    /// A cell for each machine. Most runs need one region, so the others stay unparsed.
    offers: Box<RawValue>,
    #[serde(skip)]
    parsed: OnceLock<Vec<Option<Offer>>>,
}

/// A region, as [`Catalog::new`] takes it.
#[derive(Clone, Debug, Default)]
pub struct RegionRows {
    pub name: String,
    pub label: String,
    pub zones: Vec<String>,
    pub offers: std::collections::BTreeMap<String, Offer>,
}

impl Catalog {
    pub fn machines(&self) -> &[Machine] {
        &self.machines
    }

    /// Ignores letter case.
    pub fn machine(&self, name: &str) -> Option<&Machine> {
        let found = self.machines.binary_search_by(|machine| folded(&machine.name).cmp(folded(name)));
        self.machines.get(found.ok()?)
    }

    pub fn regions(&self) -> &[Region] {
        &self.regions
    }

    /// By its name or its label.
    pub fn region(&self, name: &str) -> Option<&Region> {
        self.regions
            .iter()
            .find(|region| region.name.eq_ignore_ascii_case(name) || region.label.eq_ignore_ascii_case(name))
    }

    /// A sentence that says so, if the catalog is old. `today` counts days from 1970-01-01.
    pub fn age_warning(&self, today: i64) -> Option<String> {
        let age = today - day_number(&self.as_of)?;
        (age > FRESH_DAYS).then(|| {
            format!(
                "The catalog is {age} days old ({}). `poolsmith catalog refresh` renews its sizes and prices.",
                self.as_of
            )
        })
    }
}

impl Region {
    /// `None` if the region does not have the machine.
    pub fn offer(&self, machine: &Machine) -> Option<Offer> {
        *self.parsed.get_or_init(|| file::parse_offers(&self.offers)).get(machine.row)?
    }

    pub fn zones_of(&self, offer: Offer) -> Vec<&str> {
        let zones = self.zones.iter().take(32).enumerate();
        zones.filter(|(bit, _)| offer.zones >> bit & 1 == 1).map(|(_, zone)| zone.as_str()).collect()
    }
}

fn folded(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().map(|byte| byte.to_ascii_lowercase())
}

/// Days from 1970-01-01, counting years from March so that the leap day comes last.
pub(crate) fn day_number(date: &str) -> Option<i64> {
    let mut parts = date.split('-').map(|part| part.parse::<u16>().ok().map(i64::from));
    let (year, month, day) = (parts.next()??, parts.next()??, parts.next()??);
    let (year, month) = if month < 3 { (year - 1, month + 9) } else { (year, month - 3) };
    Some(year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day - 719_469)
}
