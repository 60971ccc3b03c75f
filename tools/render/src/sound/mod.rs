//! Turns audio commands into samples.

mod voices;

use std::io::{Seek, Write};
use std::ops::Range;

use openbone_assets::sound;
use openbone_runtime::{AudioCommand, Mixer, Rig, ScriptHost};

use self::voices::Voices;
use crate::error::Warnings;
use crate::{Assets, Error, Run};

/// Frames a second, of every [`Soundtrack`].
pub const SAMPLE_RATE: u32 = 48_000;
/// Frames between two steps of a fade: too few to hear the steps.
const BLOCK: usize = 16;

/// A rig's sounds, decoded, behind the runtime's [`Mixer`].
pub struct Soundtrack {
    mixer: Mixer<Voices>,
    warnings: Warnings,
}

impl Soundtrack {
    /// Decodes every sound. One that is missing or damaged stays silent, with a
    /// [warning](Self::take_warnings); one that is [refused](Error::Refused) is an error.
    pub fn new(rig: &Rig, assets: &Assets) -> Result<Self, Error> {
        let (warnings, mut voices, mut room) =
            (Warnings::default(), Voices::default(), sound::MAX_FRAMES);
        for asset in &rig.audio().assets {
            let clip = assets
                .read(&asset.src)
                .and_then(|file| sound::decode(&file.bytes, &asset.src, room));
            if let Some(clip) = warnings.excuse(clip, "sound", &asset.name, "it stays silent")? {
                room -= clip.frames.len();
                voices.add_clip(&asset.id, clip);
            }
        }
        Ok(Self { mixer: Mixer::new(rig.audio(), voices), warnings })
    }

    /// Carries out a command, as of the next frame.
    pub fn handle(&mut self, command: &AudioCommand) {
        self.mixer.handle(command);
    }

    /// Overwrites `frames` with what sounds next, left and right, clipped to ±1.
    pub fn fill(&mut self, frames: &mut [[f32; 2]]) {
        for block in frames.chunks_mut(BLOCK) {
            self.mixer.output_mut().fill(block);
            self.mixer.update(block.len() as f64 / f64::from(SAMPLE_RATE));
        }
    }

    /// Plays a fresh `run` to the end of `seconds`, and writes that span as a 16-bit stereo WAV file.
    /// `progress` is told each time that is reached.
    ///
    /// A command is heard from the end of the step that gave it, as in a game. Those of the first
    /// step are heard from its start, since that is the step that fires the keys at time 0.
    pub fn record<H: ScriptHost>(
        &mut self,
        run: &mut Run<H>,
        seconds: Range<f64>,
        out: impl Write + Seek,
        mut progress: impl FnMut(f64),
    ) -> Result<(), Error> {
        let sample_format = hound::SampleFormat::Int;
        let spec = hound::WavSpec {
            channels: 2,
            sample_rate: SAMPLE_RATE,
            bits_per_sample: 16,
            sample_format,
        };
        let mut writer = hound::WavWriter::new(out, spec).map_err(wav_error)?;
        let frame_at = |time: f64| (time * f64::from(SAMPLE_RATE)).round() as usize;
        let (mut mixed, mut frames) = (0, Vec::new());
        while run.step_towards(seconds.end)? {
            run.lost_sounds.take().map_or(Ok(()), Err)?;
            if mixed == 0 {
                run.instance_mut().drain_audio().for_each(|command| self.handle(&command));
            }
            frames.resize(frame_at(run.time()).saturating_sub(mixed), [0.0; 2]);
            self.fill(&mut frames);
            for sample in
                frames.iter().skip(frame_at(seconds.start).saturating_sub(mixed)).flatten()
            {
                writer.write_sample((sample * 32768.0).round() as i16).map_err(wav_error)?;
            }
            mixed += frames.len();
            run.instance_mut().drain_audio().for_each(|command| self.handle(&command));
            progress(run.time());
        }
        writer.finalize().map_err(wav_error)
    }

    /// The sounds that could not be loaded. Each is told once.
    pub fn take_warnings(&self) -> Vec<String> {
        self.warnings.take()
    }
}

fn wav_error(error: hound::Error) -> Error {
    Error::encode("WAV", error)
}
