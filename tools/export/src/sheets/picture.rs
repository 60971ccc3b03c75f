//! A trimmed frame. Every one waits in memory until all are packed, so it waits compressed.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::bufread::DeflateDecoder;
use flate2::write::DeflateEncoder;
use openbone_render::Frame;

use super::layout::Rect;

/// The visible part of a frame. The same pixels always compress to the same bytes.
#[derive(PartialEq, Eq, Hash)]
pub struct Picture {
    /// Where it lies in the frame.
    pub trim: Rect,
    /// Straight alpha, row by row.
    deflated: Box<[u8]>,
}

impl Picture {
    pub fn new(frame: &Frame, trim: bool) -> Self {
        let trim = if trim {
            // Engines read a size of zero as an error, or as the whole sheet.
            visible(frame).unwrap_or(Rect { x: 0, y: 0, w: 1, h: 1 })
        } else {
            Rect { x: 0, y: 0, w: frame.width(), h: frame.height() }
        };
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
        let deflated = (trim.rows(frame.width()))
            .try_for_each(|row| encoder.write_all(frame.straight_pixels(row).as_flattened()))
            .and_then(|()| encoder.finish());
        Self { trim, deflated: deflated.expect("writing to memory cannot fail").into() }
    }

    pub fn compressed_bytes(&self) -> usize {
        self.deflated.len()
    }

    /// Puts the pixels at `rect`, which has their size, in a sheet that is `width` pixels wide.
    pub fn copy_to(&self, sheet: &mut [[u8; 4]], width: u32, rect: Rect) {
        let mut decoder = DeflateDecoder::new(&*self.deflated);
        for row in rect.rows(width) {
            decoder.read_exact(sheet[row].as_flattened_mut()).expect("`new` wrote every row");
        }
    }
}

/// The smallest rectangle around the pixels that are not wholly transparent.
fn visible(frame: &Frame) -> Option<Rect> {
    let shows = |pixel: &[u8; 4]| pixel[3] > 0;
    let rows = frame.pixels().chunks(frame.width() as usize).enumerate();
    let spans = rows.filter_map(|(y, row)| {
        Some([row.iter().position(shows)?, y, row.iter().rposition(shows)? + 1, y + 1])
    });
    let edges =
        spans.reduce(|all, row| [all[0].min(row[0]), all[1], all[2].max(row[2]), row[3]])?;
    let [x, y, right, bottom] = edges.map(|edge| edge as u32);
    Some(Rect { x, y, w: right - x, h: bottom - y })
}
