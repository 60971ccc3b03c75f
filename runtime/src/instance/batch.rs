//! Many instances at once, on rayon's thread pool. Each gets the same bits as it would alone.
//!
//! ```
//! # use openbone_runtime::{Instance, Rig, batch};
//! # let rig = Rig::from_bytes(include_bytes!("../../examples/lamp.obone"))?;
//! let mut lamp = Instance::new(&rig);
//! lamp.play("sway", true)?;
//! let mut crowd = vec![lamp; 500];
//!
//! batch::advance_and_draw(&mut crowd, 1.0 / 60.0)?;
//! for lamp in &mut crowd {
//!     let list = lamp.draw_list(); // Built already.
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use rayon::prelude::*;

use crate::{Error, Instance};

/// [Advances](Instance::advance) every instance by `dt` seconds.
///
/// # Errors
///
/// That of the first instance that has one. The others are advanced all the same.
pub fn advance(instances: &mut [Instance], dt: f64) -> Result<(), Error> {
    for_each(instances, |instance| instance.advance(dt))
}

/// Like [`advance`], and builds each instance's [draw list](Instance::draw_list) while its pose is in the cache.
pub fn advance_and_draw(instances: &mut [Instance], dt: f64) -> Result<(), Error> {
    for_each(instances, |instance| {
        let result = instance.advance(dt);
        instance.draw_list();
        result
    })
}

fn for_each(
    instances: &mut [Instance],
    step: impl Fn(&mut Instance) -> Result<(), Error> + Send + Sync,
) -> Result<(), Error> {
    instances.par_iter_mut().map(step).reduce(|| Ok(()), Result::and)
}
