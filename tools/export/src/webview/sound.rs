//! Sounds for iOS, whose WebView decodes no Ogg before 18.4 and no WebM before 17.4.

use std::io::Cursor;

use openbone_assets::{AssetError, sound};

pub(super) fn is_silent_on_ios(media_type: &str) -> bool {
    matches!(media_type, "audio/ogg" | "audio/webm")
}

/// The sound as a 16-bit WAV file at its own rate, in mono where both sides are the same. Decoding stops once even that
/// would exceed `room` bytes.
pub(super) fn to_wav(bytes: &[u8], src: &str, room: usize) -> Result<Vec<u8>, AssetError> {
    let clip = sound::decode(bytes, src, room / size_of::<i16>())?;
    let channels = if clip.frames.iter().all(|[left, right]| left == right) { 1 } else { 2 };
    let spec = hound::WavSpec {
        channels,
        sample_rate: clip.rate as u32,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut file = Cursor::new(Vec::new());
    let mut write = || {
        let mut writer = hound::WavWriter::new(&mut file, spec)?;
        for sample in clip.frames.iter().flat_map(|frame| &frame[..channels.into()]) {
            writer.write_sample((sample * 32768.0).round() as i16)?;
        }
        writer.finalize()
    };
    write().expect("16-bit samples can be written to memory");
    Ok(file.into_inner())
}
