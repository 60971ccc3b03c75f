//! The format's words for constraints and their values.

/// The type of a constraint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ConstraintKind {
    /// Points one or two bones at a target.
    Ik,
    /// Has bones copy or follow a target.
    Transform,
    /// Strings bones along a path.
    Path,
    /// Lets a bone lag and swing.
    Physics,
}

impl ConstraintKind {
    /// All of them, in the order in which they are solved unless the document gives another.
    pub const ALL: [Self; 4] = [Self::Ik, Self::Transform, Self::Path, Self::Physics];

    /// The format's words for [all of them](Self::ALL), which are also the keys of their lists in a skeleton.
    pub const NAMES: [&str; 4] = ["ik", "transform", "path", "physics"];

    /// The format's word for it.
    pub const fn as_str(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// The kind that the format has this word for.
    pub fn named(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.as_str() == word)
    }

    /// The format's words for the [properties](Self::properties) of the kind with this name. None for any other name.
    pub fn property_names(kind: &str) -> Vec<&'static str> {
        let properties = Self::named(kind).map_or(&[][..], Self::properties);
        properties.iter().map(|property| property.as_str()).collect()
    }

    /// The values of such a constraint that can change while it plays.
    pub fn properties(self) -> &'static [ConstraintProperty] {
        use ConstraintProperty::*;
        match self {
            Self::Ik => &[Mix, Softness, Bend, Stretch, Compress],
            Self::Transform => &[Mix, MixRotate, MixTranslate, MixScale, MixShear],
            Self::Path => &[Position, Spacing, MixRotate, MixX, MixY],
            Self::Physics => &[Mix, Inertia, Strength, Damping, Mass, Gravity, Wind],
        }
    }
}

/// A value of a constraint that timelines, bindings and the host can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ConstraintProperty {
    /// How much of its effect it has, from 0 to 1.
    Mix,
    /// The distance before full reach at which an IK chain starts to ease.
    Softness,
    /// Above 0, an IK chain bends as with `bendPositive`, and otherwise the other way.
    Bend,
    /// Above 0, IK lengthens bones to reach the target.
    Stretch,
    /// Above 0, IK shortens a single bone to end on the target.
    Compress,
    /// The mix of rotation.
    MixRotate,
    /// The mix of position.
    MixTranslate,
    /// The mix of scale.
    MixScale,
    /// The mix of shear.
    MixShear,
    /// Where on a path the first bone is.
    Position,
    /// The gap between bones on a path.
    Spacing,
    /// The mix of x on a path.
    MixX,
    /// The mix of y on a path.
    MixY,
    /// How much of a bone's movement its mass stays behind by, from 0 to 1.
    Inertia,
    /// How hard the spring pulls back.
    Strength,
    /// How fast a swing dies down.
    Damping,
    /// What the strength is divided by.
    Mass,
    /// The acceleration down the skeleton's y axis.
    Gravity,
    /// The acceleration along the skeleton's x axis.
    Wind,
}

impl ConstraintProperty {
    /// In the order of the variants.
    pub(crate) const WORDS: &[(&str, Self)] = &[
        ("mix", Self::Mix),
        ("softness", Self::Softness),
        ("bend", Self::Bend),
        ("stretch", Self::Stretch),
        ("compress", Self::Compress),
        ("mixRotate", Self::MixRotate),
        ("mixTranslate", Self::MixTranslate),
        ("mixScale", Self::MixScale),
        ("mixShear", Self::MixShear),
        ("position", Self::Position),
        ("spacing", Self::Spacing),
        ("mixX", Self::MixX),
        ("mixY", Self::MixY),
        ("inertia", Self::Inertia),
        ("strength", Self::Strength),
        ("damping", Self::Damping),
        ("mass", Self::Mass),
        ("gravity", Self::Gravity),
        ("wind", Self::Wind),
    ];

    /// The format's word for it.
    pub fn as_str(self) -> &'static str {
        Self::WORDS[self as usize].0
    }

    /// Whether it is on above 0 and off otherwise, and so cannot be blended.
    pub(crate) fn is_switch(self) -> bool {
        matches!(self, Self::Bend | Self::Stretch | Self::Compress)
    }
}
