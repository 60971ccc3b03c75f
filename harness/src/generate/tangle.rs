//! Faults in a document's lists that the reference plays: shared ids, names that are another's id, items out of order.

use serde_json::Value;

use super::dice::Dice;

/// The lists whose items have an id and a name.
const LISTS: &[&str] = &[
    "/skeleton/bones",
    "/skeleton/bones",
    "/skeleton/slots",
    "/skeleton/slots",
    "/skeleton/skins",
    "/skeleton/ik",
    "/skeleton/transform",
    "/skeleton/path",
    "/skeleton/physics",
    "/images",
    "/atlas/pages",
    "/events",
    "/animations",
    "/scripts",
    "/audio/assets",
    "/audio/buses",
    "/audio/sounds",
    "/stateMachines",
    "/stateMachines/0/inputs",
    "/stateMachines/0/layers",
    "/stateMachines/0/layers/0/states",
    "/stateMachines/0/listeners",
];

pub(super) fn tangle(dice: &Dice, document: &mut Value) {
    for list in LISTS.iter().filter(|_| dice.odd() && dice.chance(0.4)) {
        let Some(Value::Array(items)) = document.pointer_mut(list) else { continue };
        let [one, other, ..] = dice.shuffled((0..items.len()).collect())[..] else { continue };
        match dice.count(0..=3) {
            0 => items[one]["id"] = items[other]["id"].clone(),
            1 => items[one]["name"] = items[other]["id"].clone(),
            2 => items[one]["name"] = items[other]["name"].clone(),
            _ => items.swap(one, other),
        }
    }
}
