//! Which part of the world a pass shows.

use openbone_runtime::Rig;
use openbone_runtime::scene::Fit;

/// A camera: from the world, where y points up, to a viewport.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// The viewport's width and height in pixels. It says how finely the curves of letters are cut.
    pub size: [u32; 2],
    /// By columns, as from glam's `to_cols_array_2d`. It may have perspective.
    pub clip_from_world: [[f32; 4]; 4],
}

impl View {
    /// Has the point `center` in the middle, and `zoom` pixels for each unit.
    pub fn centered(size: [u32; 2], center: [f64; 2], zoom: f64) -> Self {
        Self::scaled(size, center, [zoom; 2])
    }

    /// Shows the artboard of an instance that has no transform.
    pub fn artboard(size: [u32; 2], rig: &Rig, fit: Fit) -> Self {
        let artboard = rig.artboard();
        let center = artboard.to_skeleton(artboard.width / 2.0, artboard.height / 2.0);
        Self::scaled(
            size,
            center,
            fit.scale([artboard.width, artboard.height], size.map(f64::from)),
        )
    }

    fn scaled(size: [u32; 2], center: [f64; 2], zoom: [f64; 2]) -> Self {
        let scale = [0, 1].map(|i| 2.0 * zoom[i] / f64::from(size[i].max(1)));
        let columns = [
            [scale[0], 0.0, 0.0, 0.0],
            [0.0, scale[1], 0.0, 0.0],
            [0.0, 0.0, 1.0, 0.0],
            [-center[0] * scale[0], -center[1] * scale[1], 0.0, 1.0],
        ];
        Self { size, clip_from_world: columns.map(|column| column.map(|it| it as f32)) }
    }

    /// The point of the world, at a z of 0, that shows at `pixel` from the viewport's top left. It is what
    /// [`Instance::pointer`](openbone_runtime::Instance::pointer) takes.
    pub fn to_world(&self, pixel: [f64; 2]) -> [f64; 2] {
        let ([x, y, _, origin], [width, height]) = (self.columns(), self.size.map(f64::from));
        let clip = [2.0 * pixel[0] / width - 1.0, 1.0 - 2.0 * pixel[1] / height];
        let [[a, b, e], [c, d, f]] =
            [0, 1].map(|row| [x, y, origin].map(|column| column[row] - clip[row] * column[3]));
        [b * f - d * e, c * e - a * f].map(|it| it / (a * d - b * c))
    }

    /// About how many pixels a step in the world covers, from the point `at`.
    pub(crate) fn pixels_along(&self, step: [f64; 2], at: [f64; 3]) -> f64 {
        let [x, y, z, origin] = self.columns();
        let w = x[3] * at[0] + y[3] * at[1] + z[3] * at[2] + origin[3];
        let [across, up] =
            [0, 1].map(|i| (x[i] * step[0] + y[i] * step[1]) * f64::from(self.size[i]) / 2.0);
        across.hypot(up) / w.abs()
    }

    fn columns(&self) -> [[f64; 4]; 4] {
        self.clip_from_world.map(|column| column.map(f64::from))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pixel_leads_back_to_the_world() {
        let view = View::centered([256, 128], [10.0, 20.0], 2.0);
        assert_eq!(view.to_world([128.0, 64.0]), [10.0, 20.0]);
        assert_eq!(view.to_world([0.0, 0.0]), [-54.0, 52.0]);
        assert_eq!(view.pixels_along([3.0, 4.0], [0.0; 3]), 10.0);
    }

    #[test]
    fn so_it_does_in_perspective() {
        // The point (1, 2) goes to (1, 2, 0, 4), which is 5/8 of the way across and 1/4 of the way down.
        let clip_from_world =
            [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0], [0.0; 4], [0.0, 0.0, 0.0, 1.0]];
        assert_eq!(View { size: [8, 8], clip_from_world }.to_world([5.0, 2.0]), [1.0, 2.0]);
    }
}
