//! What each place in a sample holds, and how closely it is compared.

use openbone_session::Json;
use serde::Serialize;

/// A kind of number in a sample, with its own tolerance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Quantity {
    /// A sample's `t`.
    Time,
    /// The `a`, `b`, `c` and `d` of a bone or a text.
    Matrix,
    /// The `x` and `y` of a bone or a text.
    Position,
    /// A colour channel.
    Color,
    /// A colour channel of a particle's vertex.
    VertexColor,
    /// A coordinate in a draw item, a mask or a bounding box.
    Vertex,
    /// A coordinate of a particle's vertex.
    ParticleVertex,
    /// A texture coordinate.
    Uv,
    /// A stroke's width, or a measure in a text's style.
    Size,
    /// An event's `time` or `float`.
    Event,
    /// A number in an audio command.
    Audio,
    /// A number in a state machine's report.
    Report,
}

impl Quantity {
    /// The largest error that the default level allows: upstream's, and their like for the detail fields.
    pub fn tolerance(self) -> f64 {
        match self {
            // Equal at four decimals.
            Self::Time => 5e-5,
            Self::Matrix | Self::Event | Self::Audio | Self::Report => 1e-4,
            Self::Position | Self::Vertex | Self::Uv | Self::Size => 1e-3,
            Self::Color | Self::VertexColor => 1.0 / 255.0,
            Self::ParticleVertex => 1e-2,
        }
    }

    /// Whether the reference holds it in a float32.
    pub fn is_float32(self) -> bool {
        matches!(self, Self::Vertex | Self::ParticleVertex | Self::Uv | Self::VertexColor)
    }

    /// Its name in reports.
    pub fn label(self) -> &'static str {
        match self {
            Self::Time => "time",
            Self::Matrix => "matrix a-d",
            Self::Position => "position",
            Self::Color => "colour",
            Self::VertexColor => "particle colour",
            Self::Vertex => "vertex",
            Self::ParticleVertex => "particle vertex",
            Self::Uv => "uv",
            Self::Size => "stroke or text size",
            Self::Event => "event",
            Self::Audio => "audio",
            Self::Report => "report",
        }
    }
}

/// A place in a sample. A list is the same place as its items, but for the two whose items differ by position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Field {
    Sample,
    Bones,
    Matrix,
    Draw,
    Stroke,
    Style,
    Event,
    /// Masks, and the bounds with their boxes.
    Polygons,
    /// Every number here and below is of this quantity.
    Numbers(Quantity),
    /// Names, indices and whatever is unknown: nothing here is rounded, or may differ.
    Discrete,
}

impl Field {
    /// The place of `key` in `object`, which is at this place.
    pub(crate) fn member(self, object: &Json, key: &str) -> Self {
        match (self, key) {
            (Self::Numbers(_), _) => self,
            (Self::Sample, "t") => Self::Numbers(Quantity::Time),
            (Self::Sample, "bones") => Self::Bones,
            (Self::Sample, "draw") => Self::Draw,
            (Self::Sample, "events") => Self::Event,
            (Self::Sample, "audio") => Self::Numbers(Quantity::Audio),
            (Self::Sample, "reports") => Self::Numbers(Quantity::Report),
            (Self::Sample, "masks" | "bounds") | (Self::Polygons, "boxes") => Self::Polygons,
            (Self::Draw, "vertices") if object.get("type") == Some(&"particles".into()) => {
                Self::Numbers(Quantity::ParticleVertex)
            }
            (Self::Draw, "vertices") | (Self::Polygons, "vertices" | "aabb") => {
                Self::Numbers(Quantity::Vertex)
            }
            (Self::Draw, "uvs") => Self::Numbers(Quantity::Uv),
            (Self::Draw, "colors") => Self::Numbers(Quantity::VertexColor),
            (Self::Draw, "stroke") => Self::Stroke,
            (Self::Draw, "style") => Self::Style,
            (Self::Sample, "slots")
            | (Self::Draw, "color" | "dark")
            | (Self::Stroke, "color")
            | (Self::Style, "fill" | "outline") => Self::Numbers(Quantity::Color),
            (Self::Stroke, "width")
            | (Self::Style, "size" | "width" | "height" | "outlineWidth") => {
                Self::Numbers(Quantity::Size)
            }
            (Self::Style, "matrix") => Self::Matrix,
            (Self::Event, "time" | "float") => Self::Numbers(Quantity::Event),
            _ => Self::Discrete,
        }
    }

    /// The place of an item in the list at this place.
    pub(crate) fn item(self, index: usize) -> Self {
        match self {
            Self::Bones => Self::Matrix,
            Self::Matrix if index < 4 => Self::Numbers(Quantity::Matrix),
            Self::Matrix => Self::Numbers(Quantity::Position),
            _ => self,
        }
    }
}
