//! Decodes WAV, MP3, Ogg Vorbis, FLAC and AAC.

use std::io::{Cursor, ErrorKind};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;

use symphonia::core::codecs::audio::well_known::CODEC_ID_OPUS;
use symphonia::core::errors::Error as Fault;
use symphonia::core::formats::TrackType;
use symphonia::core::formats::probe::{Hint, Probe, ProbeOptions};
use symphonia::core::io::MediaSourceStream;

use crate::AssetError;

/// The most frames of a document's sounds together: 35 minutes at 48 kHz, which is 768 MiB once decoded.
pub const MAX_FRAMES: usize = 3 << 25;

/// Looks past the part of a frame with which a cut MP3 starts, but not for a sound deep inside some other file.
static PROBE: LazyLock<Probe> = LazyLock::new(|| {
    let options = ProbeOptions { max_probe_depth: 4096, ..Default::default() };
    let mut probe = Probe::new_with_options(&options);
    symphonia::default::register_enabled_formats(&mut probe);
    probe
});

/// A whole sound of at least one frame.
#[derive(Clone)]
#[non_exhaustive]
pub struct Clip {
    /// Frames a second, as in its file.
    pub rate: f64,
    /// Left and right.
    pub frames: Vec<[f32; 2]>,
}

/// Decodes the file that `src` named. `room` is what the document's other sounds have left of [`MAX_FRAMES`].
///
/// # Errors
///
/// It is damaged, is no such sound, or has [more frames](AssetError::TooLarge) than `room`.
pub fn decode(bytes: &[u8], src: &str, room: usize) -> Result<Clip, AssetError> {
    let mut frames = Vec::new();
    let Found { rate, .. } = play(bytes, src, room, |samples, channels| {
        // Mono goes to both sides; of more than two channels, the front pair is kept.
        let sides = |frame: &[f32]| [frame[0], frame[1.min(channels - 1)]];
        frames.extend(samples.chunks_exact(channels).map(sides));
    })?;
    frames.shrink_to_fit();
    Ok(Clip { rate, frames })
}

/// Like [`decode`], but keeps no samples, and gives the file's media type.
///
/// # Errors
///
/// As for [`decode`].
pub fn check(bytes: &[u8], src: &str) -> Result<&'static str, AssetError> {
    play(bytes, src, MAX_FRAMES, |_, _| {}).map(|found| found.media_type)
}

#[derive(Default)]
struct Found {
    media_type: &'static str,
    is_opus: bool,
    rate: f64,
    frames: usize,
}

/// Hands each packet's interleaved samples, and their number of channels, to `take`.
fn play(
    bytes: &[u8],
    src: &str,
    room: usize,
    take: impl FnMut(&[f32], usize),
) -> Result<Found, AssetError> {
    // Where overflow is checked, the WAV reader panics at a header with an absurd channel count.
    let outcome = catch_unwind(AssertUnwindSafe(|| read(bytes, room, take)));
    match outcome.unwrap_or(Err(Fault::DecodeError("impossible numbers in its header"))) {
        Ok(found) if found.is_opus => Err(AssetError::browser_only(src, "Opus", found.media_type)),
        Ok(found) if found.frames > room => Err(AssetError::TooLarge(format!(
            "the document's sounds would take more than the limit of {} MiB once decoded",
            (MAX_FRAMES * size_of::<[f32; 2]>()) >> 20
        ))),
        Ok(found) if found.frames == 0 || found.rate <= 0.0 => {
            Err(AssetError::undecodable(src, "it has no samples"))
        }
        Ok(found) => Ok(found),
        Err(Fault::Unsupported(_)) => {
            Err(AssetError::undecodable(src, "not a PCM WAV, MP3, Ogg Vorbis, FLAC or AAC file"))
        }
        Err(fault) => Err(AssetError::undecodable(src, fault)),
    }
}

/// Stops soon after `room` frames.
fn read(bytes: &[u8], room: usize, mut take: impl FnMut(&[f32], usize)) -> Result<Found, Fault> {
    let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    let mut reader = PROBE.probe(&Hint::new(), stream, Default::default(), Default::default())?;
    let track =
        reader.default_track(TrackType::Audio).ok_or(Fault::Unsupported("no audio track"))?;
    let codec = track
        .codec_params
        .as_ref()
        .and_then(|codec| codec.audio())
        .ok_or(Fault::Unsupported("no codec"))?;
    let mut found = Found {
        media_type: media_type(reader.format_info().short_name),
        is_opus: codec.codec == CODEC_ID_OPUS,
        ..Found::default()
    };
    if found.is_opus {
        return Ok(found);
    }
    let mut decoder =
        symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default())?;
    let (track, mut samples) = (track.id, Vec::<f32>::new());
    while found.frames <= room {
        let packet = match reader.next_packet() {
            Ok(Some(packet)) if packet.track_id == track => packet,
            Ok(Some(_)) => continue,
            Ok(None) => break,
            // Recorders that stream a WAV cannot go back to write its true length.
            Err(Fault::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => break,
            Err(fault) => return Err(fault),
        };
        let audio = match decoder.decode(&packet) {
            Ok(audio) => audio,
            // Players skip a damaged packet, such as the first of an MP3 that was cut.
            Err(Fault::DecodeError(_)) => continue,
            Err(fault) => return Err(fault),
        };
        found.rate = audio.spec().rate().into();
        found.frames += audio.frames();
        samples.resize(audio.samples_interleaved(), 0.0);
        audio.copy_to_slice_interleaved(&mut samples);
        take(&samples, audio.spec().channels().count().max(1));
    }
    Ok(found)
}

/// From Symphonia's name for a container.
fn media_type(container: &str) -> &'static str {
    match container {
        "wave" => "audio/wav",
        "ogg" => "audio/ogg",
        "flac" => "audio/flac",
        "aac" => "audio/aac",
        "isomp4" => "audio/mp4",
        "matroska" => "audio/webm",
        _ => "audio/mpeg",
    }
}
