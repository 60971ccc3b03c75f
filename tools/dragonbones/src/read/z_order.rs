//! The order of slots under z-order keys.
//!
//! The editor exports keys that send a slot to a place that does not exist, or two slots to one place. The official runtime
//! plays them, so they are read as it reads them.

use super::Field;
use crate::model::Timeline;
use crate::report::Result;

/// The slot in each place, as a `.dbbin` stores it, from pairs of a slot and how many places it goes forward.
///
/// The other slots fill the gaps from the front. A gap that is left over names the first slot.
pub(super) fn from_moves(moves: Field, slots: usize) -> Result<Vec<usize>> {
    let pairs: Vec<Field> = moves.items()?.collect();
    if pairs.is_empty() {
        return Ok(Vec::new());
    }
    let (mut places, mut moved) = (vec![None; slots], vec![false; slots]);
    for pair in pairs.chunks_exact(2) {
        let slot = pair[0].index(slots)?;
        let place = slot as f64 + pair[1].number_or(0.0)?;
        if let Some(holder) = places.get_mut(place as usize).filter(|_| place >= 0.0) {
            *holder = Some(slot);
        }
        moved[slot] = true;
    }
    let mut rest = (0..slots).filter(|&slot| !moved[slot]);
    let filled = places.into_iter().rev().map(|slot| slot.or_else(|| rest.next_back()));
    let mut filled: Vec<usize> = filled.map(|slot| slot.unwrap_or(0)).collect();
    filled.reverse();
    Ok(filled)
}

/// Makes each key list every slot once. A slot that a key names twice has the later place, and one that it does not name keeps
/// the place that it had.
pub(super) fn complete(timeline: &mut Timeline<Vec<usize>>, slots: usize) {
    let mut places: Vec<usize> = (0..slots).collect();
    for order in timeline.keys.iter_mut().map(|key| &mut key.value) {
        if order.is_empty() {
            places = (0..slots).collect();
            continue;
        }
        order.iter().enumerate().for_each(|(place, &slot)| places[slot] = place);
        *order = (0..slots).collect();
        order.sort_by_key(|&slot| places[slot]);
    }
}
