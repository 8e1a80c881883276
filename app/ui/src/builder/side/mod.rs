//! What stays in view beside the form.

mod estimates;
mod export;
mod yaml;

use super::state::Builder;
use leptos::prelude::AnyView;

pub fn side(builder: Builder) -> Vec<AnyView> {
    vec![estimates::estimates(builder), export::export(builder)]
}
