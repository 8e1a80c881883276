//! Badges, headline figures and bars.

use super::each;
use leptos::prelude::*;
use poolsmith_core::estimate::{self, Addresses, Lane, Range};
use poolsmith_core::plan::Impact;
use poolsmith_core::text::{grouped, join};
use poolsmith_core::wire::State;

/// `tone` is empty, `good`, `info`, `warning` or `error`.
pub fn badge(tone: &str, text: impl Into<String>) -> AnyView {
    view! { <span class=format!("badge {tone}")>{text.into()}</span> }.into_any()
}

pub fn impact_badge(impact: Impact, label: &str) -> AnyView {
    let tone = match impact {
        Impact::InPlace => "good",
        Impact::NewNodes => "info",
        Impact::RemovesNodes | Impact::RollsNodes | Impact::Unknown => "warning",
        Impact::Replaces => "error",
    };
    badge(tone, label)
}

pub fn state_badge(state: State) -> AnyView {
    let tone = match state {
        State::Open | State::Applying => "info",
        State::Approved | State::Applied | State::Exported => "good",
        State::ChangesRequested | State::OutcomeUnknown => "warning",
        State::Failed => "error",
        State::Withdrawn => "",
    };
    badge(tone, state.name().replace('-', " "))
}

pub fn figure(label: &'static str, tone: &str, value: String, under: AnyView) -> AnyView {
    view! { <div class="figure"><span>{label}</span><strong class=tone.to_owned()>{value}</strong><div>{under}</div></div> }.into_any()
}

/// Each part has a class and an amount. The text beside a bar says the same, so it is hidden from screen readers.
pub fn bar(parts: &[(&'static str, i64)], whole: i64) -> AnyView {
    let part = |(class, amount): &(&'static str, i64)| {
        view! { <span class=*class style:width=format!("{}%", (*amount as f64 * 100.0 / whole.max(1) as f64).round() as i64) /> }.into_any()
    };
    view! { <div class="bar" aria-hidden="true">{each(parts, part)}</div> }.into_any()
}

pub fn address_bar(addresses: &Addresses) -> AnyView {
    let (others, own, surge) = (addresses.others, addresses.own(), addresses.surge());
    let wanted = others.saturating_add(addresses.needed());
    let mut room = addresses.usable.unwrap_or(wanted);
    let (whole, over) = (room.max(wanted), wanted - room);
    let mut fitting = |amount: i64| {
        let fits = amount.min(room).max(0);
        room -= fits;
        fits
    };
    let parts = [("others", fitting(others)), ("own", fitting(own)), ("surge", fitting(surge)), ("over", over.max(0))];
    let named =
        [(others, "other pools"), (own, "this pool"), (surge, "surge")].into_iter().filter(|(amount, _)| *amount > 0);
    let words = join(named.map(|(amount, what)| format!("{} {what}", grouped(amount))), " · ");
    let rest = addresses
        .usable
        .map(|_| if over > 0 { format!(" · {} over", grouped(over)) } else { format!(" · {} free", grouped(-over)) });
    view! { {addresses.usable.map(|_| bar(&parts, whole))} <p class="small">{words}<b class:error={over > 0}>{rest}</b></p> }.into_any()
}

/// A cluster's ranges on one axis, those that overlap in red.
pub fn address_plan(ranges: &[Range]) -> AnyView {
    let (lanes, steps) = estimate::lanes(ranges);
    let lane = |lane: &Lane| {
        let clashes = !lane.clashes.is_empty();
        let class = if clashes {
            "over"
        } else if lane.range.path.is_some() {
            "own"
        } else {
            "others"
        };
        let drawn = lane.steps.map(|(before, own)| bar(&[("", before), (class, own)], steps));
        view! { <li><div class="row between"><span>{lane.range.label.clone()}</span><span class:error=clashes>{lane.described()}</span></div>{drawn}</li> }.into_any()
    };
    let plan = || {
        view! { <div class="figure"><span>"Address plan"</span><ul class="lanes small" aria-label="Address plan">{each(&lanes, lane)}</ul></div> }.into_any()
    };
    super::maybe((!ranges.is_empty()).then(plan))
}
