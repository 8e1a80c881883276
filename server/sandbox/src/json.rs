//! Edits of JSON values that every imitation needs.

use serde_json::Value;

pub fn fill_absent(value: &mut Value, default: &Value) {
    if value.is_null() {
        *value = default.clone();
    } else if let (Some(entries), Some(defaults)) = (value.as_object_mut(), default.as_object()) {
        defaults.iter().for_each(|(key, default)| fill_absent(entries.entry(key).or_insert(Value::Null), default));
    }
}

pub fn drop_nulls(value: &mut Value) {
    if let Value::Object(entries) = value {
        entries.retain(|_, entry| !entry.is_null());
        entries.values_mut().for_each(drop_nulls);
    }
}
