//! Showing an area in a picture of another shape.

/// How an area, such as the artboard, is scaled into a picture of another shape. It is always centred.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fit {
    /// All of the area shows, as large as it can.
    #[default]
    Contain,
    /// The area fills the picture, and what sticks out is cut.
    Cover,
    /// The area is stretched to the picture's shape.
    Fill,
    /// One unit is one pixel.
    None,
}

impl Fit {
    /// Every fit.
    pub const ALL: [Self; 4] = [Self::Contain, Self::Cover, Self::Fill, Self::None];

    /// The word for it, which is that of CSS's `object-fit`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Contain => "contain",
            Self::Cover => "cover",
            Self::Fill => "fill",
            Self::None => "none",
        }
    }

    /// The pixels for a unit along x and along y, from the width and height of the area and of the picture.
    pub fn scale(self, area: [f64; 2], picture: [f64; 2]) -> [f64; 2] {
        let (x, y) = (picture[0] / area[0], picture[1] / area[1]);
        match self {
            Self::Contain => [x.min(y); 2],
            Self::Cover => [x.max(y); 2],
            Self::Fill => [x, y],
            Self::None => [1.0; 2],
        }
    }
}
