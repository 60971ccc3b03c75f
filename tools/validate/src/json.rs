//! Unchecked JSON.

use serde_json::Value;

/// The items of a list, and none of anything else.
pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
