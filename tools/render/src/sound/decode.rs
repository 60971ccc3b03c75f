//! Decodes WAV, MP3 and Ogg Vorbis, known by their contents.

use std::io::{Cursor, ErrorKind};

use symphonia::core::errors::Error as Fault;
use symphonia::core::formats::TrackType;
use symphonia::core::formats::probe::Hint;
use symphonia::core::io::MediaSourceStream;

use crate::AssetError;

/// A whole sound in stereo, at its file's own rate.
pub(super) struct Clip {
    pub rate: f64,
    pub frames: Vec<[f32; 2]>,
}

/// Decodes the file that `src` named, if it has at most `room` frames.
pub(super) fn decode(bytes: Vec<u8>, src: &str, room: usize) -> Result<Clip, AssetError> {
    // Where overflow is checked, the WAV reader panics at a header with an absurd channel count.
    let outcome = std::panic::catch_unwind(|| read(bytes, room));
    match outcome.unwrap_or(Err(Fault::DecodeError("impossible numbers in its header"))) {
        Ok(clip) if clip.frames.len() > room => Err(AssetError::TooLarge(
            "the document's sounds would take more than 1 GiB once decoded".to_owned(),
        )),
        Ok(clip) if clip.frames.is_empty() || clip.rate <= 0.0 => {
            Err(AssetError::undecodable(src, "it has no samples"))
        }
        Ok(clip) => Ok(clip),
        Err(Fault::Unsupported(_)) => {
            Err(AssetError::undecodable(src, "not a PCM WAV, MP3 or Ogg Vorbis file"))
        }
        Err(fault) => Err(AssetError::undecodable(src, fault)),
    }
}

/// Stops soon after `room` frames.
fn read(bytes: Vec<u8>, room: usize) -> Result<Clip, Fault> {
    let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    let probe = symphonia::default::get_probe();
    let mut reader = probe.probe(&Hint::new(), stream, Default::default(), Default::default())?;
    let track =
        reader.default_track(TrackType::Audio).ok_or(Fault::Unsupported("no audio track"))?;
    let codec = track
        .codec_params
        .as_ref()
        .and_then(|codec| codec.audio())
        .ok_or(Fault::Unsupported("no codec"))?;
    let mut decoder =
        symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default())?;
    let (track, mut clip, mut samples) =
        (track.id, Clip { rate: 0.0, frames: Vec::new() }, Vec::<f32>::new());
    while clip.frames.len() <= room {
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
        clip.rate = audio.spec().rate().into();
        samples.resize(audio.samples_interleaved(), 0.0);
        audio.copy_to_slice_interleaved(&mut samples);
        // Mono goes to both sides; of more than two channels, the front pair is kept.
        let channels = audio.spec().channels().count().max(1);
        clip.frames.extend(
            samples.chunks_exact(channels).map(|frame| [frame[0], frame[1.min(channels - 1)]]),
        );
    }
    Ok(clip)
}
