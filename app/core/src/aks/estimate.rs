//! Cost, allocatable capacity and quota, by Azure's published arithmetic.

use super::cluster::{self, Network, is, items};
use super::fields::{PUBLIC_IP, SPOT_PRICE, ULTRA_DISKS, is_spot, is_stopped, is_windows};
use super::size::Size;
use super::{addresses, nodes};
use crate::catalog::{Catalog, HOURS_PER_MONTH, Region};
use crate::estimate::{Capacity, Cost, CostLine, Estimate, Nodes, Quota};
use crate::rule::{Subject, kubernetes};

/// Whose prices stand in where a region has none.
const PRICE_REGION: &str = "eastus";

pub fn estimate(pool: &Subject) -> Estimate {
    let size = Size::of(pool).ok();
    Estimate {
        nodes: counts(pool),
        cost: size.as_ref().and_then(|size| cost(pool, size)),
        capacity: size.as_ref().and_then(|size| capacity(pool, size)),
        addresses: addresses::tightest(pool),
        quotas: size.zip(nodes::most(pool).ok()).map(|(size, most)| quotas(pool, &size, most)).unwrap_or_default(),
        whole: None,
    }
}

fn counts(pool: &Subject) -> Option<Nodes> {
    let (max, stopped) = (nodes::most(pool).ok()?, is_stopped(pool));
    Some(Nodes {
        min: if stopped { 0 } else { nodes::fewest(pool).ok()? },
        max,
        now: nodes::now(pool).ok()?,
        at_once: nodes::upgraded_at_once(pool, max),
        note: stopped.then(|| "none while it is stopped".to_owned()),
    })
}

/// The pool's region if the catalog has prices for it, else the stand-in.
pub fn price_region<'a>(pool: &Subject<'a>) -> Option<&'a Region> {
    let catalog = pool.facts.catalog?;
    let priced = |region: &&Region| {
        catalog.machines().iter().any(|machine| region.offer(machine).is_some_and(|it| it.hourly.is_some()))
    };
    cluster::region(pool).filter(priced).or_else(|| catalog.region(PRICE_REGION))
}

fn cost(pool: &Subject, size: &Size) -> Option<Cost> {
    let (catalog, region) = (pool.facts.catalog?, price_region(pool)?);
    let whose = match cluster::location(pool) {
        Some(own) if catalog.region(own).is_some_and(|own| own.name == region.name) => region.label.clone(),
        Some(own) => format!("{} (no prices for {own})", region.label),
        None => format!("{} (no region is known)", region.label),
    };
    let (lines, disk_priced) = lines(pool, size, catalog, region);
    let left_out = [
        ("the cluster's fee, traffic and volumes", true),
        ("discounts and reservations", true),
        ("the OS disk", !disk_priced),
        ("public addresses", pool.known(&PUBLIC_IP) == Some(true)),
        ("the Ultra Disk fee", pool.known(&ULTRA_DISKS) == Some(true)),
    ];
    let left_out = left_out.iter().filter(|(_, applies)| *applies).map(|(what, _)| (*what).to_owned()).collect();
    // A refresh renews only some regions, and notes the date of each.
    let prices_as_of = catalog.facts["pricesAsOf"][&region.name].as_str().unwrap_or(&catalog.as_of).to_owned();
    Some(Cost { lines, region: whose, prices_as_of, left_out })
}

/// What one node of this size would cost the pool in a month.
pub fn monthly_usd(pool: &Subject, size: &Size, region: &Region) -> Option<f64> {
    lines(pool, size, pool.facts.catalog?, region).0.iter().map(|line| line.monthly_usd).sum()
}

