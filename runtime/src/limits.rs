//! Caps on what a document may ask for.

/// Caps that keep a hostile or broken document from exhausting time or memory.
///
/// The defaults lie far above real files. Below them, every result is the reference's, to the bit.
///
/// ```
/// use openbone_runtime::Limits;
///
/// let mut limits = Limits::default();
/// limits.file_bytes = 1 << 20;
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The size of a file. A value above 1 GiB has no effect.
    pub file_bytes: usize,
    /// How deep arrays and objects nest. A value above 1,000 has no effect.
    pub nesting: usize,
    /// The numbers, strings and other values in a file. Each takes 24 bytes in memory, and as little as one on disk.
    /// Each distinct key counts as 8 more.
    pub values: usize,
    /// The total length of a binary file's strings, each counted as often as it is used.
    pub expanded_string_bytes: usize,
    /// The particles that can live at once: the largest `maxParticles` of each slot, added up.
    pub particles: usize,
    /// The bursts that one emitter lists.
    pub bursts: usize,
    /// The work of all emitters in their longest frame, prewarming included. In each simulation step, every particle and
    /// every burst counts once, and a birth 20 times.
    pub particle_work: usize,
    /// The events, sounds and reports of one step. What a script passes counts once more for every 256 bytes.
    pub events_per_step: usize,
    /// The points of one shape or clipping polygon, which loading has to triangulate.
    pub polygon_points: usize,
    /// The squares of those polygons' numbers of points, added up. That is what self-intersecting ones take to triangulate.
    pub polygon_work: usize,
    /// The vertices of one mesh. Indices have 16 bits, so a value above 65,535 has no effect.
    pub mesh_vertices: usize,
    /// The placeholders of all texts. Every `{` counts as one.
    pub placeholders: usize,
    /// The vertices of one frame, if every slot showed its largest attachment. A weighted vertex counts once a bone,
    /// and a text's placeholder as a vertex.
    pub frame_vertices: usize,
    /// The work that shared parts multiply in one frame: the keyed values of each layer's and slider's animation, the
    /// chords of each path constraint's path, the vertices of each listener's hit area, each transform constraint's
    /// mappings for each of its bones, and the bones that constraints cause to be computed again, all added up.
    pub frame_work: usize,
    /// The playing sounds that an instance keeps track of. Beyond this many it lets go of the older half, stops
    /// those of them that loop, and `advance` returns [`Error::Limit`](crate::Error::Limit).
    pub voices: usize,
    /// How many events, audio commands or reports wait for a host that does not drain them. Beyond this many of one
    /// kind, the next step drops the oldest, and [reports](crate::Report::Dropped) that.
    pub backlog: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            file_bytes: 64 << 20,
            nesting: 100,
            values: 5_000_000,
            expanded_string_bytes: 128 << 20,
            particles: 250_000,
            bursts: 10_000,
            particle_work: 200_000_000,
            events_per_step: 100_000,
            polygon_points: 5_000,
            polygon_work: 100_000_000,
            mesh_vertices: 65_535,
            placeholders: 250_000,
            frame_vertices: 8_000_000,
            frame_work: 8_000_000,
            voices: 4_096,
            backlog: 4_096,
        }
    }
}

impl Limits {
    pub(crate) fn indexable_vertices(&self) -> usize {
        self.mesh_vertices.min(u16::MAX.into())
    }
}

macro_rules! limits {
    ($($variant:ident $name:ident,)*) => {
        /// One of the [`Limits`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Limit {
            $(#[doc = concat!("[`Limits::", stringify!($name), "`]")] $variant,)*
            /// The fixed limit on the texts of one frame.
            TextBytes,
        }

        impl Limit {
            /// The field of [`Limits`], or `text_bytes`.
            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($name),)*
                    Self::TextBytes => "text_bytes",
                }
            }
        }
    };
}

limits! {
    FileBytes file_bytes,
    Nesting nesting,
    Values values,
    ExpandedStringBytes expanded_string_bytes,
    Particles particles,
    Bursts bursts,
    ParticleWork particle_work,
    EventsPerStep events_per_step,
    PolygonPoints polygon_points,
    PolygonWork polygon_work,
    MeshVertices mesh_vertices,
    Placeholders placeholders,
    FrameVertices frame_vertices,
    FrameWork frame_work,
    Voices voices,
    Backlog backlog,
}

impl Limit {
    pub(crate) const fn exceeded(self, max: usize) -> LimitExceeded {
        LimitExceeded { kind: self, name: self.as_str(), max }
    }

    /// Fails when `found` is more than `max`.
    pub(crate) fn check(self, max: usize, found: usize) -> Result<(), LimitExceeded> {
        if found > max { Err(self.exceeded(max)) } else { Ok(()) }
    }
}

/// A document or a step asked for more than one of the [`Limits`] allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("over the `{name}` limit of {max}")]
#[non_exhaustive]
pub struct LimitExceeded {
    /// Which.
    pub kind: Limit,
    /// Its [name](Limit::as_str).
    pub name: &'static str,
    /// Its value.
    pub max: usize,
}
