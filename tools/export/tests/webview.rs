//! WebView packages, with a stand-in for the player. The CLI's tests open real ones in a browser.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use openbone_export::Package;
use openbone_export::webview::{Error, Host, Options, Player, package};
use openbone_render::{Assets, Fit};
use openbone_runtime::{Color, Document};
use serde_json::{Value, json};

const CORE: &str = "/*! openbone-player, bridge 1 */\ncore\n";
const SANDBOX: &str = "/*! openbone-player: the script sandbox */\nsandbox\n";

type Exported = Result<(Package, Vec<String>), Error>;

fn export(fields: Value, assets: &Assets, host: Host, options: &Options) -> Exported {
    let mut document = json!({
        "format": "openbone", "version": 1, "name": "My hero", "width": 8, "height": 8,
        "skeleton": {"bones": [], "slots": [], "skins": []},
        "animations": [{"id": "a", "name": "\"a\"", "duration": 1}],
    });
    document.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    let script = [CORE, SANDBOX].concat();
    package(document.to_string().as_bytes(), assets, Player::new(&script)?, host, options)
}

fn plain(fields: Value, host: Host) -> Package {
    export(fields, &Assets::embedded_only(), host, &Options::default()).unwrap().0
}

/// A file in the package's one folder.
fn text<'a>(package: &'a Package, path: &str) -> &'a str {
    let (folder, _) = package.files().next().unwrap().0.split_once('/').unwrap();
    let file = package.file(&format!("{folder}/{path}"));
    str::from_utf8(file.unwrap_or_else(|| panic!("no {path} in {package:?}"))).unwrap()
}

#[test]
fn each_host_gets_the_page_where_its_wrapper_looks() {
    let hosts = [
        (Host::Web, "", &["openbone-embed.js", "openbone-embed.d.ts"][..]),
        (Host::Android, "assets/openbone/My_hero/", &["OpenBoneView.kt"]),
        (Host::Ios, "OpenBone/My_hero/", &["OpenBoneView.swift", "OpenBoneAnimation.swift"]),
        (Host::Flutter, "assets/openbone/My_hero/", &["lib/openbone_controller.dart"]),
    ];
    for (host, folder, sources) in hosts {
        let package = plain(json!({}), host);
        assert_eq!(package.files().count(), 4 + sources.len());
        assert!(text(&package, &format!("{folder}index.html")).contains("<title>My hero</title>"));
        assert_eq!(text(&package, &format!("{folder}openbone-player.js")), CORE);
        assert!(
            text(&package, "preview.html").contains(&format!("data-page=\"{folder}index.html\""))
        );
        let readme = text(&package, "README.md");
        assert!(readme.contains("My_hero") && !readme.contains("{{"));
        assert!(sources.iter().all(|source| text(&package, source).contains("OpenBone")));
        if let Some(wrapper) = sources.first() {
            let root = folder.trim_end_matches("My_hero/");
            assert!(text(&package, wrapper).contains(root));
        }
    }
}

#[test]
fn only_a_document_with_scripts_gets_the_sandbox() {
    let package = plain(json!({"scripts": [{"id": "s", "name": "s", "code": "1"}]}), Host::Web);
    assert_eq!(text(&package, "openbone-player.js"), [CORE, SANDBOX].concat());
}

#[test]
fn another_script_is_no_player() {
    for script in ["", "alert(1)", CORE, SANDBOX] {
        assert!(matches!(Player::new(script), Err(Error::NotAPlayer)));
    }
}

#[test]
fn a_name_becomes_no_markup_key_or_path() {
    let package = plain(json!({"name": "../</title><script>\"{{page}}"}), Host::Android);
    for page in ["assets/openbone/title_script_page/index.html", "preview.html"] {
        assert!(
            text(&package, page)
                .contains("<title>../&#60;/title&#62;&#60;script&#62;&#34;{{page}}")
        );
    }
    let page = |name| {
        let package = plain(json!({ "name": name }), Host::Android);
        package
            .files()
            .map(|(path, _)| path.to_owned())
            .find(|path| path.ends_with("index.html"))
            .unwrap()
    };
    assert!(page("狐").is_ascii());
    assert_ne!(page("狐"), page("猫"));
}

