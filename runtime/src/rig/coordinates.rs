//! A mesh's points or its deform offsets, laid out so that whole vectors can be read.

use bytemuck::{Pod, Zeroable};

/// Four points, x and y in turn, in one line of the cache.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Row(pub [f64; 8]);

impl Row {
    #[inline(always)]
    pub fn of(points: [[f64; 2]; 4]) -> Self {
        Self(bytemuck::must_cast(points))
    }
}

/// A list of numbers, with zeros after it up to the end of its last row.
#[derive(Debug, Default)]
pub(crate) struct Coordinates {
    rows: Vec<Row>,
    len: usize,
}

impl Coordinates {
    pub const NONE: &Self = &Self { rows: Vec::new(), len: 0 };

    pub fn new(numbers: &[f64]) -> Self {
        let mut rows = vec![Row::default(); numbers.len().div_ceil(8)];
        bytemuck::must_cast_slice_mut(&mut rows)[..numbers.len()].copy_from_slice(numbers);
        Self { rows, len: numbers.len() }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn numbers(&self) -> &[f64] {
        &bytemuck::must_cast_slice(&self.rows)[..self.len]
    }

    #[inline(always)]
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// Past the end, this is zeros.
    #[inline(always)]
    pub fn row(&self, index: usize) -> &[f64; 8] {
        &self.rows.get(index).unwrap_or(&Row([0.0; 8])).0
    }

    /// Past the end, this is zeros.
    #[inline(always)]
    pub fn point(&self, index: usize) -> [f64; 2] {
        *bytemuck::must_cast_slice(&self.rows).get(index).unwrap_or(&[0.0; 2])
    }

    /// The rows of `len` numbers. The caller is to leave zeros after those.
    #[inline(always)]
    pub fn resize(&mut self, len: usize) -> &mut [Row] {
        self.len = len;
        self.rows.resize(len.div_ceil(8), Row::default());
        &mut self.rows
    }
}

impl Clone for Coordinates {
    fn clone(&self) -> Self {
        Self { rows: self.rows.clone(), len: self.len }
    }

    fn clone_from(&mut self, source: &Self) {
        self.rows.clone_from(&source.rows);
        self.len = source.len;
    }
}
