//! A PNG's pixels, filtered and compressed in pieces on rayon's thread pool.
//!
//! The `png` crate compresses on one thread. Pieces that each end on a byte can be joined to one zlib stream, and they are
//! cut by size, so the bytes are the same for any number of threads.

use std::borrow::Cow;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use zlib_rs::adler32::{adler32, adler32_combine};
use zlib_rs::{Deflate, DeflateFlush, compress_bound};

/// Large enough that starting afresh costs little room.
const PIECE_BYTES: usize = 256 << 10;
/// The usual 6 takes half as long again, for files that are up to 3% smaller.
const LEVEL: i32 = 5;
const WINDOW_BITS: u8 = 15;
const ZLIB_HEADER: [u8; 2] = [0x78, 0x5e];
/// The filter of every row. Choosing the best for each takes longer, and saves under 1%.
const PAETH: u8 = 4;
const PIXEL_BYTES: usize = 4;

/// The zlib stream in pieces, which is never empty. `row` gives one row as RGBA with straight alpha.
pub(super) fn compress<'a>(
    width: usize,
    height: usize,
    row: impl Fn(usize) -> Cow<'a, [[u8; 4]]> + Sync,
) -> Vec<Vec<u8>> {
    let line_bytes = 1 + width * PIXEL_BYTES;
    let rows = PIECE_BYTES.div_ceil(line_bytes);
    let piece = |top: usize| {
        let bottom = height.min(top + rows);
        let mut lines = vec![PAETH; (bottom - top) * line_bytes];
        let mut above = top.checked_sub(1).map_or_else(|| vec![[0; 4]; width].into(), &row);
        for (y, line) in (top..).zip(lines.chunks_mut(line_bytes)) {
            let own = row(y);
            dispatch!(Level::new(), _ => filter(above.as_flattened(), own.as_flattened(), &mut line[1..]));
            above = own;
        }
        (deflate(&lines, bottom == height), (adler32(1, &lines), lines.len() as u64))
    };
    let (mut pieces, sums): (Vec<_>, Vec<_>) =
        (0..height).into_par_iter().step_by(rows).map(piece).unzip();
    let sum = sums.into_iter().fold(1, |all, (sum, length)| adler32_combine(all, sum, length));
    pieces[0].splice(..0, ZLIB_HEADER);
    pieces[(height - 1) / rows].extend(sum.to_be_bytes());
    pieces
}

/// Takes from each byte the one to its left, above it or above that, whichever is nearest to `left + up − corner`.
#[inline(always)]
fn filter(above: &[u8], own: &[u8], out: &mut [u8]) {
    let (first, rest) = out.split_at_mut(PIXEL_BYTES);
    for (out, (own, up)) in first.iter_mut().zip(own.iter().zip(above)) {
        *out = own.wrapping_sub(*up);
    }
    let length = rest.len();
    let (lefts, corners) = (&own[..length], &above[..length]);
    let (own, ups) = (&own[PIXEL_BYTES..][..length], &above[PIXEL_BYTES..][..length]);
    for i in 0..length {
        let (left, up, corner) = (lefts[i], ups[i], corners[i]);
        let (to_left, to_up) = (up.abs_diff(corner), left.abs_diff(corner));
        // With both on one side of the corner, that is the furthest. This way the distances fit in bytes.
        let to_corner =
            if (left < corner) == (up < corner) { 255 } else { to_left.abs_diff(to_up) };
        let other = if to_up <= to_corner { up } else { corner };
        rest[i] = own[i].wrapping_sub(if to_left <= to_up.min(to_corner) { left } else { other });
    }
}

fn deflate(bytes: &[u8], is_last: bool) -> Vec<u8> {
    /// The empty block that fills up the last byte.
    const FLUSH_BYTES: usize = 16;
    let mut out = vec![0; compress_bound(bytes.len()) + FLUSH_BYTES];
    let mut stream = Deflate::new(LEVEL, false, WINDOW_BITS);
    let flush = if is_last { DeflateFlush::Finish } else { DeflateFlush::SyncFlush };
    stream.compress(bytes, &mut out, flush).expect("a new stream has room for all its input");
    out[..stream.total_out() as usize].to_vec()
}
