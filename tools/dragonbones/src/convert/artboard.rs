//! An artboard that fits the rig.

use kurbo::{Point, Rect};
use openbone_runtime::{Instance, Rig};
use serde_json::Value;

use crate::report::{Error, Result};

/// How many poses of each animation are looked at. The margin covers what happens between them.
const POSES: u32 = 32;
const MARGIN: f64 = 8.0;

/// Sizes the artboard of `document`, whose `rig` this is, around all that its animations draw.
pub(super) fn fit(document: &mut Value, rig: &Rig) -> Result<()> {
    let mut bounds = None;
    let mut instance = Instance::new(rig);
    instance.advance(0.0).map_err(Error::new)?;
    include(&mut bounds, &mut instance);
    for animation in rig.animations() {
        instance.clear_tracks();
        instance.play(animation.name, false).map_err(Error::new)?;
        for pose in 0..=POSES {
            let step = if pose == 0 { 0.0 } else { animation.duration / f64::from(POSES) };
            instance.advance(step).map_err(Error::new)?;
            instance.drain_events().for_each(drop);
            include(&mut bounds, &mut instance);
        }
    }

    let bounds = bounds.unwrap_or(Rect::ZERO).inflate(MARGIN, MARGIN).expand();
    document["width"] = bounds.width().into();
    document["height"] = bounds.height().into();
    document["originX"] = (0.0 - bounds.x0).into();
    document["originY"] = bounds.y1.into();
    Ok(())
}

fn include(bounds: &mut Option<Rect>, instance: &mut Instance) {
    for item in instance.draw_list().iter() {
        for point in item.vertices().iter().map(|&[x, y]| Point::new(x.into(), y.into())) {
            if point.is_finite() {
                *bounds =
                    Some(bounds.map_or(Rect::from_points(point, point), |b| b.union_pt(point)));
            }
        }
    }
}
