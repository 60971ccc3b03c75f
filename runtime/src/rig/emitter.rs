//! The settings of a particles attachment.

use super::atlas::{Face, QUAD_UVS};
use super::read::Result;
use super::skeleton::Blend;
use super::skin::SkinReader;
use super::verbatim::Verbatim;
use crate::format::{Node, Value};
use crate::ids::FaceId;
use crate::math::TO_RADIANS;
use crate::{Color, Limit, js};

/// The seconds of one simulation step.
pub(crate) const STEP: f64 = 1.0 / 60.0;
/// A frame simulates at most this many steps. The rest of a long one is dropped.
pub(crate) const MAX_STEPS: u8 = 30;
/// An emitter draws only its oldest particles beyond this many, which is as far as 16-bit indices go.
const MAX_QUADS: usize = 16_383;
const MAX_PREWARM_STEPS: u16 = 600;

/// Each particle draws its own value from between these two. With a first of NaN, it takes that and draws nothing.
pub(crate) type Range = [f64; 2];

#[derive(Debug)]
pub(crate) struct EmitterSettings {
    pub emitting: bool,
    pub rate: f64,
    pub bursts: Vec<Burst>,
    pub max_particles: f64,
    pub duration: f64,
    pub looping: bool,
    /// The steps that the emitter takes ahead of its first.
    pub prewarm_steps: u16,
    pub seed: u32,

    pub shape: EmitterShape,
    pub position: [f64; 2],
    /// In radians, with its sine and cosine in `turn`.
    pub direction: f64,
    pub turn: (f64, f64),
    /// How far a particle may stray from `direction` to either side, in radians.
    pub spread: f64,
    /// Whether particles move with the bone after their birth.
    pub is_local: bool,

    pub lifetime: Range,
    pub speed: Range,
    pub start_size: Range,
    pub end_size: Range,
    pub start_rotation: Range,
    pub end_rotation: Range,
    pub angular_velocity: Range,
    pub gravity: f64,
    /// What one step leaves of the velocity.
    pub damping: f64,

    /// Sorted by time, and never empty.
    pub gradient: Vec<Stop>,
    pub blend: Blend,
    /// For sparks, the seconds of travel by which they are drawn out.
    pub streak: Option<f64>,
    /// That of one quad, without indices. None when the image is missing.
    pub face: Option<FaceId>,
    /// The most particles that it draws.
    pub quads: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Burst {
    pub time: f64,
    pub count: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum EmitterShape {
    Point,
    Circle { radius: f64 },
    Box { width: f64, height: f64 },
    Cone { radius: f64 },
}

/// The colour at one fraction of a particle's life.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stop {
    pub t: f64,
    pub color: Color,
}

impl<'a> SkinReader<'a, '_> {
    /// The format gives every field of an emitter a default.
    pub(super) fn emitter(&mut self, node: Node<'a>) -> Result<EmitterSettings> {
        probed!(super::marks::emitter(node));
        let number = |key, default| node.get(key).number_or(default);
        let flag =
            |key, default| if node.get(key).is_absent() { default } else { node.get(key).flag() };
        let range = |key, default| read_range(node.get(key), default);

        let max_particles = number("maxParticles", 200.0)?;
        let capacity = max_particles.ceil() as usize;
        node.get("maxParticles").within(Limit::Particles, self.limits.particles, capacity)?;
        // Fractional counts round up twice, once for bursts and once for the stream.
        let quads = capacity.saturating_add(1).min(MAX_QUADS);

        let bursts = node.get("bursts");
        bursts.within(Limit::Bursts, self.limits.bursts, bursts.list()?.len())?;
        let direction = number("rotation", 90.0)? * TO_RADIANS;
        let drag = number("drag", 0.0)?;
        let (duration, looping) = (number("duration", 1.0)?, flag("loop", true));
        let cycle_steps = ((duration / STEP - 1e-6).ceil() as u16).min(MAX_PREWARM_STEPS);
        rule!("particles.prewarm", degenerate if flag("prewarm", false) && duration <= 0.0);
        let look = node.get("look").text()?;
        let blend = Blend::read(node.get("blend"))?;
        self.verbatim.extend(Verbatim::unless_word("/blend", node.get("blend"), blend.as_str()));
        Ok(EmitterSettings {
            emitting: flag("emitting", true),
            rate: number("rate", 20.0)?,
            bursts: bursts.map_objects(read_burst)?,
            max_particles,
            duration,
            looping,
            prewarm_steps: if looping && flag("prewarm", false) { cycle_steps } else { 0 },
            seed: js::to_uint32(number("seed", 1.0)?),
            shape: match node.get("shape").text()? {
                "circle" => EmitterShape::Circle { radius: number("radius", 10.0)? },
                "box" => EmitterShape::Box {
                    width: number("width", 40.0)?,
                    height: number("height", 40.0)?,
                },
                "cone" => EmitterShape::Cone { radius: number("radius", 10.0)? },
                _ => EmitterShape::Point,
            },
            position: [number("x", 0.0)?, number("y", 0.0)?],
            direction,
            turn: js::sin_cos(direction),
            spread: number("angle", 30.0)? / 2.0 * TO_RADIANS,
            is_local: node.get("space").text()? == "local",
            lifetime: range("lifetime", [0.8, 1.2])?,
            speed: range("speed", [80.0, 120.0])?,
            start_size: range("startSize", [10.0, 14.0])?,
            end_size: range("endSize", [2.0, 4.0])?,
            start_rotation: range("startRotation", [0.0, 0.0])?,
            end_rotation: range("endRotation", [0.0, 0.0])?,
            angular_velocity: range("angularVelocity", [0.0, 0.0])?,
            gravity: number("gravity", 0.0)?,
            damping: if drag > 0.0 { js::exp(-drag * STEP) } else { 1.0 },
            gradient: read_gradient(node.get("colors"))?,
            blend,
            streak: (look == "spark").then(|| number("stretch", 0.05)).transpose()?,
            face: self.particle_face(node, look)?,
            quads,
        })
    }

