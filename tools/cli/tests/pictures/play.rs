use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use crate::Folder;

#[test]
fn fixed_frames_need_no_display_and_match_render() {
    let folder = Folder::new();
    let log = folder.run("play demo.obone --mute --size 160x120 --fire 0.1:hop --frames 60 --screenshot shot.png", 0).stdout;
    assert!(folder.read("shot.png") == folder.picture("--fire 0.1:hop --time 1"));
    for line in [
        r#"0.100  state     "fox": "idle" -> "hop""#,
        r#"audio     play "chime""#,
        r#"event     "landed""#,
        r#"input     "hops" = 1"#,
    ] {
        assert!(log.contains(line), "{line} is not in\n{log}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_window_needs_a_display() {
    assert!(Folder::new().run("play demo.obone --mute", 2).stderr.contains("there is no display"));
}

/// A child whose standard output is read by the line, and which ends with the test.
struct Process {
    child: Child,
    lines: Receiver<String>,
}

impl Process {
    fn start(command: &mut Command) -> Self {
        let mut child = command
            .stdout(Stdio::piped())
            .spawn()
            .unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let (stdout, (sender, lines)) =
            (BufReader::new(child.stdout.take().unwrap()), mpsc::channel());
        thread::spawn(move || {
            stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { child, lines }
    }

    #[track_caller]
    fn await_line(&self, part: &str) -> String {
        let mut lines =
            std::iter::from_fn(|| self.lines.recv_timeout(Duration::from_secs(60)).ok());
        lines.find(|line| line.contains(part)).unwrap_or_else(|| panic!("no line with {part:?}"))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_window_answers_a_real_mouse_and_keyboard() {
    let server = Process::start(Command::new("Xvfb").args([
        "-displayfd",
        "1",
        "-noreset",
        "-screen",
        "0",
        "1280x800x24",
    ]));
    let display = format!(":{}", server.await_line(""));
    let xdotool = |line: &str| {
        let output = Command::new("xdotool")
            .args(line.split(' '))
            .env("DISPLAY", &display)
            .output()
            .unwrap();
        assert!(output.status.success(), "xdotool {line}");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    };
    let folder = Folder::new();
    let mut viewer = Process::start(
        folder
            .command("play demo.obone --mute --size 160x120 --screenshot shot.png")
            .env("DISPLAY", &display),
    );
    viewer.await_line(r#""fox": "idle""#);
    let window = xdotool("search --sync --onlyvisible --name Lantern");

    // The fox is at this pixel only if the view follows the window's new size.
    xdotool(&format!("windowsize --sync {window} 480 240 windowfocus --sync {window}"));
    xdotool(&format!("mousemove --window {window} 240 150"));
    viewer.await_line(r#""idle" -> "wave""#);
    xdotool("click 1");
    for line in
        [r#""wave" -> "hop""#, r#"play "chime""#, r#"event     "landed""#, r#""idle" -> "wave""#]
    {
        viewer.await_line(line);
    }
    let keys = [
        ("2", r#""wave" = false"#),
        ("1", r#"-> "hop""#),
        ("Down", r#""glow" = 0.9"#),
        ("4", r#"selected  "hops""#),
        ("s", r#"skin      "rose""#),
        ("Right", r#"animation "idle""#),
        ("Left", r#"animation "hop""#),
        ("m", r#"machine   "main""#),
    ];
    for (key, line) in keys {
        xdotool(&format!("key {key}"));
        viewer.await_line(line);
    }
    xdotool("key Escape");
    assert!(viewer.child.wait().unwrap().success());
    assert_eq!(folder.size_of("shot.png"), [480, 240]);
}