#[test]
fn an_animation_is_checked_and_written_into_the_page() {
    let opened = |animation: &str| {
        let mut options = Options::default();
        options.animation = Some(animation.to_owned());
        export(json!({}), &Assets::embedded_only(), Host::Web, &options)
    };
    assert!(
        text(&opened("\"a\"").unwrap().0, "index.html")
            .contains("<body data-animation=\"&#34;a&#34;\">")
    );
    assert!(matches!(opened("b"), Err(Error::Unknown(_))));
}

#[test]
fn the_look_is_written_into_the_page() {
    let mut options = Options::default();
    options.background = Some(Color { r: 0.0, g: 0.2, b: 1.0, a: 0.5 });
    (options.fit, options.clip) = (Some(Fit::Cover), true);
    let (package, _) = export(json!({}), &Assets::embedded_only(), Host::Web, &options).unwrap();
    let body = r##"<body data-fit="cover" data-background="#0033ff80" data-clip="true">"##;
    assert!(text(&package, "index.html").contains(body));
}

fn with_placeholders() -> Options {
    let mut options = Options::default();
    options.placeholders = true;
    options
}

/// The fields of a document that shows one image.
fn showing(src: &str) -> Value {
    let region = json!({
        "type": "region", "image": "i", "x": 0, "y": 0, "rotation": 0, "scaleX": 1, "scaleY": 1, "width": 1, "height": 1,
        "color": "#ffffff",
    });
    json!({
        "images": [{"id": "i", "name": "face", "src": src, "width": 1, "height": 1}],
        "skeleton": {
            "bones": [{
                "id": "b", "name": "b", "length": 0, "x": 0, "y": 0, "rotation": 0, "scaleX": 1, "scaleY": 1,
                "shearX": 0, "shearY": 0,
            }],
            "slots": [{"id": "s", "name": "s", "bone": "b", "color": "#ffffff"}],
            "skins": [{"id": "default", "name": "default", "attachments": {"s": {"face": region}}}],
        },
    })
}

#[test]
fn an_image_that_nothing_shows_is_left_out() {
    let folder = tempfile::tempdir().unwrap();
    let png = include_bytes!("../../assets/tests/data/halves-palette.png");
    fs::write(folder.path().join("draft.png"), png).unwrap();
    let url = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png));
    let mut fields = showing(&url);
    for src in ["draft.png", "lost.png", "data:image/png;base64,AAAA"] {
        let image = json!({"id": &src[..4], "name": "unused", "src": src, "width": 1, "height": 1});
        fields["images"].as_array_mut().unwrap().push(image);
    }
    let (package, warnings) =
        export(fields.clone(), &Assets::within(folder.path()), Host::Web, &Options::default())
            .unwrap();
    let page = text(&package, "index.html");
    assert!(page.contains("id=\"openbone-assets\">{}<") && warnings.is_empty());
    let (_, rest) = page.split_once("id=\"openbone-data\">").unwrap();
    let bytes = BASE64_STANDARD.decode(rest.split_once('<').unwrap().0).unwrap();
    let embedded = Document::from_bytes(&bytes).unwrap().to_value();
    fields["images"][3]["src"] = "".into();
    assert_eq!(
        [&embedded["images"], &embedded["skeleton"]],
        [&fields["images"], &fields["skeleton"]]
    );
}

#[test]
fn a_file_is_embedded_or_missed_with_a_warning_or_refused() {
    let folder = tempfile::tempdir().unwrap();
    let png = include_bytes!("../../assets/tests/data/halves-palette.png");
    fs::write(folder.path().join("a.png"), png).unwrap();
    let assets = Assets::beside(folder.path().join("hero.obone"));
    let with = |src| export(showing(src), &assets, Host::Web, &with_placeholders());
    let error = export(showing("b.png"), &assets, Host::Web, &Options::default()).unwrap_err();
    assert_eq!(error.to_string(), "image \"face\": cannot read \"b.png\": no such file");
    assert!(text(&with("a.png").unwrap().0, "index.html").contains(&format!(
        r#"{{"a.png":"data:image/png;base64,{}"}}"#,
        BASE64_STANDARD.encode(png)
    )));
    for (src, cause) in [("b.png", "no such file"), ("ftp:a.png", "nothing is fetched")] {
        let (package, warnings) = with(src).unwrap();
        let [warning] = &warnings[..] else { panic!("{warnings:?}") };
        assert!(warning.starts_with("image \"face\": ") && warning.contains(cause), "{warning}");
        assert!(text(&package, "index.html").contains("id=\"openbone-assets\">{}<"));
    }
    let message = with("../a.png").unwrap_err().to_string();
    assert!(message.starts_with("image \"face\": ") && message.contains("outside"), "{message}");
}

