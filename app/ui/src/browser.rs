//! The browser's own services.

use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{HtmlAnchorElement, HtmlElement, Storage};

pub fn storage() -> Option<Storage> {
    window().local_storage().ok().flatten()
}

pub fn stored(key: &str) -> Option<String> {
    storage()?.get_item(key).ok().flatten()
}

/// `false` if storage is full or switched off.
pub fn store(key: &str, value: &str) -> bool {
    storage().is_some_and(|storage| storage.set_item(key, value).is_ok())
}

pub fn forget(key: &str) {
    drop(storage().map(|storage| storage.remove_item(key)));
}

pub fn now() -> i64 {
    js_sys::Date::now() as i64
}

/// The time of day, with the date unless it is today.
pub fn spelled_time(millis: i64) -> String {
    let (then, today) = (js_sys::Date::new(&JsValue::from(millis as f64)), js_sys::Date::new_0());
    let time = format!("{:02}:{:02}", then.get_hours(), then.get_minutes());
    if then.to_date_string() == today.to_date_string() {
        return time;
    }
    format!("{}-{:02}-{:02} {time}", then.get_full_year(), then.get_month() + 1, then.get_date())
}

pub async fn copy(text: &str) -> bool {
    window().is_secure_context() && JsFuture::from(window().navigator().clipboard().write_text(text)).await.is_ok()
}

pub fn download(name: &str, text: &str) -> Option<()> {
    let blob = web_sys::Blob::new_with_str_sequence(&js_sys::Array::of1(&text.into())).ok()?;
    let link: HtmlAnchorElement = document().create_element("a").ok()?.unchecked_into();
    link.set_href(&web_sys::Url::create_object_url_with_blob(&blob).ok()?);
    link.set_download(name);
    link.click();
    web_sys::Url::revoke_object_url(&link.href()).ok()
}

pub fn find(selector: &str) -> Option<HtmlElement> {
    document().query_selector(selector).ok().flatten().map(JsCast::unchecked_into)
}

/// Once the page has caught up with its signals.
pub fn focus(selector: impl Into<String>) {
    let selector = selector.into();
    request_animation_frame(move || drop(find(&selector).map(|element| element.focus())));
}

/// For a new page or step: focusing alone would scroll the head of the page out of view.
pub fn start_at(selector: &'static str) {
    request_animation_frame(move || {
        drop(find(selector).map(|element| element.focus()));
        window().scroll_to_with_x_and_y(0.0, 0.0);
    });
}

pub fn set_title(title: &str) {
    document().set_title(&format!("{title} · Poolsmith"));
}
