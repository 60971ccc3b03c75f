//! What a hostile document or step can ask for, at the default limits. The limits on files are in `format.rs`.

use openbone_runtime::{AudioCommand, Document, Error, Instance, LoadError, Rig};
use serde_json::{Value, json};

/// The example, whose clip `sway` loops every 2 seconds and has one event.
fn lamp() -> Value {
    serde_json::from_str(include_str!("../examples/lamp.obone")).unwrap()
}

fn load(document: &Value) -> Result<Rig, LoadError> {
    Rig::new(&Document::from_value(document)?)
}

fn with_attachment(attachment: Value) -> Value {
    let mut document = lamp();
    document["skeleton"]["skins"][0]["attachments"]["s_bulb"]["bulb"] = attachment;
    document
}

fn repeat(list: &mut Value, times: usize) {
    *list = vec![list[0].clone(); times].into();
}

fn mesh(kind: &str, vertices: usize) -> Value {
    let zeros = vec![0; 2 * vertices];
    json!({ "type": kind, "name": "bulb", "vertices": zeros, "uvs": zeros, "triangles": [0, 1, 2] })
}

/// A bone of a straight chain.
fn link(index: usize) -> Value {
    json!({ "id": index.to_string(), "parent": index.wrapping_sub(1).to_string(), "x": 1, "y": 0, "rotation": 0,
            "scaleX": 1, "scaleY": 1, "shearX": 0, "shearY": 0 })
}

#[track_caller]
fn assert_over(limit: &str, document: &Value) {
    let error = load(document).unwrap_err();
    assert_eq!(error.limit().map(|limit| limit.name), Some(limit), "{error}");
    assert!(error.to_string().contains(limit), "{error}");
}

fn swaying(document: &Value) -> Instance {
    let mut instance = Instance::new(&load(document).unwrap());
    instance.play("sway", true).unwrap();
    instance
}

#[test]
fn an_attachment_is_refused_beyond_its_limit_and_no_sooner() {
    type Make = fn(usize) -> Value;
    let cases: [(&str, usize, Make); 6] = [
        ("placeholders", 250_000, |count| json!({ "type": "text", "text": "{a}".repeat(count) })),
        ("mesh_vertices", 65_535, |count| mesh("mesh", count)),
        ("polygon_points", 5_000, |count| mesh("clipping", count)),
        ("polygon_points", 5_000, |count| json!({ "type": "shape", "points": vec![0; 2 * count] })),
        ("particles", 250_000, |count| json!({ "type": "particles", "maxParticles": count })),
        (
            "bursts",
            10_000,
            |count| json!({ "type": "particles", "bursts": vec![json!({ "time": 0 }); count] }),
        ),
    ];
    for (limit, most, make) in cases {
        load(&with_attachment(make(most))).unwrap();
        assert_over(limit, &with_attachment(make(most + 1)));
    }
}

#[test]
fn polygons_count_together() {
    let with_polygons = |count: usize| {
        let mut document = lamp();
        let polygons = (0..count).map(|index| (index.to_string(), mesh("clipping", 1_000)));
        document["skeleton"]["skins"][0]["attachments"] =
            json!({ "s_bulb": Value::from_iter(polygons) });
        document
    };
    load(&with_polygons(100)).unwrap();
    assert_over("polygon_work", &with_polygons(101));
}

#[test]
fn prewarming_counts_by_the_births_that_it_can_take() {
    let prewarmed = |particles: usize, lifetime: f64| {
        with_attachment(json!({ "type": "particles", "maxParticles": particles, "prewarm": true,
                                "duration": 10, "lifetime": [lifetime, 9] }))
    };
    load(&prewarmed(200_000, 1.0)).unwrap();
    load(&prewarmed(15_000, 0.0)).unwrap();
    assert_over("particle_work", &prewarmed(16_000, 0.0));

    // Slots with one id share their emitter, and each of them steps it.
    let mut shared = prewarmed(15_000, 0.0);
    shared["skeleton"]["slots"] = vec![shared["skeleton"]["slots"][1].clone(); 2].into();
    assert_over("particle_work", &shared);
}

#[test]
fn a_slot_counts_with_its_largest_emitter_alone() {
    let emitter = json!({ "type": "particles", "maxParticles": 125_000 });
    let mut document = lamp();
    let skin = json!({ "attachments": { "s_bulb": { "a": emitter, "b": emitter }, "s_pole": { "a": emitter } } });
    // Each would take most of a megabyte, if it kept texture coordinates and indices for all its particles.
    document["skeleton"]["skins"] = vec![skin; 10_000].into();
    load(&document).unwrap();
    document["skeleton"]["skins"][77]["attachments"]["s_bulb"]["b"]["maxParticles"] =
        125_001.into();
    assert_over("particles", &document);
}

