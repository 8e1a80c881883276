//! Counters in Prometheus' text format. Labels are routes, statuses and connection names, never user text.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

const BUCKETS: [f64; 7] = [0.005, 0.025, 0.1, 0.5, 2.5, 10.0, f64::INFINITY];
const DURATION: &str = "poolsmith_request_seconds";

#[derive(Default)]
pub struct Metrics(Mutex<Counts>);

#[derive(Default)]
struct Counts {
    counters: BTreeMap<&'static str, BTreeMap<String, u64>>,
    /// By route: the requests in each bucket, and their seconds in all.
    durations: BTreeMap<String, ([u64; BUCKETS.len()], f64)>,
}

fn labels(pairs: &[(&str, &str)]) -> String {
    let label = |(name, value): &(&str, &str)| format!("{name}={}", serde_json::Value::from(*value));
    pairs.iter().map(label).collect::<Vec<_>>().join(",")
}

impl Metrics {
    pub fn count(&self, name: &'static str, pairs: &[(&str, &str)]) {
        *self
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .counters
            .entry(name)
            .or_default()
            .entry(labels(pairs))
            .or_default() += 1;
    }

    pub fn request(&self, route: &str, status: &str, took: Duration) {
        self.count("poolsmith_requests_total", &[("route", route), ("status", status)]);
        let mut counts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (buckets, sum) = counts.durations.entry(labels(&[("route", route)])).or_default();
        buckets
            .iter_mut()
            .zip(BUCKETS)
            .filter(|(_, bound)| took.as_secs_f64() <= *bound)
            .for_each(|(count, _)| *count += 1);
        *sum += took.as_secs_f64();
    }

    pub fn render(&self, proposals_by_state: &[(String, i64)]) -> Result<String, std::fmt::Error> {
        let (counts, mut out) = (self.0.lock().unwrap_or_else(PoisonError::into_inner), String::new());
        for (name, series) in &counts.counters {
            writeln!(out, "# TYPE {name} counter")?;
            series.iter().try_for_each(|(labels, count)| writeln!(out, "{name}{{{labels}}} {count}"))?;
        }
        writeln!(out, "# TYPE {DURATION} histogram")?;
        for (labels, (buckets, sum)) in &counts.durations {
            for (count, bound) in buckets.iter().zip(BUCKETS) {
                writeln!(
                    out,
                    "{DURATION}_bucket{{{labels},le=\"{}\"}} {count}",
                    bound.to_string().replace("inf", "+Inf")
                )?;
            }
            writeln!(
                out,
                "{DURATION}_sum{{{labels}}} {sum}\n{DURATION}_count{{{labels}}} {}",
                buckets[BUCKETS.len() - 1]
            )?;
        }
        writeln!(out, "# TYPE poolsmith_proposals gauge")?;
        for (state, count) in proposals_by_state {
            writeln!(out, "poolsmith_proposals{{{}}} {count}", labels(&[("state", state)]))?;
        }
        Ok(out)
    }
}
