//! A DragonBones file with its names resolved, the same for every version and for `.dbbin`.
//!
//! All of it is in DragonBones' space: y points down, and angles are degrees clockwise. The readers
//! check every index, so nothing after them has to.

use std::collections::BTreeMap;
use std::sync::Arc;

use kurbo::{Affine, Point, Vec2};

pub(crate) struct File {
    pub name: String,
    /// Never empty.
    pub armatures: Vec<Armature>,
    /// Atlas descriptions that the skeleton file itself holds.
    pub atlases: Vec<serde_json::Value>,
}

#[derive(Default)]
pub(crate) struct Armature {
    pub name: String,
    /// Positive.
    pub frame_rate: f64,
    pub bones: Vec<Bone>,
    /// Every bone, after its parent and after the targets of its constraints.
    pub bone_order: Vec<usize>,
    pub ik: Vec<Ik>,
    pub physics: Vec<Physics>,
    /// Back to front.
    pub slots: Vec<Slot>,
    /// The default skin comes first. Never empty.
    pub skins: Vec<Skin>,
    pub clips: Vec<Clip>,
    /// What the armature plays when it is nested and told nothing else.
    pub default_clip: Option<usize>,
    /// These matter only if the armature is imported or nested in the one that is.
    pub warnings: Vec<String>,
    /// Likewise, why it could not be read. Then it has nothing but its name.
    pub refusal: Option<crate::Error>,
}

