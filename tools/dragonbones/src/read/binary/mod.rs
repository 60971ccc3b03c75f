//! The `.dbbin` container: `DBDT`, a version, the length of a JSON header, the header, and arrays.

mod timelines;

use kurbo::{Affine, Point};

use super::Field;
use super::field::{LARGEST, points};
use crate::model::{Geometry, Influence};
use crate::report::{Error, Report, Result};

/// Parts a file into its JSON and, for a `.dbbin`, the bytes behind it.
pub(super) fn split(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let Some(rest) = bytes.strip_prefix(b"DBDT") else { return Ok((bytes, None)) };
    let parts = rest.split_first_chunk::<8>().and_then(|(&[_, _, _, _, length @ ..], rest)| {
        rest.split_at_checked(u32::from_le_bytes(length) as usize)
    });
    let (header, body) = parts.ok_or_else(|| Error::new("the file ends inside its header"))?;
    let padding = header.iter().rev().take_while(|&&byte| byte == 0).count();
    Ok((&header[..header.len() - padding], Some(body)))
}

/// One of the file's arrays. Every read is checked.
struct Array<T> {
    name: &'static str,
    items: Vec<T>,
}

impl<T: Copy> Array<T> {
    fn slice(&self, start: usize, len: usize) -> Result<&[T]> {
        self.items.get(start..).and_then(|rest| rest.get(..len)).ok_or_else(|| {
            Error::new(format_args!(
                "it needs items {start} to {} of the {} array, which has {}",
                start.saturating_add(len),
                self.name,
                self.items.len()
            ))
        })
    }

    fn get(&self, index: usize) -> Result<T> {
        Ok(self.slice(index, 1)?[0])
    }
}

impl Array<u16> {
    /// `N` counts or offsets. The format stores them as signed, and lets the large ones wrap.
    fn sizes<const N: usize>(&self, start: usize) -> Result<[usize; N]> {
        let words = self.slice(start, N)?;
        Ok(std::array::from_fn(|i| words[i].into()))
    }

    fn signed(&self, start: usize, len: usize) -> Result<impl Iterator<Item = f64>> {
        Ok(self.slice(start, len)?.iter().map(|word| word.cast_signed().into()))
    }

    fn number(&self, index: usize) -> Result<f64> {
        Ok(self.get(index)?.cast_signed().into())
    }
}

impl Array<f32> {
    fn numbers(&self, start: usize, len: usize) -> Result<Vec<f64>> {
        let numbers = self.slice(start, len)?.iter().map(|&number| match f64::from(number) {
            number if number.abs() <= LARGEST => Ok(number),
            _ => Err(Error::new(format_args!(
                "{number:e} in the {} array is out of range",
                self.name
            ))),
        });
        numbers.collect()
    }
}

pub(super) struct Arrays {
    ints: Array<u16>,
    floats: Array<f32>,
    key_ints: Array<u16>,
    key_floats: Array<f32>,
    keys: Array<u16>,
    timelines: Array<u16>,
    /// Empty before 5.6, which keeps colours in `ints`.
    colors: Array<u16>,
}

impl Arrays {
    /// `table` holds a byte offset and a byte length for each array.
    pub fn new(table: Field, body: &[u8]) -> Result<Self> {
        let spans = table.numbers()?;
        if spans.len() < 12 {
            return Err(table.error("expected an \"offset\" list of 12 or 14 numbers"));
        }
        let bytes = |index: usize, name: &str| match spans.get(2 * index..2 * index + 2) {
            Some(&[start, len]) => (body.get(start as usize..))
                .and_then(|rest| rest.get(..len as usize))
                .ok_or_else(|| table.error(format_args!("the file ends inside its {name} array"))),
            _ => Ok(&[][..]),
        };
        let words = |index, name| {
            let items = bytes(index, name)?.as_chunks().0.iter().copied().map(u16::from_le_bytes);
            Ok(Array { name, items: items.collect() })
        };
        let floats = |index, name| {
            let items = bytes(index, name)?.as_chunks().0.iter().copied().map(f32::from_le_bytes);
            Ok(Array { name, items: items.collect() })
        };
        Ok(Self {
            ints: words(0, "int")?,
            floats: floats(1, "float")?,
            key_ints: words(2, "frame int")?,
            key_floats: floats(3, "frame float")?,
            keys: words(4, "frame")?,
            timelines: words(5, "timeline")?,
            colors: words(6, "color")?,
        })
    }

    pub fn geometry(
        &self,
        offset: Field,
        bone_count: usize,
        report: &mut Report,
    ) -> Result<Geometry> {
        const UNWEIGHTED: usize = 0xffff;
        let id = offset.index(self.ints.items.len())?;
        let [count, triangle_count, floats_at, weights_at] = self.ints.sizes(id)?;
        report.spend(4 * count + 3 * triangle_count, 1)?;

        let corners = self.ints.slice(id + 4, 3 * triangle_count)?.iter();
        let triangles: Vec<usize> = corners.map(|&corner| corner.into()).collect();
        if let Some(corner) = triangles.iter().find(|&&corner| corner >= count) {
            return Err(Error::new(format_args!("a triangle uses vertex {corner} of {count}")));
        }
        let weights = (weights_at != UNWEIGHTED)
            .then(|| self.weights(weights_at, count, bone_count, report))
            .transpose()?;
        Ok(Geometry {
            id,
            vertices: points(&self.floats.numbers(floats_at, 2 * count)?),
            uvs: points(&self.floats.numbers(floats_at + 2 * count, 2 * count)?),
            triangles,
            weights,
        })
    }

    /// The ints list the mesh's bones and then, for each vertex, a count and indices into that
    /// list. The floats hold a weight and a position for each index.
    fn weights(
        &self,
        at: usize,
        vertices: usize,
        bone_count: usize,
        report: &mut Report,
    ) -> Result<Vec<Vec<Influence>>> {
        let [used, mut floats_at] = self.ints.sizes(at)?;
        let bones = self.ints.slice(at + 2, used)?;
        let mut next = at + 2 + used;
        let mut all = Vec::with_capacity(vertices);
        for _ in 0..vertices {
            let [count] = self.ints.sizes(next)?;
            report.spend(count, 10)?;
            let numbers = self.floats.numbers(floats_at, 3 * count)?;
            let influences = self.ints.slice(next + 1, count)?.iter().zip(numbers.as_chunks().0);
            let influences = influences.map(|(&index, &[weight, x, y])| {
                let bone = bones.get(usize::from(index)).map(|&bone| usize::from(bone));
                let bone = (bone.filter(|&bone| bone < bone_count))
                    .ok_or_else(|| Error::new("a weight is for a bone that does not exist"))?;
                Ok(Influence {
                    bone,
                    weight,
                    position: Point::new(x, y),
                    from_mesh: Affine::IDENTITY,
                })
            });
            all.push(influences.collect::<Result<_>>()?);
            next += 1 + count;
            floats_at += 3 * count;
        }
        Ok(all)
    }
}
