//! The README's own code, run on the real PixiJS and Phaser in Chromium.

use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use openbone_export::Engine;
use openbone_render::Area;

use crate::fixture::{NAMES, Unzipped, direct, options, render, rig, source};

/// As in `play.js`: the canvas, and the pictures that it takes. Two are past the loop's end.
const SIDE: usize = 128;
const PICTURES: usize = 12;
/// The GPU premultiplies the sheet again, which rounds.
const TOLERANCE: u8 = 1;

#[test]
#[ignore = "needs Chromium, PixiJS and Phaser"]
fn pixi_and_phaser_play_an_export_of_several_sheets() {
    let (rig, options) = (rig(&NAMES[..1]), options(|o| o.max_size = 64));
    let sheets = render(&rig, &options).unwrap();
    assert!(sheets.sheet_count() > 1);
    let files = Unzipped::new(&sheets.package(Engine::Generic, "狐 きつね"));
    let [pixi, phaser] = files.snippets("狐_きつね", "js").try_into().unwrap();
    let readme =
        format!("export async function startPixi(app) {{{pixi}\nreturn sprite;}}\nexport {phaser}");
    fs::write(files.path("readme.js"), readme).unwrap();
    let mut page = "<!doctype html><meta charset=utf-8><body>".to_owned();
    for script in [
        "node_modules/pixi.js/dist/pixi.min.js",
        "node_modules/phaser/dist/phaser.min.js",
        "play.js",
    ] {
        let name = script.rsplit('/').next().unwrap();
        fs::copy(source("tests/engines").join(script), files.path(name)).expect(script);
        page += &format!("<script src={name}></script>");
    }
    fs::write(files.path("index.html"), page).unwrap();

    let seen = open_in_chromium(files.path(""));
    assert!(seen.len() == 2 * PICTURES * SIDE * SIDE * 4, "{}", String::from_utf8_lossy(&seen));
    let frames = direct(&rig, &options, (NAMES[0], true), 10, Area::artboard(&rig));
    for (index, picture) in seen.as_chunks::<4>().0.chunks(SIDE * SIDE).enumerate() {
        let (engine, step) = (["PixiJS", "Phaser"][index / PICTURES], index % PICTURES);
        // The README puts the origin at (64, 96), and the artboard has it at (20, 40).
        let mut expected = vec![[0; 4]; SIDE * SIDE];
        for (y, row) in frames[step % frames.len()].pixels().chunks(64).enumerate() {
            expected[(y + 56) * SIDE + 44..][..64].copy_from_slice(row);
        }
        // On black, what shows is the premultiplied colour.
        let errors = picture
            .iter()
            .zip(expected)
            .flat_map(|(a, b)| (0..3).map(move |c| a[c].abs_diff(b[c])));
        let worst = errors.max().unwrap();
        assert!(worst <= TOLERANCE, "{engine} is off by {worst} in picture {step}");
    }
}

/// Serves `root` to the browser until its page posts a result.
fn open_in_chromium(root: PathBuf) -> Vec<u8> {
    let (listener, (sender, result)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let is_root =
        Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout.trim_ascii() == b"0");
    let mut chromium = Command::new("chromium")
        .args(["--headless", "--no-first-run", "--disable-background-networking", "--disable-sync"])
        .args(["--disable-component-update", "--disable-quic", "--no-proxy-server"])
        .args(["--use-angle=swiftshader", "--enable-unsafe-swiftshader"])
        .args(is_root.then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", root.join("profile").display()))
        .arg(format!("http://{}/index.html", listener.local_addr().unwrap()))
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .expect("`chromium` is on the PATH");
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let (root, sender) = (root.clone(), sender.clone());
            thread::spawn(move || answer(&stream, &root, &sender));
        }
    });
    let result = result.recv_timeout(Duration::from_secs(300));
    chromium.kill().unwrap();
    chromium.wait().unwrap();
    result.expect("the page posts a result")
}

fn answer(mut stream: &TcpStream, root: &Path, result: &Sender<Vec<u8>>) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    if let Some(length) = head.iter().find_map(|line| line.strip_prefix("Content-Length: ")) {
        let mut body = vec![0; length.parse().unwrap()];
        reader.read_exact(&mut body)?;
        return result.send(body).map_err(io::Error::other);
    }
    let path = head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or("/");
    let path = percent_encoding::percent_decode_str(&path[1..]).decode_utf8_lossy();
    let body = fs::read(root.join(&*path))?;
    let kind = match path.rsplit('.').next() {
        Some("html") => "text/html",
        Some("js") => "text/javascript",
        Some("png") => "image/png",
        _ => "application/json",
    };
    write!(
        stream,
        "HTTP/1.0 200 OK\r\nContent-Type: {kind}\r\nContent-Length: {}\r\n\r\n",
        body.len()
    )?;
    stream.write_all(&body)
}