#[test]
fn a_negative_burst_makes_no_room() {
    let bursts = [json!({ "time": 0, "count": -1e9 })];
    let emitter = json!({ "type": "particles", "maxParticles": 5, "rate": 1e6, "bursts": bursts });
    let mut instance = swaying(&with_attachment(emitter));
    instance.advance(0.1).unwrap();
    assert_eq!(instance.draw_list().iter().next_back().unwrap().vertices().len(), 5 * 4);
}

#[test]
fn sharing_cannot_multiply_a_frame_without_bound() {
    let mut slots = with_attachment(mesh("mesh", 10_000));
    slots["skeleton"]["slots"] = vec![slots["skeleton"]["slots"][1].clone(); 1_000].into();
    assert_over("frame_vertices", &slots);

    // A key that repeats a slot draws it in the places of the others that it names.
    let mut repeated = with_attachment(mesh("mesh", 10_000));
    let ids = Vec::from_iter((0..1_000).map(|index| json!(format!("empty{index}"))));
    let empty =
        |id| json!({ "id": id, "name": id, "bone": repeated["skeleton"]["slots"][1]["bone"] });
    let empty = Vec::from_iter(ids.iter().map(empty));
    repeated["skeleton"]["slots"].as_array_mut().unwrap().extend(empty);
    assert!(load(&repeated).is_ok());
    let keys = [json!({ "time": 0, "value": ([vec![json!("s_bulb"); 1_000], ids].concat()) })];
    repeated["animations"][0]["timelines"] = json!([{ "target": "drawOrder", "keys": keys }]);
    assert_over("frame_vertices", &repeated);

    let mut layers = lamp();
    repeat(&mut layers["animations"][0]["timelines"], 3_000);
    repeat(&mut layers["stateMachines"][0]["layers"], 3_000);
    assert_over("frame_work", &layers);

    let mut listeners = with_attachment(mesh("boundingBox", 10_000));
    repeat(&mut listeners["stateMachines"][0]["listeners"], 1_000);
    assert_over("frame_work", &listeners);

    let mut paths = with_attachment(mesh("path", 3_000));
    paths["skeleton"]["path"] =
        vec![json!({ "id": "c", "bones": ["b_arm"], "target": "s_bulb" }); 1_000].into();
    assert_over("frame_work", &paths);
}

#[test]
fn constraints_count_by_the_bones_that_they_cause_to_be_computed_again() {
    let chain = |moved: fn(usize) -> usize, target: fn(usize) -> usize| {
        let mut document = lamp();
        let ik = |index| json!({ "id": "c", "bones": [moved(index).to_string()], "target": target(index).to_string() });
        document["skeleton"]["bones"] = (0..5_000).map(link).collect();
        document["skeleton"]["ik"] = (0..5_000).map(ik).collect();
        document
    };
    load(&chain(|index| index, |_| 0)).unwrap();
    assert_over("frame_work", &chain(|_| 0, |_| 4_999));
}

#[test]
fn the_texts_of_a_frame_are_bounded_together() {
    let mut document = with_attachment(json!({ "type": "text", "name": "bulb", "text": "{long}" }));
    document["skeleton"]["slots"] = vec![document["skeleton"]["slots"][1].clone(); 100].into();
    document["stateMachines"][0]["inputs"][0] =
        json!({ "name": "long", "type": "string", "default": "x".repeat(1 << 20) });
    let mut instance = swaying(&document);
    let bytes: usize =
        instance.draw_list().iter().map(|item| item.text().unwrap().content.len()).sum();
    assert_eq!(bytes, 17 << 20);
    let reports: Vec<_> = instance.drain_reports().collect();
    let is_reported = matches!(
        reports[..],
        [openbone_runtime::Report::Dropped {
            what: openbone_runtime::Dropped::Texts,
            count: 83,
            ..
        }]
    );
    assert!(is_reported, "{reports:?}");
}

#[test]
fn a_step_that_is_not_finite_changes_nothing() {
    let mut instance = swaying(&lamp());
    let mut untouched = instance.clone();
    for dt in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        assert!(matches!(instance.advance(dt), Err(Error::StepNotFinite(_))));
    }
    instance.advance(1.5).unwrap();
    untouched.advance(1.5).unwrap();
    assert_eq!(instance.bone("head"), untouched.bone("head"));
    assert_eq!(instance.drain_events().count(), 1);
}

