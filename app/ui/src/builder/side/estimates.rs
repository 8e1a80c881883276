//! Cost, usable capacity, addresses and quota.

use crate::builder::state::Builder;
use crate::reactive::Derived;
use crate::widgets::{
    address_bar, address_plan, banner, bar, card, each, figure, live, maybe, muted, nothing, plain, stack,
};
use leptos::prelude::*;
use poolsmith_core::estimate::{Capacity, Estimate, Quota, cost_range};
use poolsmith_core::text::{dollars, grouped, listed, rounded, signed_dollars};

pub fn estimates(builder: Builder) -> AnyView {
    let estimate = Derived::new(move |_| builder.plan.read().estimate_after.clone().unwrap_or_default());
    let increase = Derived::new(move |_| {
        builder.plan.with(|plan| plan.live.as_ref().and(plan.monthly_usd_increase()).filter(|usd| usd.abs() >= 0.5))
    });
    let (capacity, addresses) =
        (Derived::new(move |_| estimate.read().capacity), Derived::new(move |_| estimate.read().addresses.clone()));
    let (quotas, detailed) = (Derived::new(move |_| estimate.read().quotas.clone()), RwSignal::new(false));
    let in_all = Derived::new(move |_| estimate.with(|it| it.whole.as_ref().map(|_| it.allocatable())));
    let ranges = Derived::new(move |_| estimate.read().whole.as_ref().map(|it| it.ranges.clone()).unwrap_or_default());
    let cost = move || {
        let estimate = estimate.read();
        let nodes = estimate.nodes.as_ref().map(|nodes| nodes.described()).unwrap_or_default();
        let under =
            increase.get().map_or(nodes.clone(), |usd| format!("{nodes} · up\u{a0}to\u{a0}{}", signed_dollars(usd)));
        figure("Cost per month", "", cost_range(estimate.monthly_usd()), plain(under))
    };
    let addresses = move || {
        maybe(addresses.get().map(|it| {
            view! { <div class="figure"><span>"Addresses at full size"</span>{address_bar(&it)}</div> }.into_any()
        }))
    };
    let age = move || {
        let warning = builder
            .site
            .catalog(builder.kind.get().cloud.id)
            .and_then(|catalog| catalog.age_warning(crate::browser::now() / 86_400_000));
        maybe(warning.map(|warning| banner("warning", "Prices and sizes may be out of date.", &warning, Vec::new())))
    };
    let toggle = move |event| detailed.set(event_target::<web_sys::Element>(&event).has_attribute("open"));
    card("", vec![
        view! { <div class="figures">{cost}{move || in_all.get().map_or_else(|| usable(capacity.get()), usable_in_all)}</div>{addresses} }.into_any(),
        live(move || address_plan(&ranges.read())),
        live(move || each(quotas.get(), quota).into_any()),
        view! { <details class="why" on:toggle=toggle><summary>"How this is worked out"</summary>{live(move || if detailed.get() { workings(&estimate.read()) } else { nothing() })}</details> }.into_any(),
        live(age),
    ])
}

fn usable(capacity: Option<Capacity>) -> AnyView {
    let Some(node) = capacity else {
        return figure("For pods, per node", "", "unknown".to_owned(), plain("until a known size is chosen"));
    };
    let share = |what: &'static str, usable: i64, all: i64| {
        let text = format!("{what} {}% reserved", 100 - usable * 100 / all.max(1));
        view! { <div class="share">{bar(&[("own", usable), ("others", all - usable)], all)}<span>{text}</span></div> }
    };
    let bars = view! { {share("CPU", node.allocatable_cpu_millis, node.cpu_millis)}{share("Memory", node.allocatable_memory_mib, node.memory_mib)} };
    let value = format!(
        "{} CPU · {} GiB",
        rounded(node.allocatable_cpu_millis as f64 / 1000.0),
        rounded(node.allocatable_memory_mib as f64 / 1024.0)
    );
    figure("For pods, per node", "", value, bars.into_any())
}

fn usable_in_all(allocatable: Option<(i64, i64)>) -> AnyView {
    let (cpu, memory) = allocatable.map_or(("unknown".to_owned(), String::new()), |(cpu, memory)| {
        (format!("{} CPU", grouped(cpu / 1000)), format!("{} GiB", grouped(memory / 1024)))
    });
    figure("For pods, at most", "", cpu, plain(memory))
}

fn quota(Quota { name, needed, left }: Quota) -> AnyView {
    view! { <p class="small">"Quota, "{name}": "<b class:error={needed > left}>{grouped(needed)}" needed"</b>", "{grouped(left)}" left"</p> }.into_any()
}

fn workings(estimate: &Estimate) -> AnyView {
    let mut lines = Vec::new();
    if let Some(whole) = &estimate.whole {
        lines.extend(whole.breakdown().into_iter().map(|(what, cost)| format!("{what}: {cost}")));
        lines.extend(whole.open_end.clone());
        lines.push("List prices. Left out: load balancers, traffic, volumes, logs and discounts.".to_owned());
    }
    if let Some(cost) = &estimate.cost {
        lines.extend(cost.lines.iter().map(|line| {
            format!(
                "{}: {}",
                line.label,
                line.monthly_usd.map_or("unknown".to_owned(), |usd| format!("{} a node", dollars(usd)))
            )
        }));
        lines.push(format!(
            "List prices of {}, as of {}. Left out: {}.",
            cost.region,
            cost.prices_as_of,
            listed(&cost.left_out, "and")
        ));
    }
    lines.extend(estimate.capacity.map(|node| {
        let (cpu, memory) = (
            grouped(node.cpu_millis - node.allocatable_cpu_millis),
            grouped(node.memory_mib - node.allocatable_memory_mib),
        );
        format!(
            "The system reserves about {cpu}m CPU and {memory} MiB of each node, which holds up to {} pods.",
            node.pods
        )
    }));
    lines.extend(estimate.addresses.as_ref().map(|addresses| format!("Addresses: {}", addresses.arithmetic())));
    stack(each(lines, muted))
}
