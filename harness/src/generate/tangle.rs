//! Faults in a document's lists that the reference plays: shared ids, names that are another's id, items out of order.

use serde_json::Value;

use super::dice::Dice;
use crate::awkward::{is_list_with_ids, places};

pub(super) fn tangle(dice: &Dice, document: &mut Value) {
    for list in places(document, is_list_with_ids).iter().filter(|_| dice.odd() && dice.chance(0.7))
    {
        let Some(Value::Array(items)) = document.pointer_mut(list) else { continue };
        let [one, other, ..] = dice.shuffled((0..items.len()).collect())[..] else { continue };
        let has_names = items[one].get("name").is_some();
        match dice.count(0..=5) {
            0 => items[one]["id"] = items[other]["id"].clone(),
            // Unlike the edit above, this one leaves no reference dangling.
            1 | 2 => {
                let mut twin = items[one].clone();
                twin["id"] = items[other]["id"].clone();
                items.insert(dice.count(0..=items.len()), twin);
            }
            3 if has_names => items[one]["name"] = items[other]["id"].clone(),
            4 if has_names => items[one]["name"] = items[other]["name"].clone(),
            _ => items.swap(one, other),
        }
    }
}