impl Armature {
    pub fn find_clip(&self, name: &str) -> Option<usize> {
        self.clips.iter().position(|clip| clip.name == name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Transform {
    pub position: Vec2,
    /// The direction of the x axis.
    pub rotation: f64,
    /// How much further the y axis is turned.
    pub skew: f64,
    pub scale: Vec2,
}

impl Transform {
    pub const IDENTITY: Self =
        Self { position: Vec2::ZERO, rotation: 0.0, skew: 0.0, scale: Vec2::new(1.0, 1.0) };

    pub fn matrix(&self) -> Affine {
        let direction = |degrees: f64| Vec2::from_angle(degrees.to_radians());
        let x = direction(self.rotation);
        let y = if self.skew == 0.0 { x } else { direction(self.rotation + self.skew) };
        let (x, y) = (x * self.scale.x, y.turn_90() * self.scale.y);
        Affine::new([x.x, x.y, y.x, y.y, self.position.x, self.position.y])
    }
}

pub(crate) struct Bone {
    pub name: String,
    pub parent: Option<usize>,
    pub length: f64,
    pub transform: Transform,
    pub inherits: Inherits,
    pub follows: Option<Follow>,
}

/// A transform constraint on one bone. Each part is an offset from the target, and a weight.
#[derive(Clone, Copy)]
pub(crate) struct Follow {
    pub target: usize,
    /// The target's transform is taken in its parent's space.
    pub local: bool,
    pub position: (Vec2, f64),
    pub rotation: (f64, f64),
    pub scale: (Vec2, f64),
}

pub(crate) struct Physics {
    pub name: String,
    pub bone: usize,
    /// With `rotate` and `scale`, how much of each effect is used.
    pub translate: Vec2,
    pub rotate: f64,
    pub scale: f64,
    /// Positive.
    pub fps: f64,
    pub inertia: f64,
    pub strength: f64,
    /// The share of the velocity that each step takes away.
    pub damping: f64,
    pub mass: f64,
    /// Wind and gravity.
    pub force: Vec2,
    pub weight: f64,
}

#[derive(Clone, Copy)]
pub(crate) struct Inherits {
    pub translation: bool,
    pub rotation: bool,
    pub scale: bool,
    pub reflection: bool,
}

pub(crate) struct Ik {
    pub name: String,
    pub root: usize,
    /// The second bone of a chain of two: a child of `root`.
    pub tip: Option<usize>,
    pub target: usize,
    pub bend_positive: bool,
    pub weight: f64,
}

pub(crate) struct Slot {
    pub name: String,
    pub bone: usize,
    /// An index into the skin's displays. One past their end means the last.
    pub display: Option<usize>,
    /// Multipliers for red, green, blue and alpha.
    pub color: [f64; 4],
    /// OpenBone's name for the blend mode.
    pub blend: &'static str,
}

pub(crate) struct Skin {
    pub name: String,
    /// By slot. A slot that a skin does not list has the default skin's displays.
    pub displays: BTreeMap<usize, Vec<Option<Display>>>,
}

pub(crate) struct Display {
    pub name: String,
    /// The atlas region or the armature that it shows.
    pub path: String,
    pub transform: Transform,
    pub kind: DisplayKind,
}

pub(crate) enum DisplayKind {
    /// `pivot` is a fraction of the untrimmed image's size.
    Image {
        pivot: Vec2,
        /// Unless this is 0, the image is not drawn, and masks that many slots in front of its own.
        masks: usize,
    },
    /// Linked meshes share one `geometry`.
    Mesh {
        geometry: Arc<Geometry>,
        deforms: bool,
    },
    /// `plays` names the clips that it starts whenever it appears.
    Armature {
        plays: Vec<String>,
    },
    BoundingBox {
        outline: Vec<Point>,
    },
}

pub(crate) struct Geometry {
    /// Tells the meshes of one armature apart.
    pub id: usize,
    pub vertices: Vec<Point>,
    /// Fractions of the packed region, one for each vertex.
    pub uvs: Vec<Point>,
    pub triangles: Vec<usize>,
    /// One list for each vertex. With these, `vertices` and the display's transform are unused.
    pub weights: Option<Vec<Vec<Influence>>>,
}

impl Geometry {
    /// The length of a deform key: an offset for each influence, or else for each vertex.
    pub fn deform_len(&self) -> usize {
        2 * self.weights.as_ref().map_or(self.vertices.len(), |w| w.iter().map(Vec::len).sum())
    }
}

pub(crate) struct Influence {
    pub bone: usize,
    pub weight: f64,
    /// In the bone's space.
    pub position: Point,
    /// Takes an offset, as a JSON file's deform keys give it, to the bone's space.
    pub from_mesh: Affine,
}

#[derive(Default)]
pub(crate) struct Clip {
    pub name: String,
    pub frames: u32,
    /// 0 is for ever.
    pub play_times: u32,
    /// How many times longer than its frames the clip lasts. Positive.
    pub scale: f64,
    /// Seconds.
    pub fade_in: f64,
    /// Changes to the setup pose, by bone.
    pub bones: BTreeMap<usize, Vec<(BoneChannel, Tweened)>>,
    /// By slot.
    pub displays: BTreeMap<usize, Timeline<Option<usize>>>,
    /// By slot.
    pub colors: BTreeMap<usize, Tweened>,
    /// By slot and [`Geometry::id`].
    pub deforms: BTreeMap<(usize, usize), Tweened>,
    /// By constraint: 1 for a positive bend or else 0, and the weight.
    pub ik: BTreeMap<usize, Tweened>,
    /// Every slot, back to front, or none for the setup order.
    pub z_order: Option<Timeline<Vec<usize>>>,
    /// In the order of their frames.
    pub actions: Vec<(u32, Action)>,
}

/// Each holds two numbers a key.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BoneChannel {
    Translate,
    /// Rotation and skew.
    Rotate,
    Scale,
}

/// A timeline whose keys all hold as many numbers.
pub(crate) type Tweened = Timeline<Vec<f64>>;

pub(crate) struct Timeline<T> {
    /// Never empty. The first is on frame 0, and the frames rise strictly.
    pub keys: Vec<Key<T>>,
    /// How many times slower than its clip it runs. Positive.
    pub scale: f64,
    /// How far ahead of its clip it starts, as a fraction of the clip.
    pub offset: f64,
    /// The values are angles, and the last key returns to the first by the shorter way.
    pub closes_short: bool,
}

pub(crate) struct Key<T> {
    pub frame: u32,
    pub tween: Tween,
    pub value: T,
}

/// How a key moves to the next. A number is the easing's strength, where 0 is linear.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Tween {
    Hold,
    Linear,
    In(f64),
    Out(f64),
    InOut(f64),
    /// DragonBones plays a curve as straight lines between evenly spaced `samples`, which leave out
    /// the 0 and the 1 at its ends. `handles` are known for a single Bézier segment in a JSON file.
    Curve {
        samples: Arc<[f64]>,
        handles: Option<[f64; 4]>,
    },
}

#[derive(Clone)]
pub(crate) struct Action {
    pub kind: ActionKind,
    pub name: String,
    pub bone: Option<usize>,
    pub slot: Option<usize>,
    pub ints: Vec<f64>,
    pub floats: Vec<f64>,
    pub strings: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum ActionKind {
    /// Starts a clip: in the armature nested on the slot or bone, or else in this one.
    Play,
    Event,
    Sound,
}

/// `degrees` as the same direction in (-180, 180].
pub(crate) fn wrap_degrees(degrees: f64) -> f64 {
    180.0 - (180.0 - degrees).rem_euclid(360.0)
}

/// `matrix` without its translation, to apply to offsets.
pub(crate) fn linear(matrix: Affine) -> Affine {
    matrix.with_translation(Vec2::ZERO)
}

/// The inverse of `matrix`, unless it flattens the plane.
pub(crate) fn inverse(matrix: Affine) -> Option<Affine> {
    (matrix.determinant().abs() > 1e-9).then(|| matrix.inverse())
}

/// Where `matrix` takes the x axis and the y axis.
pub(crate) fn axes(matrix: Affine) -> [Vec2; 2] {
    let [a, b, c, d, ..] = matrix.as_coeffs();
    [Vec2::new(a, b), Vec2::new(c, d)]
}
