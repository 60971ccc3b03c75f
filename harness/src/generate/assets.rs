//! Images, the atlas, fonts, events and audio.

use serde_json::{Value, json};

use super::cast::Cast;
use super::dice::Dice;

pub(super) fn images(dice: &Dice, cast: &Cast) -> Vec<Value> {
    cast.images.iter().map(|id| image(dice, id, 64)).collect()
}

fn image(dice: &Dice, id: &str, longest: usize) -> Value {
    let side = || dice.or_odd(dice.count(longest / 2..=longest), &[1, 0]);
    json!({"id": id, "name": dice.name(id), "src": format!("{id}.png"), "width": side(), "height": side()})
}

pub(super) fn atlas(dice: &Dice, cast: &Cast) -> Value {
    let pages = dice.some(1..=2, |index| format!("page{index}"));
    let mut atlas = json!({
        "pages": pages.iter().map(|id| image(dice, id, 300)).collect::<Vec<_>>(),
        "regions": dice.some(1..=4, |_| region(dice, cast, &pages)),
        "padding": 2,
    });
    let white =
        json!({"page": dice.id(&pages), "x": dice.count(0..=99), "y": 7, "width": 3, "height": 4});
    dice.add(&mut atlas, 0.6, [("white", white)]);
    dice.add(
        &mut atlas,
        0.2,
        [("premultipliedAlpha", json!(true)), ("filterMin", json!("mipmap"))],
    );
    atlas
}

fn region(dice: &Dice, cast: &Cast, pages: &[String]) -> Value {
    let [width, height] = [(); 2].map(|()| dice.or_odd(dice.count(8..=48), &[0, 1]));
    let trimmed = dice.flip();
    let [left, top, right, bottom] = [(); 4].map(|()| if trimmed { dice.count(0..=12) } else { 0 });
    let mut region = json!({
        "image": dice.id(&cast.images),
        "page": dice.id(pages),
        "x": dice.count(0..=100),
        "y": dice.count(0..=100),
        "width": width,
        "height": height,
        "offsetX": left,
        "offsetY": top,
        "originalWidth": left + width + right,
        "originalHeight": top + height + bottom,
    });
    let corners = dice.or_odd(dice.count(3..=6), &[0, 2]);
    let polygon: Vec<_> = (0..2 * corners).map(|_| dice.between(0.0, 48.0)).collect();
    dice.add(
        &mut region,
        0.35,
        [("rotated", json!(dice.chance(0.9))), ("polygon", json!(polygon))],
    );
    dice.add(&mut region, 0.05, [("empty", json!(true))]);
    region
}

pub(super) fn fonts() -> Value {
    json!([{"id": "font", "name": "Serif", "family": "Serif", "src": "serif.ttf", "weight": 700}])
}

pub(super) fn events(dice: &Dice, cast: &Cast) -> Vec<Value> {
    let event = |id: &String| {
        let mut event = json!({"id": id, "name": dice.name(&format!("{id}!"))});
        dice.add(&mut event, 1.0, payload(dice));
        if !cast.sounds.is_empty() {
            dice.add(
                &mut event,
                0.6,
                [("audio", json!(cast.sound(dice))), ("volume", json!(dice.mix()))],
            );
        }
        event
    };
    cast.events.iter().map(event).collect()
}

/// The three values that an event carries.
pub(super) fn payload(dice: &Dice) -> [(&'static str, Value); 3] {
    [
        ("int", json!(dice.or_odd(dice.count(0..=9) as f64, &[-3.0, 2.5, 5e9]))),
        ("float", json!(dice.coordinate())),
        ("string", json!(dice.name("left"))),
    ]
}

pub(super) fn audio(dice: &Dice, cast: &Cast) -> Value {
    let asset = |id: &String| {
        let duration = dice.pick(&[0.0, 0.1, dice.between(0.0, 1.5)]);
        json!({"id": id, "name": dice.name(id), "src": format!("{id}.wav"), "duration": duration})
    };
    let bus = |id: &String| {
        let name = dice.name(dice.pick(&["sfx", "music"]));
        json!({"id": id, "name": name, "volume": dice.mix(), "muted": dice.chance(0.2)})
    };
    let sound = |id: &String| {
        json!({
            "id": id,
            "name": dice.name(id),
            "asset": dice.id(&cast.audio_assets),
            "bus": cast.bus(dice),
            "volume": dice.mix(),
            "rate": rate(dice),
            "loop": dice.flip(),
            "fadeIn": dice.fade(),
            "fadeOut": dice.fade(),
        })
    };
    json!({
        "master": dice.mix(),
        "muted": dice.chance(0.15),
        "assets": cast.audio_assets.iter().map(asset).collect::<Vec<_>>(),
        "buses": cast.buses.iter().map(bus).collect::<Vec<_>>(),
        "sounds": cast.sounds.iter().map(sound).collect::<Vec<_>>(),
    })
}

/// A sound's playback rate.
pub(super) fn rate(dice: &Dice) -> f64 {
    dice.or_odd(dice.pick(&[1.0, dice.between(0.5, 2.0)]), &[0.0, -1.0])
}