    fn particle_face(&mut self, node: Node<'a>, look: &str) -> Result<Option<FaceId>> {
        let textured = |texture| self.atlas.textured(Some(texture), &QUAD_UVS, Vec::new());
        rule!("particles.texture");
        rule!("particles.texture", if look == "image");
        rule!("particles.texture", if look == "square");
        rule!("particles.texture", if look == "spark");
        let face = match look {
            "image" => self.atlas.image_ids.resolve(node.get("image"))?.map(textured),
            "square" => Some(self.atlas.solid(&QUAD_UVS, Vec::new())),
            _ => Some(textured(self.atlas.particle_dot())),
        };
        Ok(face.map(|face| self.atlas.add(Face { is_particle: true, ..face })))
    }
}

/// The reference indexes whatever it finds, so an end that is missing is NaN, and a single number has neither.
fn read_range(node: Node<'_>, default: Range) -> Result<Range> {
    match node.value() {
        Value::Absent | Value::Null => Ok(default),
        Value::Number(_) => Ok([f64::NAN; 2]),
        _ => {
            let ends = node.numbers()?;
            Ok([0, 1].map(|end| ends.get(end).copied().unwrap_or(f64::NAN)))
        }
    }
}

fn read_burst(node: Node<'_>) -> Result<Burst> {
    let [time, count] = node.numbers_at(["time", "count"])?;
    Ok(Burst { time, count })
}

fn read_gradient(list: Node<'_>) -> Result<Vec<Stop>> {
    let opaque = Stop { t: 0.0, color: Color::WHITE };
    if list.is_absent() {
        return Ok(vec![opaque, Stop { t: 1.0, color: Color { a: 0.0, ..Color::WHITE } }]);
    }
    let mut stops =
        list.sorted_by("t", |t, stop| Ok(Stop { t, color: stop.get("color").color()? }))?;
    rule!("particles.color", if !list.ascends_by("t"));
    rule!("particles.color", if stops.is_empty());
    if stops.is_empty() {
        stops.push(opaque);
    }
    Ok(stops)
}
