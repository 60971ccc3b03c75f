//! An instance's state as bytes. `docs/saving.md` gives the format.
//!
//! Each struct of the state lists its fields once, in a [`saved!`] or [`state!`] beside it, which gives its writer, its
//! reader and its `clone_from`. A field that the list lacks is a compile error. The reader knows the rig, so every index
//! is checked by its type, and a table of the rig's size has no length that could be wrong.

mod envelope;
mod macros;
mod primitives;
mod values;

pub(crate) use self::envelope::{checksum, open, seal};
pub(crate) use self::macros::{saved, saved_enum, state};
use crate::{RestoreError, Rig};

pub(crate) type Result<T> = std::result::Result<T, RestoreError>;

/// Something that is part of a saved state. Whatever `read` accepts must be safe to play.
pub(crate) trait Saved: Sized {
    fn write(&self, out: &mut Writer<'_>);

    fn read(input: &mut Reader<'_>) -> Result<Self>;
}

pub(crate) struct Writer<'a> {
    sink: &'a mut dyn FnMut(&[u8]),
    /// Gathers the bytes, since a call of the sink for each number would take most of the time.
    buffer: [u8; 1024],
    filled: usize,
    /// Whether to write what only waits for the host to drain it.
    pub has_queues: bool,
}

impl Writer<'_> {
    /// Hands all that `contents` writes to `sink`.
    fn run(sink: &mut dyn FnMut(&[u8]), has_queues: bool, contents: impl FnOnce(&mut Writer<'_>)) {
        let mut out = Writer { sink, buffer: [0; _], filled: 0, has_queues };
        contents(&mut out);
        out.flush_with(&[]);
    }

    #[inline]
    fn bytes(&mut self, bytes: &[u8]) {
        match self.buffer.get_mut(self.filled..self.filled + bytes.len()) {
            Some(room) => {
                room.copy_from_slice(bytes);
                self.filled += bytes.len();
            }
            None => self.flush_with(bytes),
        }
    }

    #[cold]
    fn flush_with(&mut self, more: &[u8]) {
        (self.sink)(&self.buffer[..std::mem::take(&mut self.filled)]);
        (self.sink)(more);
    }

    /// Writes items without their count.
    pub fn each<'t, T: Saved + 't>(&mut self, items: impl IntoIterator<Item = &'t T>) {
        items.into_iter().for_each(|item| item.write(self));
    }

    /// Writes items as a `Vec` of them is written.
    pub fn list<'t, T: Saved + 't>(&mut self, items: impl Iterator<Item = &'t T> + Clone) {
        // Four billion items do not fit into memory beside their bytes.
        (items.clone().count() as u32).write(self);
        self.each(items);
    }
}

pub(crate) struct Reader<'a> {
    pub rig: &'a Rig,
    bytes: &'a [u8],
    offset: usize,
}

impl<'a> Reader<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        let taken = self.bytes[self.offset..].get(..count).ok_or(self.invalid("a length"))?;
        self.offset += count;
        Ok(taken)
    }

    pub fn read<T: Saved>(&mut self) -> Result<T> {
        T::read(self)
    }

    /// Reads `count` items. Each takes a byte at least, so a false count allocates no more than the input fills.
    pub fn each<T: Saved>(&mut self, count: usize) -> Result<Vec<T>> {
        (0..count).map(|_| self.read()).collect()
    }

    /// The error for the value that was just read.
    pub fn invalid(&self, what: &'static str) -> RestoreError {
        RestoreError::Invalid { what, offset: self.offset }
    }

    pub fn require(&self, is_valid: bool, what: &'static str) -> Result<()> {
        if is_valid { Ok(()) } else { Err(self.invalid(what)) }
    }
}

/// Whether a counter is far from overflowing, as any is that counted real things.
pub(crate) fn is_count(count: impl TryInto<isize>) -> bool {
    count.try_into().is_ok()
}
