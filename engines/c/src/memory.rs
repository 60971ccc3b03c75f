//! The memory that C is lent, and that which it is given.

use std::ffi::c_char;
use std::{mem, ptr};

use bumpalo::Bump;

use crate::arguments::INNER_ZERO;
use crate::status::guard;

/// Holds what one function lends. Nothing in it moves, and once it has grown it allocates no more.
#[derive(Debug, Default)]
pub(crate) struct Arena(Bump);

impl Arena {
    /// Ends the last loan.
    pub fn renew(&mut self) -> &Self {
        self.0.reset();
        self
    }

    pub fn list<T: Copy>(
        &self,
        items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    ) -> &[T] {
        self.0.alloc_slice_fill_iter(items)
    }

    /// For items whose number is not known beforehand.
    pub fn collect<T: Copy>(&self, items: impl IntoIterator<Item = T>) -> &[T] {
        bumpalo::collections::Vec::from_iter_in(items, &self.0).into_bump_slice()
    }

    pub fn one<T: Copy>(&self, value: T) -> *const T {
        self.0.alloc(value)
    }

    pub fn text(&self, text: &str) -> *const c_char {
        let mut bytes = bumpalo::collections::Vec::with_capacity_in(text.len() + 1, &self.0);
        for (index, part) in text.as_bytes().split(|&byte| byte == 0).enumerate() {
            bytes.extend_from_slice_copy(if index > 0 { &INNER_ZERO } else { &[] });
            bytes.extend_from_slice_copy(part);
        }
        bytes.push(0);
        bytes.into_bump_slice().as_ptr().cast()
    }

    pub fn text_or_null(&self, text: Option<&str>) -> *const c_char {
        text.map_or(ptr::null(), |text| self.text(text))
    }
}

/// Bytes that are yours, until obone_buffer_free().
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct OboneBuffer {
    /// The first of them.
    pub data: *mut u8,
    /// How many there are.
    pub size: usize,
}

impl From<Vec<u8>> for OboneBuffer {
    fn from(bytes: Vec<u8>) -> Self {
        Self { size: bytes.len(), data: Box::into_raw(bytes.into_boxed_slice()).cast() }
    }
}

/// Frees the bytes of a buffer that the library filled, and zeroes it. Null and a zeroed buffer are ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn obone_buffer_free(buffer: Option<&mut OboneBuffer>) {
    _ = guard(|| {
        if let Some(OboneBuffer { data, size }) = buffer.map(mem::take).filter(|it| it.size > 0) {
            // SAFETY: These are the parts of the box that `from` gave up.
            drop(unsafe { Box::from_raw(ptr::slice_from_raw_parts_mut(data, size)) });
        }
        Ok(())
    });
}
