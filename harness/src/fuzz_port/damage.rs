//! Small ways of damaging a binary file.

use std::fmt;

use fastrand::Rng;

/// Byte strings that decoders get wrong: huge and padded varints, non-finite floats, invalid UTF-8.
const HOSTILE: [&[u8]; 9] = [
    b"\xff\xff\xff\xff\x07",
    b"\xff\xff\xff\xff\x0f",
    b"\x80\x80\x80\x80\x10",
    b"\xff\xff\xff\xff\xff\xff\xff\xff\x7f",
    b"\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x00",
    b"\x81\x80\x00",
    b"\x05\x00\x00\xc0\x7f",
    b"\x08\xff\xff\xff\x7f",
    b"\xed\xa0\x80",
];
/// The format's value tags, and the first byte that is none.
const TAGS: std::ops::RangeInclusive<u8> = 0..=11;

/// One edit of a file: some bytes give way to others.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Damage {
    offset: usize,
    /// `None` for all the rest of the file.
    removed: Option<usize>,
    inserted: Vec<u8>,
}

impl Damage {
    /// Cuts a file to `len` bytes.
    pub fn truncation(len: usize) -> Self {
        Self { offset: len, removed: None, inserted: Vec::new() }
    }

    /// A random edit of `file`, which must not be empty. The same seed gives the same edit.
    pub fn random(file: &[u8], seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        // Drawn as 64 bits, so that a seed means the same on every platform.
        let offset = rng.u64(..file.len() as u64) as usize;
        let (removed, inserted) = match rng.u8(..10) {
            0..2 => return Self::truncation(offset),
            2..5 => (1, vec![file[offset] ^ (1 << rng.u8(..8))]),
            5 => (1, vec![rng.u8(..)]),
            6 => (1, vec![rng.u8(TAGS)]),
            7 => (1, HOSTILE[usize::from(rng.u8(..HOSTILE.len() as u8))].to_vec()),
            8 => (0, vec![rng.u8(TAGS)]),
            _ => (usize::from(rng.u8(1..9)).min(file.len() - offset), Vec::new()),
        };
        Self { offset, removed: Some(removed), inserted }
    }

    /// The damaged copy of the file that this edit was made for.
    pub fn apply(&self, file: &[u8]) -> Vec<u8> {
        let rest =
            self.removed.and_then(|removed| file.get(self.offset + removed..)).unwrap_or_default();
        [&file[..self.offset.min(file.len())], &self.inserted, rest].concat()
    }
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let offset = self.offset;
        let bytes =
            self.inserted.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ");
        match self.removed {
            None => write!(f, "cut off at offset {offset}"),
            Some(0) => write!(f, "with {bytes} inserted at offset {offset}"),
            Some(removed) if bytes.is_empty() => {
                write!(f, "without offsets {offset} to {}", offset + removed - 1)
            }
            Some(_) => write!(f, "with {bytes} for the byte at offset {offset}"),
        }
    }
}
