//! What counts as an image, a font or a sound.

use openbone_assets::{AssetError, Kind, image, sound};

const KINDS: [Kind; 3] = [Kind::Image, Kind::Font, Kind::Sound];

fn read(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/data/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn is_undecodable(kind: Kind, bytes: &[u8]) -> bool {
    matches!(kind.check(bytes, "file"), Err(AssetError::Undecodable { .. }))
}

#[test]
fn a_file_is_of_one_kind_and_has_the_media_type_of_its_contents() {
    let svg = "\u{feff}<?xml version='1.0'?>\r\n<svg xmlns='http://www.w3.org/2000/svg'></svg>";
    let files = [
        (read("halves-palette.png"), Kind::Image, Ok("image/png")),
        (read("halves.jpg"), Kind::Image, Ok("image/jpeg")),
        (read("halves.webp"), Kind::Image, Ok("image/webp")),
        (read("halves.gif"), Kind::Image, Ok("image/gif")),
        (read("halves.bmp"), Kind::Image, Ok("image/bmp")),
        (read("halves.avif"), Kind::Image, Err("image/avif")),
        (svg.into(), Kind::Image, Err("image/svg+xml")),
        (dejavu::sans::regular().into(), Kind::Font, Ok("font/ttf")),
        (read("box.woff"), Kind::Font, Ok("font/woff")),
        (read("box.woff2"), Kind::Font, Ok("font/woff2")),
        (read("tone.mp3"), Kind::Sound, Ok("audio/mpeg")),
        (read("tone.ogg"), Kind::Sound, Ok("audio/ogg")),
        (read("tone.flac"), Kind::Sound, Ok("audio/flac")),
        (read("tone.m4a"), Kind::Sound, Ok("audio/mp4")),
        (read("tone.opus"), Kind::Sound, Err("audio/ogg")),
        (read("tone.webm"), Kind::Sound, Err("audio/webm")),
    ];
    for (bytes, kind, expected) in files {
        let found = kind.check(&bytes, "file").map_err(|error| match error {
            AssetError::BrowserOnly { media_type, .. } => media_type,
            other => panic!("{expected:?}: {other}"),
        });
        assert_eq!(found, expected);
        for other in KINDS.into_iter().filter(|other| *other != kind) {
            assert!(is_undecodable(other, &bytes), "{expected:?} as {other:?}");
        }
    }
}

#[test]
fn a_signature_or_a_buried_sound_makes_no_asset() {
    let notes = b"the password is written here. ".repeat(200);
    let starts: [&[u8]; 14] = [
        b"",
        b"\x89PNG\r\n\x1a\n",
        b"\xff\xd8\xff",
        b"GIF89a\x01\0\x01\0",
        b"BM",
        b"<svg>",
        b"\0\0\0\x14ftypavif\0\0\0\0avif",
        b"wOFF",
        b"wOF2",
        b"OTTO",
        b"\0\x01\0\0",
        b"OggS",
        b"ID3",
        b"RIFF\xff\xff\0\0WAVE",
    ];
    let files = starts.map(|start| [start, &notes].concat());
    for bytes in files.into_iter().chain([[notes.clone(), read("tone.mp3")].concat()]) {
        for kind in KINDS {
            assert!(is_undecodable(kind, &bytes), "{:?} as {kind:?}", bytes[..8].escape_ascii());
        }
    }
}

#[test]
fn a_truncated_image_or_font_does_not_decode() {
    let images = ["halves-palette.png", "halves.webp", "halves.bmp", "halves.jpg"].map(read);
    for bytes in images {
        assert!(is_undecodable(Kind::Image, &bytes[..bytes.len() * 2 / 3]), "{:?}", &bytes[..4]);
    }
    let font = dejavu::sans::regular();
    assert!(is_undecodable(Kind::Font, &font[..font.len() - 100]));
}

#[test]
fn a_photo_is_turned_upright() {
    let image = image::decode(&read("halves-turned.jpg"), "file").unwrap();
    assert_eq!((image.width, image.height), (32, 16));
    let red_at = |x: usize| image.rgba[4 * (8 * 32 + x)];
    assert!(red_at(4).abs_diff(200) <= 3 && red_at(28).abs_diff(40) <= 3);
}

#[test]
fn a_sound_decodes_within_its_room() {
    let flac = read("tone.flac");
    let clip = sound::decode(&flac, "file", 11_025).unwrap();
    assert_eq!((clip.rate, clip.frames.len()), (22_050.0, 11_025));
    let expected = 0.5 * (std::f32::consts::TAU * 440.0 * 10.0 / 22_050.0).sin();
    assert!(clip.frames[10].iter().all(|side| (side - expected).abs() < 1e-4));
    assert!(matches!(sound::decode(&flac, "file", 11_024), Err(AssetError::TooLarge(_))));
}

#[test]
fn a_packed_font_is_measured_before_it_is_unpacked() {
    let mut woff = read("box.woff");
    woff[56] = 0x7f;
    assert!(matches!(Kind::Font.check(&woff, "file"), Err(AssetError::TooLarge(_))));
}

#[test]
fn a_damaged_packed_font_never_panics() {
    for bytes in ["box.woff", "box.woff2"].map(read) {
        for index in 0..bytes.len() {
            let mut flipped = bytes.clone();
            flipped[index] ^= 0x0b;
            let _ = Kind::Font.check(&flipped, "file");
            assert!(Kind::Font.check(&bytes[..index], "file").is_err(), "cut at {index}");
        }
    }
}