#[test]
fn only_what_is_the_asset_that_it_is_said_to_be_is_embedded() {
    let folder = tempfile::tempdir().unwrap();
    let assets = Assets::within(folder.path());
    let naming_it = [
        showing("file"),
        json!({"fonts": [{"id": "f", "family": "f", "src": "file"}]}),
        json!({"audio": {"assets": [{"id": "s", "name": "s", "src": "file"}]}}),
    ];
    let files: [(&[u8], [Option<&str>; 3]); 6] = [
        (b"the password", [None; 3]),
        (b"\x89PNG\r\n\x1a\nthe password", [None; 3]),
        (include_bytes!("../../assets/tests/data/halves.jpg"), [Some("image/jpeg"), None, None]),
        (br#"<svg xmlns="http://www.w3.org/2000/svg"/>"#, [Some("image/svg+xml"), None, None]),
        (include_bytes!("../../assets/tests/data/box.woff2"), [None, Some("font/woff2"), None]),
        (include_bytes!("../../assets/tests/data/tone.ogg"), [None, None, Some("audio/ogg")]),
    ];
    for (bytes, media_types) in files {
        fs::write(folder.path().join("file"), bytes).unwrap();
        for (fields, media_type) in naming_it.iter().zip(media_types) {
            let (package, warnings) =
                export(fields.clone(), &assets, Host::Web, &with_placeholders()).unwrap();
            let url =
                |it| format!(r#""file":"data:{it};base64,{}""#, BASE64_STANDARD.encode(bytes));
            let embedded =
                format!("id=\"openbone-assets\">{{{}}}<", media_type.map_or(String::new(), url));
            assert!(text(&package, "index.html").contains(&embedded), "{fields} {media_type:?}");
            assert_eq!(warnings.len(), usize::from(media_type.is_none()), "{warnings:?}");
        }
    }
}

#[test]
fn vorbis_becomes_wav_where_ios_may_play_it() {
    let url = |bytes: &[u8]| format!("data:audio/ogg;base64,{}", BASE64_STANDARD.encode(bytes));
    let embedded = |src: &str, host| {
        let sounds = json!({"audio": {"assets": [{"id": "s", "name": "s", "src": src}]}});
        let assets = Assets::within(concat!(env!("CARGO_MANIFEST_DIR"), "/../assets/tests/data"));
        let (package, warnings) = export(sounds, &assets, host, &Options::default()).unwrap();
        let (_, page) = package.files().find(|(path, _)| path.ends_with("index.html")).unwrap();
        let (_, rest) = str::from_utf8(page).unwrap().split_once("\"openbone-assets\">").unwrap();
        let files: Value = serde_json::from_str(rest.split_once('<').unwrap().0).unwrap();
        (files[src].as_str().unwrap().to_owned(), warnings)
    };
    let ogg = url(include_bytes!("../../assets/tests/data/tone.ogg"));
    for (src, host) in [("tone.ogg", Host::Ios), ("tone.ogg", Host::Flutter), (&ogg, Host::Ios)] {
        let (url, warnings) = embedded(src, host);
        let wav =
            BASE64_STANDARD.decode(url.strip_prefix("data:audio/wav;base64,").unwrap()).unwrap();
        let wav = hound::WavReader::new(&wav[..]).unwrap();
        assert_eq!((wav.spec().channels, wav.spec().sample_rate, wav.len()), (1, 22_050, 11_025));
        for (sample, n) in wav.into_samples::<i16>().zip(0..).skip(500).take(10_000) {
            let sine = 0.5 * (f64::from(n) * std::f64::consts::TAU * 440.0 / 22_050.0).sin();
            assert!((f64::from(sample.unwrap()) / 32_768.0 - sine).abs() < 0.03, "sample {n}");
        }
        assert!(warnings.is_empty(), "{warnings:?}");
    }
    assert_eq!(embedded("tone.ogg", Host::Android), (ogg, vec![]));
    assert!(embedded("tone.mp3", Host::Ios).0.starts_with("data:audio/mpeg;"));
    for opus in ["tone.opus", "tone.webm"] {
        assert!(embedded(opus, Host::Ios).1[0].contains("silent before iOS 18.4"));
    }
}
