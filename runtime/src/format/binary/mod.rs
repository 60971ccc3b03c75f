//! The `.obonb` encoding: a signature, a version byte, a table of strings, then one tagged value.
//!
//! Counts, lengths and indices are unsigned LEB128 ("varints"). Floats are little-endian.

mod read;
mod write;

pub(super) use read::read;
pub(super) use write::write;

const SIGNATURE: &[u8] = b"OBNB";
const VERSION: u8 = 1;

/// The byte that starts a value, and what follows it.
mod tag {
    pub const NULL: u8 = 0;
    pub const FALSE: u8 = 1;
    pub const TRUE: u8 = 2;
    /// The number.
    pub const UNSIGNED: u8 = 3;
    /// −1 minus the number.
    pub const NEGATIVE: u8 = 4;
    pub const FLOAT32: u8 = 5;
    pub const FLOAT64: u8 = 6;
    /// An index into the table.
    pub const STRING: u8 = 7;
    /// A count, then the values.
    pub const ARRAY: u8 = 8;
    /// A count, then each key's index and value.
    pub const OBJECT: u8 = 9;
    /// The media type's index, a length, then the bytes that the URL spells in base64.
    pub const DATA_URL: u8 = 10;
}

/// How an `.obonb` file stores the numbers that are not integers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Precision {
    /// Four bytes each, read back at 7 significant digits, as the reference's encoder has it by default. That can move a
    /// key past its frame.
    Float32,
    /// Eight bytes each, read back exactly.
    Float64,
    /// Four bytes where they read back as the same number, and otherwise eight.
    #[default]
    Lossless,
}

impl Precision {
    /// The float32 to write for a number, or `None` for a float64.
    fn narrow(self, number: f64) -> Option<f32> {
        Some(number as f32).filter(|narrow| narrow.is_finite()).filter(|&narrow| match self {
            Self::Float32 => true,
            Self::Float64 => false,
            Self::Lossless => crate::js::seven_digits(narrow) == number,
        })
    }
}

/// Whether the bytes are an `.obonb` file, or the start of one.
pub(super) fn is_binary(bytes: &[u8]) -> bool {
    bytes.starts_with(SIGNATURE) || (!bytes.is_empty() && SIGNATURE.starts_with(bytes))
}
