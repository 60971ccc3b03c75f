//! What each option does, and what bad input is told.

use openbone_export::{Bounds, Engine, SheetError, SheetOptions};
use openbone_render::Area;
use openbone_runtime::Rig;
use serde_json::{Value, json};

use crate::fixture::{Unzipped, animation, direct, options, render, rig, rig_of};
use crate::rebuild::{assert_same, decode, list, numbers, text, texture_packer, unity};

fn export(rig: &Rig, options: &SheetOptions, engine: Engine) -> Unzipped {
    Unzipped::new(&render(rig, options).unwrap().package(engine, "x"))
}

fn hash(rig: &Rig, options: &SheetOptions) -> Value {
    export(rig, options, Engine::Generic).json("x/x.json")
}

fn clip_names(rig: &Rig, options: &SheetOptions) -> Vec<String> {
    let clips = &hash(rig, options)["meta"]["openbone"]["clips"];
    list(clips).iter().map(|clip| text(&clip["name"]).to_owned()).collect()
}

#[test]
fn frames_are_right_under_every_option() {
    let rig = rig(&["walk", "run"]);
    let changes: [fn(&mut SheetOptions); 6] = [
        |o| o.scale = 0.5,
        |o| o.scale = 2.0,
        |o| o.fps = Some(24.0),
        |o| o.skin = Some("green".to_owned()),
        |o| (o.trim, o.max_size) = (false, 64),
        |o| o.padding = 0,
    ];
    for options in changes.map(options) {
        let files = export(&rig, &options, Engine::Unity);
        for clips in [unity(&files, "x"), texture_packer(&files, "x", "x.json", "anchor")] {
            assert_same(&files, &clips, &rig, &options, Area::artboard(&rig));
        }
    }
}

#[test]
fn content_bounds_keep_what_leaves_the_artboard() {
    let rig = rig_of(vec![animation("a", "left", -60.), animation("b", "right", 90.)]);
    let options = options(|o| o.bounds = Bounds::Content);
    let files = export(&rig, &options, Engine::Generic);
    let meta = &files.json("x/x.json")["meta"]["openbone"];
    let [x, y] = numbers(&meta["origin"], ["x", "y"]);
    let [w, h] = numbers(&meta["sourceSize"], ["w", "h"]);
    assert!((54. ..80.).contains(&x) && (81. ..115.).contains(&(w - x)) && h < 60., "{meta}");
    let area = Area { min_x: -x, min_y: y - h, max_x: w - x, max_y: y };
    assert_same(&files, &texture_packer(&files, "x", "x.json", "pivot"), &rig, &options, area);

    let wider = Area {
        min_x: area.min_x - 8.,
        min_y: area.min_y - 8.,
        max_x: area.max_x + 8.,
        max_y: area.max_y + 8.,
    };
    for clip in ["left", "right"] {
        for frame in direct(&rig, &options, (clip, true), 10, wider) {
            let inside = |index: usize| {
                let (x, y) = (index as u32 % frame.width(), index as u32 / frame.width());
                (8..frame.width() - 8).contains(&x) && (8..frame.height() - 8).contains(&y)
            };
            assert!(
                frame
                    .pixels()
                    .iter()
                    .enumerate()
                    .all(|(index, pixel)| pixel[3] == 0 || inside(index))
            );
        }
    }
}

#[test]
fn an_empty_frame_is_one_pixel_and_a_repeated_one_is_an_alias() {
    let frames = &hash(&rig(&["walk"]), &SheetOptions::default())["frames"];
    let (first, second) = (&frames["walk_0007"], &frames["walk_0008"]);
    assert_eq!(first["spriteSourceSize"], json!({ "x": 0, "y": 0, "w": 1, "h": 1 }));
    assert_eq!((first.get("aliasOf"), &second["aliasOf"]), (None, &json!("walk_0007")));
    assert_eq!(first["frame"], second["frame"]);
}

#[test]
fn no_visible_pixel_borders_on_transparent_black() {
    let (width, rgba) =
        decode(&export(&rig(&["walk"]), &SheetOptions::default(), Engine::Godot), "x/x.png");
    let pairs = rgba.as_chunks::<4>().0.chunks(width as usize).flat_map(|row| row.windows(2));
    let edges: Vec<_> = pairs.filter(|pair| (pair[0][3] == 0) != (pair[1][3] == 0)).collect();
    assert!(edges.len() > 100 && edges.iter().all(|pair| !pair.contains(&[0; 4])));
}

#[test]
fn the_zip_is_the_same_on_any_number_of_threads() {
    let (rig, options) = (rig(&["walk", "run"]), options(|o| o.max_size = 64));
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| render(&rig, &options))
            .unwrap()
            .package(Engine::Generic, "x")
            .to_zip()
            .unwrap()
    });
    assert!(one == three);
    let mut zip = zip::ZipArchive::new(std::io::Cursor::new(one)).unwrap();
    assert_eq!(zip.by_index(0).unwrap().last_modified().unwrap().year(), 1980);
}

