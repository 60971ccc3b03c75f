use std::fs;

use crate::Folder;

#[test]
fn the_size_follows_the_artboard_or_the_view() {
    let folder = Folder::new();
    let printed = folder.run("render demo.obone -o new/pose.png", 0);
    assert_eq!(
        (&*printed.stdout, &*printed.stderr),
        ("", "wrote new/pose.png: 960 x 720 pixels of the setup pose\n")
    );
    assert_eq!(folder.size_of("new/pose.png"), [960, 720]);
    folder.run("render demo.obone --view -100,-20,50,80 -o part.png", 0);
    assert_eq!(folder.size_of("part.png"), [150, 100]);
}

#[test]
fn each_option_changes_the_picture() {
    let folder = Folder::new();
    let options = [
        "--time 0",
        "--time 1.5",
        "--skin rose",
        "--bones",
        "--fit none",
        "--animation hop --time 1.5",
        "--animation hop --time 1.5 --no-loop",
        "--time 1.5 --set glow=0",
        "--time 1.5 --fire 1:hop",
        "--view -999,0,999,99",
        "--view -999,0,999,99 --fit fill",
        "--view -999,0,999,99 --fit cover",
        "--view -999,0,999,99 --background none",
    ];
    let pictures: std::collections::HashSet<_> =
        options.iter().map(|options| folder.picture(options)).collect();
    assert_eq!(pictures.len(), options.len());
}

#[test]
fn an_id_does_as_well_as_a_name() {
    let folder = Folder::new();
    let mut document: serde_json::Value =
        serde_json::from_slice(&folder.read("demo.obone")).unwrap();
    let by_name = folder.picture("--time 0.6 --state-machine main --set glow=0 --fire 0.2:hop");
    document["stateMachines"][0]["name"] = "Main".into();
    for input in document["stateMachines"][0]["inputs"].as_array_mut().unwrap() {
        if input["id"] == "glow" || input["id"] == "hop" {
            input["name"] = input["id"].as_str().unwrap().to_uppercase().into();
        }
    }
    fs::write(folder.path("demo.obone"), document.to_string()).unwrap();
    assert!(
        folder.picture("--time 0.6 --state-machine main --set glow=0 --fire 0.2:hop") == by_name
    );
}

#[test]
fn the_pointer_reaches_the_listeners() {
    let folder = Folder::new();
    // The pointer over the fox makes it wave, and a click makes it hop.
    let expected = folder.picture("--time 0.6 --set 0.2:wave=true --fire 0.2:hop");
    assert!(folder.picture("--time 0.6 --click 0.2:-10,150") == expected);
    assert!(
        folder.picture("--time 0.6 --pointer 0.2:down:0,150 --pointer 0.2:up:0,150") == expected
    );
    assert!(folder.picture("--time 0.6 --click 0.2:400,150") != expected);
}

#[test]
fn a_sequence_is_numbered_from_one_and_matches_single_pictures() {
    let folder = Folder::new();
    let middle = folder.picture("--animation hop --time 0.5");
    for (output, third, fifth) in [
        ("f.png", "f_0003.png", "f_0005.png"),
        ("g%02d.png", "g03.png", "g05.png"),
        ("d/", "d/frame_0003.png", "d/frame_0005.png"),
    ] {
        folder.run(
            &format!("render demo.obone --size 160x120 --animation hop --fps 4 -o {output}"),
            0,
        );
        assert!(folder.read(third) == middle && !folder.path(fifth).exists(), "{output}");
    }
}

#[test]
fn animations_and_sound_go_by_their_extension() {
    let folder = Folder::new();
    let has = |name: &str, part: &[u8]| {
        folder.read(name).windows(part.len()).any(|window| window == part)
    };
    for name in ["hop.gif", "hop.apng", "hop.WAV"] {
        folder.run(
            &format!("render demo.obone --size 40x30 --animation hop --duration 0.5 -o {name}"),
            0,
        );
    }
    assert!(has("hop.gif", b"GIF89a\x28\0\x1e\0"));
    assert!(has("hop.apng", b"acTL\0\0\0\x0f"), "15 frames");
    // The chime's key is at 0.2 s.
    let samples = folder.read("hop.WAV").split_off(44);
    let first = samples.iter().position(|&byte| byte != 0).unwrap() / 4;
    assert_eq!(samples.len(), 24_000 * 4);
    assert!((9_600..10_420).contains(&first), "{first}");
}

