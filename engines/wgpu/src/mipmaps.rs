//! Makes the smaller levels of an image.

use openbone_runtime::scene::Pixels;

/// `image`, and then each half of the last down to one pixel.
pub(crate) fn levels(image: Pixels) -> Vec<Pixels> {
    let next = |last: &Pixels| (last.width.max(last.height) > 1).then(|| halved(last));
    std::iter::successors(Some(image), next).collect()
}

/// Each pixel is the mean of those that it covers. Along an odd side, that is up to three.
fn halved(image: &Pixels) -> Pixels {
    let (from, texels) =
        ([image.width, image.height].map(|it| it as usize), image.rgba.as_chunks::<4>().0);
    let to = from.map(|side| (side / 2).max(1));
    let covered = |axis: usize, index: usize| {
        index * from[axis] / to[axis]..((index + 1) * from[axis]).div_ceil(to[axis])
    };
    let columns = Vec::from_iter((0..to[0]).map(|x| covered(0, x)));
    let mut rgba = Vec::with_capacity(4 * to[0] * to[1]);
    for rows in (0..to[1]).map(|y| covered(1, y)) {
        for columns in &columns {
            let count = (rows.len() * columns.len()) as u16;
            let mut sum = [count / 2; 4];
            for y in rows.clone() {
                for texel in &texels[y * from[0]..][columns.clone()] {
                    sum.iter_mut()
                        .zip(texel)
                        .for_each(|(sum, &channel)| *sum += u16::from(channel));
                }
            }
            rgba.extend(sum.map(|channel| (channel / count) as u8));
        }
    }
    Pixels { width: to[0] as u32, height: to[1] as u32, rgba }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_odd_side_loses_no_pixel() {
        let rgba = [0, 0, 0, 0, 90].into_iter().flat_map(|it| [it; 4]).collect();
        let levels = levels(Pixels { width: 5, height: 1, rgba });
        let reds = |level: &Pixels| Vec::from_iter(level.rgba.iter().copied().step_by(4));
        assert_eq!(Vec::from_iter(levels[1..].iter().map(reds)), [vec![0, 30], vec![15]]);
    }
}
