//! What a game gets beyond the reference's behaviour, and the shape of the crate that it links.

mod imports;
mod tracks;
