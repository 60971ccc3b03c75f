//! Plays a soundtrack on the default output device, in a build that has the `speakers` feature.

use std::any::Any;
use std::sync::{Arc, Mutex};

use openbone_runtime::{AudioCommand, Rig};

use crate::error::lock;
use crate::{Assets, Error, Soundtrack};

pub(super) struct Speakers {
    soundtrack: Arc<Mutex<Soundtrack>>,
    /// Plays until it is dropped.
    _device: Box<dyn Any>,
}

impl Speakers {
    /// `None` if the rig has no sounds, or, with a warning, if they cannot be played.
    pub fn open(
        rig: &Rig,
        assets: &Assets,
        warnings: &mut Vec<String>,
    ) -> Result<Option<Self>, Error> {
        if rig.audio().assets.is_empty() {
            return Ok(None);
        }
        if !cfg!(feature = "speakers") {
            warnings.push("no sound: this build lacks the cargo feature `speakers`".to_owned());
            return Ok(None);
        }
        let soundtrack = Soundtrack::new(rig, assets)?;
        warnings.extend(soundtrack.take_warnings());
        let soundtrack = Arc::new(Mutex::new(soundtrack));
        let device = start(Arc::clone(&soundtrack))
            .inspect_err(|reason| warnings.push(format!("no sound: {reason}")));
        Ok(device.ok().map(|_device| Self { soundtrack, _device }))
    }

    pub fn handle(&self, command: &AudioCommand) {
        lock(&self.soundtrack).handle(command);
    }
}

#[cfg(feature = "speakers")]
fn start(soundtrack: Arc<Mutex<Soundtrack>>) -> Result<Box<dyn Any>, String> {
    let sample_rate = crate::SAMPLE_RATE as usize;
    // Buffers of 1/30 s: little delay, and still no gaps while a frame is being drawn.
    let format = tinyaudio::OutputDeviceParameters {
        sample_rate,
        channels_count: 2,
        channel_sample_count: sample_rate / 30,
    };
    let device = tinyaudio::run_output_device(format, move |samples| {
        lock(&soundtrack).fill(samples.as_chunks_mut().0)
    });
    Ok(Box::new(device.map_err(|error| error.to_string())?))
}

#[cfg(not(feature = "speakers"))]
fn start(_: Arc<Mutex<Soundtrack>>) -> Result<Box<dyn Any>, String> {
    Err("no output device".to_owned())
}