#[test]
fn a_huge_step_ends_and_playing_goes_on() {
    let mut instance = swaying(&lamp());
    instance.advance(1e5).unwrap();
    assert_eq!(instance.drain_events().count(), 50_000);
    assert!(
        matches!(instance.advance(1e9), Err(Error::Limit(limit)) if limit.name == "events_per_step")
    );
    instance.drain_events().for_each(drop);
    instance.advance(2.0).unwrap();
    assert_eq!(instance.drain_events().count(), 1);
    for dt in [1e300, f64::MAX, f64::MAX, -f64::MAX] {
        let _ = instance.advance(dt);
        assert!(instance.drain_events().count() <= 100_000);
    }
}

#[test]
fn looping_sounds_do_not_pile_up() {
    let mut document = lamp();
    document["events"][0]["audio"] = "hum".into();
    document["audio"] =
        json!({ "sounds": [{ "id": "hum", "asset": "a", "volume": 1, "rate": 1, "loop": true }] });
    let mut instance = swaying(&document);
    instance.advance(8_192.0).unwrap();
    assert_eq!(instance.drain_audio().count(), 4_096);
    let error = instance.advance(2.0).unwrap_err();
    assert_eq!(error.to_string(), "the step is over the `voices` limit of 4096");
    let (plays, stops): (Vec<_>, Vec<_>) =
        instance.drain_audio().partition(|it| matches!(it, AudioCommand::Play(_)));
    assert_eq!((plays.len(), stops.len()), (1, 2_048));
    assert_eq!(instance.advance(2.0), Ok(()));
}

#[test]
fn a_chain_of_100_000_bones_needs_no_stack() {
    let mut document = lamp();
    document["skeleton"]["bones"] = (0..100_000).map(link).collect();
    document["skeleton"]["ik"] =
        json!([{ "id": "c", "bones": ["0"], "target": "99999", "mix": 1 }]);
    let play = move || {
        let mut instance = swaying(&document);
        instance.advance(0.1).unwrap();
        instance.bone("99999").unwrap().world.x
    };
    let small_stack = std::thread::Builder::new().stack_size(512 << 10);
    assert_eq!(small_stack.spawn(play).unwrap().join().unwrap(), 100_000.0);
}

#[cfg(feature = "scripting")]
mod scripts {
    use openbone_runtime::{Budget, QuickJs, Report, ScriptLimits};

    use super::*;

    /// Runs `copies` of a script, with small budgets that end the tests soon.
    fn running(code: &str, copies: usize) -> Instance<QuickJs> {
        let mut document = lamp();
        let ids = || (0..copies).map(|index| index.to_string());
        document["scripts"] = ids().map(|id| json!({ "id": id, "code": code })).collect();
        document["stateMachines"][0]["scripts"] = ids().collect();
        let mut limits = ScriptLimits::default();
        (limits.step, limits.total_heap_bytes) = (Budget::Checks(200), 16 << 20);
        (limits.call, limits.deadline) = (Budget::Checks(40), std::time::Duration::MAX);
        let mut instance = Instance::with_scripts(&load(&document).unwrap(), QuickJs::new(limits));
        instance.use_state_machine("main").unwrap();
        instance
    }

    fn errors_naming(limit: &str, instance: &mut Instance<QuickJs>) -> usize {
        let names_it = |report: &Report| matches!(report, Report::Error { message, .. } if message.contains(limit));
        instance.drain_reports().filter(names_it).count()
    }

    #[test]
    fn many_events_cannot_multiply_the_budget_of_a_call() {
        let mut instance = running("function onEvent() { for (;;); }", 1);
        for _ in 0..2 {
            instance.advance(100_000.0).unwrap();
            assert_eq!(instance.drain_events().count(), 50_000);
            assert_eq!(errors_naming("`step`", &mut instance), 1);
        }
    }

    #[test]
    fn many_scripts_cannot_multiply_the_heap() {
        let mut instance = running("var block = new Uint8Array(7e6);", 5);
        instance.advance(0.0).unwrap();
        assert_eq!(errors_naming("`total_heap_bytes`", &mut instance), 3);
    }

    #[test]
    fn long_logs_count_by_their_bytes() {
        let mut limits = openbone_runtime::Limits::default();
        limits.events_per_step = 100;
        let mut document = lamp();
        document["scripts"][0]["code"] =
            "function onUpdate() { for (;;) ob.log('x'.repeat(2560)); }".into();
        let rig = Rig::with_limits(&Document::from_value(&document).unwrap(), &limits).unwrap();
        let mut instance = Instance::new(&rig);
        instance.use_state_machine("main").unwrap();
        for _ in 0..10 {
            assert!(matches!(instance.advance(0.1), Err(Error::Limit(_))));
        }
        // Nine fit in a step, and two steps' worth is a backlog.
        assert_eq!(
            instance.drain_reports().filter(|report| matches!(report, Report::Log { .. })).count(),
            18
        );
    }
}
