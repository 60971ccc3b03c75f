//! The overlay that shows a skeleton's bones.

use openbone_runtime::scene::premultiplied;
use openbone_runtime::{Blend, Color, Instance, ScriptHost};
use tiny_skia_path::{LineJoin, Path, PathBuilder, Stroke};

use crate::raster::{self, Layer, Paint, Painter};
use crate::{Frame, View};

const BODY: Color = Color { r: 0.45, g: 0.95, b: 1.0, a: 0.55 };
const JOINT: Color = Color::WHITE;
const EDGE: Color = Color { r: 0.0, g: 0.1, b: 0.2, a: 0.9 };
/// In pixels, whatever the view's scale.
const JOINT_RADIUS: f32 = 3.0;
const MAX_HALF_WIDTH: f32 = 6.0;

/// Draws each active bone over `frame`, as a kite from its origin to its tip.
pub fn draw_bones<H: ScriptHost>(frame: &mut Frame, instance: &Instance<H>, view: &View) {
    let pen = Stroke { line_join: LineJoin::Round, ..Stroke::default() };
    let mut painter = Painter::new(frame);
    let mut push = |path: Option<Path>, color| {
        let edge = path.as_ref().and_then(|path| path.stroke(&pen, 1.0));
        for (path, color) in [(path, color), (edge, EDGE)] {
            let Some(path) = path else { continue };
            let paint = Paint::Path { path, color: premultiplied(color) };
            painter.push(Layer { paint, blend: Blend::Normal, mask: None });
        }
    };
    for (bone, info) in instance.bones().zip(instance.rig().bones()).filter(|(bone, _)| bone.active)
    {
        let world = bone.world;
        let along =
            |d: f64| view.to_pixels(world.x + world.a * d, world.y + world.c * d).map(|v| v as f32);
        let origin = along(0.0);
        push(kite(origin, along(info.length)), BODY);
        push(PathBuilder::from_circle(origin[0], origin[1], JOINT_RADIUS), JOINT);
    }
    painter.flush();
}

fn kite(origin @ [x, y]: [f32; 2], tip: [f32; 2]) -> Option<Path> {
    let (dx, dy) = (tip[0] - x, tip[1] - y);
    let length = (dx * dx + dy * dy).sqrt();
    if length < JOINT_RADIUS {
        return None;
    }
    let spread = (MAX_HALF_WIDTH / length).min(0.15);
    let side = |sign: f32| [x + dx * 0.2 - dy * spread * sign, y + dy * 0.2 + dx * spread * sign];
    raster::polygons([[origin, side(1.0), tip, side(-1.0)]])
}
