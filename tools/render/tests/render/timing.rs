//! Which keys a run has reached at a frame's time.

use openbone_render::Run;
use serde_json::json;

use crate::scene::*;

#[test]
fn each_frame_shows_its_own_key() {
    for fps in [12, 24, 25, 30, 60] {
        let time = |frame: u8| f64::from(frame) / f64::from(fps);
        let key = |frame| json!({"time": time(frame), "value": format!("#{frame:02x}0000"), "curve": "stepped"});
        let keys: Vec<_> = (0..fps).map(key).collect();
        let timeline = json!({"target": "slot", "id": "slot0", "property": "color", "keys": keys});
        let flick =
            json!({"id": "a", "name": "a", "duration": 1, "timelines": [timeline], "events": []});
        let scene = Scene::new(1, 1).show(rect("#ffffff", [0.0, 0.0, 1.0, 1.0]));
        let mut instance = scene.with(json!({"animations": [flick]})).posed();
        instance.play("a", true).unwrap();
        let (renderer, view) = (offline(instance.rig()), whole(instance.rig()));
        let mut run = Run::new(instance, Vec::new()).unwrap();
        for frame in 0..4 * fps {
            run.advance_to(time(frame)).unwrap();
            let picture = renderer.render(&run.instance_mut().draw_list(), &view, None).unwrap();
            assert_eq!(at(&picture, 0, 0)[0], frame % fps, "frame {frame} at {fps} a second");
        }
    }
}