#[test]
fn assets_outside_the_folder_need_a_root() {
    let folder = Folder::new();
    fs::create_dir(folder.path("rig")).unwrap();
    with_sky(&folder, "rig/a.obone", "../picture.png");

    let refused = folder.run("render rig/a.obone --size 8x6 -o out.png", 2).stderr;
    assert!(
        refused.contains(r#"rig/a.obone: image "sky": "../picture.png" lies outside"#)
            && refused.contains("--asset-root")
    );
    assert!(!folder.path("out.png").exists());
    let allowed = "render rig/a.obone --size 8x6 --asset-root . -o";
    assert!(
        folder
            .run(&format!("{allowed} out.png"), 0)
            .stderr
            .starts_with(r#"warning: rig/a.obone: image "sky""#)
    );
    folder.picture("--time 0");
    assert!(folder.run(&format!("{allowed} out.png"), 0).stderr.starts_with("wrote"));
    assert!(
        folder.run(&format!("{allowed} picture.png"), 2).stderr.contains("same file as an input")
    );
}

/// Writes `name`, in which the sky's image is `src`.
fn with_sky(folder: &Folder, name: &str, src: &str) {
    let mut document: serde_json::Value =
        serde_json::from_slice(&folder.read("demo.obone")).unwrap();
    document["images"][0]["src"] = src.into();
    fs::write(folder.path(name), document.to_string()).unwrap();
}

#[test]
fn an_asset_is_found_and_kept_however_its_path_is_spelt() {
    let folder = Folder::new();
    let picture = folder.picture("--time 0");
    for src in ["picture.png", "pictur%65.png", r".\picture.png"] {
        with_sky(&folder, "a.obone", src);
        folder.run("validate a.obone --deny-warnings", 0);
        let refused = folder.run("render a.obone --size 8x6 -o picture.png", 2).stderr;
        assert!(refused.contains("same file as an input"), "{src}: {refused}");
        assert!(folder.read("picture.png") == picture, "{src}");
    }
}

#[test]
fn a_sequence_is_written_whole_or_not_at_all() {
    let folder = Folder::new();
    let render = "render demo.obone --size 8x6 --animation hop --fps 4 -o d/ --duration";
    fs::create_dir_all(folder.path("d/frame_0003.png")).unwrap();
    fs::write(folder.path("d/frame_0001.png"), "old").unwrap();
    assert!(folder.run(&format!("{render} 1"), 2).stderr.contains("frame_0003.png"));
    assert_eq!(folder.read("d/frame_0001.png"), b"old");
    assert_eq!(fs::read_dir(folder.path("d")).unwrap().count(), 2);

    let shorter = folder.run(&format!("{render} 0.5"), 0).stderr;
    assert!(shorter.contains("frame_0003.png is left from a longer sequence"), "{shorter}");
}

#[cfg(unix)]
#[test]
fn writing_to_dev_stdout_keeps_what_its_file_holds() {
    let folder = Folder::new();
    fs::write(folder.path("log"), "kept").unwrap();
    let log = fs::File::options().append(true).open(folder.path("log")).unwrap();
    let mut play = folder.command("play demo.obone --mute --frames 0 --size 8x6");
    assert!(play.args(["--screenshot", "/dev/stdout"]).stdout(log).status().unwrap().success());
    let log = folder.read("log");
    assert!(log.starts_with(b"kept") && log.windows(4).any(|bytes| bytes == b"IEND"));
}

#[test]
fn mistakes_are_named_and_write_nothing() {
    let folder = Folder::new();
    let mistakes = [
        (
            "--animation run",
            r#"demo.obone: no animation named "run"; there are "idle", "wave", "hop""#,
        ),
        ("--skin red", "no skin named"),
        ("--state-machine other", "no state machine named"),
        ("--set 9:speed=1", r#"no input named "speed""#),
        ("--set wave=maybe", "expected true or false"),
        ("--set glow=NaN", "expected a number"),
        ("--set hop=1", "use --fire"),
        ("--fire wave", "use --set"),
        ("--click 1:2", "expected a point"),
        ("--animation hop --fire hop", "cannot be used with"),
        ("--size 0x10", "each side must be 1 to 16384"),
        ("--size 10", "such as 960x720"),
        ("--view 5,0,5,1", "MINX must be less than MAXX"),
        ("--time -1", "expected seconds"),
        ("--time 1e9", "expected seconds"),
        ("--fps 60", "at most 50 frames a second"),
        ("--fps 50 --duration 3600", "more than the limit"),
    ];
    for (options, message) in mistakes {
        let stderr = folder.run(&format!("render demo.obone {options} -o out.gif"), 2).stderr;
        assert!(stderr.contains(message), "{options}: {stderr}");
    }
    assert!(folder.run("render demo.obone -o out.mp4", 2).stderr.contains("must end in .png"));
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 1);
}

#[test]
fn a_script_is_budgeted_by_its_work_and_not_by_the_clock() {
    let folder = Folder::new();
    let mut demo: serde_json::Value = serde_json::from_slice(&folder.read("demo.obone")).unwrap();
    demo["scripts"][0]["code"] = "for (;;) {}".into();
    fs::write(folder.path("busy.obone"), demo.to_string()).unwrap();
    let stderr = folder.run("render busy.obone --time 0.01 --size 8x6 -o busy.png", 0).stderr;
    assert!(stderr.contains("limit of 3000 checks"), "{stderr}");
}
