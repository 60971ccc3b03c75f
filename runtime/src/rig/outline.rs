//! The outlines of quads and shapes, in the space of their slot's bone.

use std::f64::consts::PI;

use super::read::Result;
use crate::format::Node;
use crate::math::{TO_RADIANS, place};
use crate::{Affine, js};

/// The top left, top right, bottom right and bottom left corner.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quad(pub [[f64; 2]; 4]);

impl Quad {
    /// Puts the corners in the attachment's place.
    fn new(attachment: Node<'_>, mut corners: [[f64; 2]; 4]) -> Result<Self> {
        put_in_place(attachment, &mut corners)?;
        Ok(Self(corners))
    }
}

const ELLIPSE_SEGMENTS: u8 = 32;
const CORNER_SEGMENTS: u8 = 8;

/// The attachment's own rotation and position as a matrix.
pub(super) fn placement(attachment: Node<'_>) -> Result<Affine> {
    let [x, y, rotation] = attachment.numbers_at(["x", "y", "rotation"])?;
    let (sin, cos) = js::sin_cos(rotation * TO_RADIANS);
    Ok(Affine { a: cos, b: -sin, c: sin, d: cos, x, y })
}

/// Turns and moves `points` by the attachment's own rotation and position. That rounds otherwise than applying its matrix.
fn put_in_place(attachment: Node<'_>, points: &mut [[f64; 2]]) -> Result<()> {
    let Affine { a: cos, c: sin, x, y, .. } = placement(attachment)?;
    for point in points {
        *point = place([x, y], (sin, cos), *point);
    }
    Ok(())
}

fn half_size(attachment: Node<'_>) -> Result<[f64; 2]> {
    Ok(attachment.numbers_at(["width", "height"])?.map(|side| side / 2.0))
}

fn centred([x, y]: [f64; 2]) -> [[f64; 2]; 4] {
    [[-x, y], [x, y], [x, -y], [-x, -y]]
}

pub(super) fn text_quad(text: Node<'_>) -> Result<Quad> {
    rule!("text.box", if placement(text).is_ok_and(|it| it.origin() != [0.0; 2]));
    rule!("text.box", if placement(text).is_ok_and(|it| it.is_turned()));
    Quad::new(text, centred(half_size(text)?))
}

/// The quad of a region or a sequence: scaled, then skewed, then put in place.
pub(super) fn image_quad(image: Node<'_>) -> Result<Quad> {
    let [width, height] = half_size(image)?;
    let [scale_x, scale_y] = image.numbers_at(["scaleX", "scaleY"])?;
    rule!("region.quad");
    rule!("region.quad", if [scale_x, scale_y] != [1.0; 2]);
    rule!("region.quad", if placement(image).is_ok_and(|it| it.origin() != [0.0; 2]));
    rule!("region.quad", if placement(image).is_ok_and(|it| it.is_turned()));
    let mut quad = centred([width * scale_x, height * scale_y]);
    let slope = |key| image.get(key).number_or_default(0.0).map(|skew| js::tan(skew * TO_RADIANS));
    let (slope_x, slope_y) = (slope("skewX")?, slope("skewY")?);
    rule!("region.skew", if slope_x != 0.0);
    rule!("region.skew", if slope_y != 0.0);
    rule!("region.skew", if slope_x != 0.0 && slope_y != 0.0);
    if slope_x != 0.0 || slope_y != 0.0 {
        quad = quad.map(|[x, y]| [x + slope_x * y, y + slope_y * x]);
    }
    Quad::new(image, quad)
}

pub(super) fn shape(shape: Node<'_>) -> Result<Vec<[f64; 2]>> {
    let mut points = match shape.get("shape").text()? {
        "rect" => rectangle(half_size(shape)?, shape.get("radius").number_or_default(0.0)?),
        "ellipse" => ellipse(half_size(shape)?),
        _ => shape.get("points").points()?,
    };
    rule!("shape.rect");
    rule!("shape.rect", if placement(shape).is_ok_and(|it| it.origin() != [0.0; 2]));
    rule!("shape.rect", if placement(shape).is_ok_and(|it| it.is_turned()));
    rule!("shape.polygon", if shape.get("shape").text().is_ok_and(|kind| kind == "polygon"));
    rule!("shape.polygon", degenerate if points.len() < 3);
    put_in_place(shape, &mut points)?;
    Ok(points)
}

/// Counter-clockwise: from the bottom left corner when sharp, from the bottom right one when rounded.
fn rectangle([x, y]: [f64; 2], radius: f64) -> Vec<[f64; 2]> {
    rule!("shape.rounded", if radius > x.min(y));
    let radius = js::min(js::min(radius, x), y);
    if radius <= 0.0 {
        rule!("shape.rect");
        return centred([x, -y]).to_vec();
    }
    rule!("shape.rounded");
    let (left, right, bottom, top) = (-x + radius, x - radius, -y + radius, y - radius);
    let arc = |([x, y], start): ([f64; 2], f64)| {
        (0..=CORNER_SEGMENTS).map(move |step| {
            let (sin, cos) = js::sin_cos(
                (start + 90.0 * f64::from(step) / f64::from(CORNER_SEGMENTS)) * TO_RADIANS,
            );
            [x + cos * radius, y + sin * radius]
        })
    };
    [([right, bottom], -90.0), ([right, top], 0.0), ([left, top], 90.0), ([left, bottom], 180.0)]
        .into_iter()
        .flat_map(arc)
        .collect()
}

fn ellipse([x, y]: [f64; 2]) -> Vec<[f64; 2]> {
    rule!("shape.ellipse");
    let point = |step| {
        let (sin, cos) = js::sin_cos(f64::from(step) / f64::from(ELLIPSE_SEGMENTS) * PI * 2.0);
        [cos * x, sin * y]
    };
    (0..ELLIPSE_SEGMENTS).map(point).collect()
}