#[test]
fn a_helper_animation_is_exported_only_by_name() {
    let mut helper = animation("h", "helper", 5.);
    helper["export"] = false.into();
    let rig = rig_of(vec![helper.clone(), animation("w", "walk", 9.)]);
    assert_eq!(clip_names(&rig, &SheetOptions::default()), ["walk"]);
    let named = options(|o| o.animations = ["walk", "h", "w"].map(str::to_owned).into());
    assert_eq!(clip_names(&rig, &named), ["walk", "helper"]);
    assert!(matches!(
        render(&rig_of(vec![helper]), &SheetOptions::default()),
        Err(SheetError::NoneMarked)
    ));
}

#[test]
fn animations_of_one_name_keep_their_own_frames() {
    let rig = rig(&["walk", "walk", "", "a\nb"]);
    assert_eq!(clip_names(&rig, &SheetOptions::default()), ["walk", "walk-2", "animation", "a b"]);
    let frames = &hash(&rig, &SheetOptions::default())["frames"];
    assert_ne!(frames["walk_0010"]["spriteSourceSize"], frames["walk-2_0010"]["spriteSourceSize"]);
}

#[test]
fn an_animation_of_no_length_has_one_frame() {
    let mut pose = animation("p", "pose", 0.);
    pose["duration"] = 0.into();
    pose["timelines"] = json!([]);
    for looping in [true, false] {
        let sheets = render(&rig_of(vec![pose.clone()]), &options(|o| o.looping = looping));
        assert_eq!(sheets.unwrap().frame_count(), 1);
    }
}

#[test]
fn a_frame_that_is_too_large_is_told_a_scale_that_fits() {
    let rig = rig(&["walk", "run"]);
    for (trim, scale, max_size) in
        [(true, 3., 32), (true, 1., 16), (false, 1., 63), (true, 1000., 64)]
    {
        let mut options = options(|o| (o.trim, o.scale, o.max_size) = (trim, scale, max_size));
        let error = render(&rig, &options).unwrap_err();
        let SheetError::TooLarge { fitting_scale, .. } = error else { panic!("{error}") };
        assert!(error.to_string().ends_with(&format!("a scale of {fitting_scale} would fit")));
        assert!(fitting_scale.to_string().len() <= 4, "{fitting_scale}");
        options.scale = fitting_scale;
        render(&rig, &options).unwrap();
    }
}

#[test]
fn bad_input_is_named() {
    let message = |rig: &Rig, change: fn(&mut SheetOptions)| {
        render(rig, &options(change)).unwrap_err().to_string()
    };
    let lasting = |seconds: f64| {
        let mut long = animation("l", "long", 0.);
        long["duration"] = seconds.into();
        rig_of(vec![long])
    };
    let two = rig(&["walk", "run"]);
    let messages = [
        message(&two, |o| o.animations = vec!["wlak".to_owned()]),
        message(&two, |o| o.skin = Some("red".to_owned())),
        message(&two, |o| {
            (o.animations, o.once) = (vec!["walk".to_owned()], vec!["run".to_owned()])
        }),
        message(&two, |o| o.fps = Some(0.)),
        message(&two, |o| o.scale = f64::NAN),
        message(&two, |o| o.max_size = u32::MAX),
        message(&two, |o| o.padding = u32::MAX),
        message(&two, |o| (o.trim, o.max_size) = (false, 32)),
        message(&rig(&[]), |_| {}),
        message(&rig_of(vec![animation("a", "b", 0.), animation("b", "a", 0.)]), |_| {}),
        message(&lasting(1e6), |_| {}),
        message(&lasting(3000.), |o| o.fps = Some(60.)),
    ];
    insta::assert_snapshot!(messages.join("\n"));
}

#[test]
fn a_frame_of_too_many_pixels_is_told_a_scale_that_can_be_drawn() {
    for trim in [true, false] {
        let options = options(|o| (o.trim, o.scale, o.max_size) = (trim, 250., 16_384));
        let error = render(&rig(&["walk"]), &options).unwrap_err();
        let SheetError::FrameTooLarge { fitting_scale, .. } = error else { panic!("{error}") };
        // The artboard's 64 x 48 units reach the limit at a scale of 147.8.
        assert_eq!(fitting_scale, 147.);
    }
}

#[test]
fn lists_of_frames_that_would_be_too_long_are_refused() {
    let many_frames = options(|o| o.fps = Some(1000.));
    let error = render(&rig(&[&"n".repeat(10_000)]), &many_frames).unwrap_err();
    assert!(matches!(error, SheetError::ListsTooLong), "{error}");

    // Short enough for one sheet, but each frame needs its own.
    let (rig, mut small) = (rig(&[&"n".repeat(30_000)]), options(|o| o.fps = Some(100.)));
    assert_eq!(render(&rig, &small).unwrap().sheet_count(), 1);
    (small.max_size, small.trim) = (64, false);
    assert!(matches!(render(&rig, &small), Err(SheetError::ListsTooLong)));
}