/// The lines of one node's bill, and whether they cover its OS disk.
fn lines(pool: &Subject, size: &Size, catalog: &Catalog, region: &Region) -> (Vec<CostLine>, bool) {
    let offer = size.offer(region).unwrap_or_default();
    let hourly =
        |label: String, usd: Option<f64>| CostLine { label, monthly_usd: usd.map(|usd| usd * HOURS_PER_MONTH) };
    let mut lines = vec![if is_spot(pool) {
        // Nodes run only while the price is under the pool's limit.
        let limit = pool.known(&SPOT_PRICE).filter(|limit| *limit > 0.0).unwrap_or(f64::INFINITY);
        hourly(format!("{} on Spot", size.name()), offer.spot_hourly.map(|usd| usd.min(limit)))
    } else {
        hourly(size.name().to_owned(), offer.hourly)
    }];
    if is_windows(pool) {
        // The catalog has no Spot price for the licence.
        let licence = offer.windows_hourly.zip(offer.hourly).filter(|_| !is_spot(pool));
        lines.push(hourly("Windows licence".to_owned(), licence.map(|(windows, linux)| (windows - linux).max(0.0))));
    }
    let disk = size.os_disk(pool).and_then(|disk| match disk.ephemeral {
        true => Some(CostLine { label: "Ephemeral OS disk".to_owned(), monthly_usd: Some(0.0) }),
        false if size.lacks("premiumDisks") => None,
        false => premium_disk(catalog, region, disk.gib),
    });
    let disk_priced = disk.is_some();
    lines.extend(disk);
    (lines, disk_priced)
}

/// A managed disk is billed at the next tier that holds it. The catalog has `[GiB, dollars a month]` for each.
fn premium_disk(catalog: &Catalog, region: &Region, gib: i64) -> Option<CostLine> {
    let by_region = &catalog.facts["premiumDisks"];
    let (tiers, note) =
        by_region.get(&region.name).map_or((&by_region[PRICE_REGION], ", East US price"), |own| (own, ""));
    let tier = items(tiers).iter().find(|tier| tier[0].as_i64().is_some_and(|holds| holds >= gib))?;
    Some(CostLine { label: format!("{gib} GiB Premium SSD{note}"), monthly_usd: tier[1].as_f64() })
}

fn capacity(pool: &Subject, size: &Size) -> Option<Capacity> {
    let (cores, memory_mib) = (size.machine.vcpus as i64, (size.machine.memory_gib * 1024.0) as i64);
    // With nothing known about the cluster, assume what a new one gets.
    let pods = addresses::max_pods(pool, pool).unwrap_or(Network::Overlay.default_max_pods());
    let reserved_cpu = match cores {
        ..=1 => 60,
        2 | 3 => 60 + 20 * cores,
        _ => 100 + 10 * cores.min(1 << 20),
    };
    let kubelet = if cluster::pool_version(pool).is_ok_and(|version| version.minor < 29) {
        (kubernetes::tiered_memory_reservation(size.machine.memory_gib) * 1024.0) as i64 + 750
    } else {
        (20 * pods + 50).min(memory_mib / 4) + 100
    };
    let reserved_memory = kubelet + if is_windows(pool) { 2048 } else { 0 };
    (cores > 0 && memory_mib > 0).then(|| Capacity {
        cpu_millis: cores.saturating_mul(1000),
        memory_mib,
        allocatable_cpu_millis: cores.saturating_mul(1000) - reserved_cpu,
        allocatable_memory_mib: (memory_mib - reserved_memory).max(0),
        pods,
        gpus: size.machine.gpus as i64,
    })
}

/// Azure counts vCPUs, for GPU sizes too: by family and by region, or for Spot in one quota of its own.
pub fn quotas(pool: &Subject, size: &Size, count: i64) -> Vec<Quota> {
    let names = |spot: bool, size: &Size| match spot {
        true => vec!["lowPriorityCores".to_owned()],
        false => vec![size.machine.family.clone(), "cores".to_owned()],
    };
    let in_use = |name: &String| {
        let live = pool.live()?;
        let running = live.known(&super::fields::VM_SIZE)?;
        let other = if running == size.name() { None } else { Some(Size::named(pool, running)?) };
        let live_size = other.as_ref().unwrap_or(size);
        let counted = names(is_spot(&live), live_size).contains(name);
        counted.then_some(nodes::now(&live).ok()?.saturating_mul(live_size.quota_vcpus()))
    };
    let quota = |name: String| {
        let usage = items(&pool.facts.context["usages"]).iter().find(|usage| is(&usage["name"]["value"], &name))?;
        Some(Quota {
            name: usage["name"]["localizedValue"].as_str().unwrap_or(&name).to_owned(),
            needed: count.saturating_mul(size.quota_vcpus()).saturating_sub(in_use(&name).unwrap_or(0)).max(0),
            left: usage["limit"].as_i64()?.saturating_sub(usage["currentValue"].as_i64()?).max(0),
        })
    };
    names(is_spot(pool), size).into_iter().filter_map(quota).collect()
}
