//! Compares an imported rig with poses that the official DragonBones runtime gave.

use std::path::Path;

use openbone_dragonbones::{Options, import};
use openbone_runtime::{DrawItem, Instance, Rig};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
pub struct Recording {
    pub source: String,
    atlas: String,
    armatures: Vec<Armature>,
}

#[derive(Deserialize)]
struct Armature {
    name: String,
    skin: Option<String>,
    clips: Vec<Clip>,
}

#[derive(Deserialize)]
struct Clip {
    animation: Option<String>,
    duration: f64,
    events: Vec<Event>,
    #[serde(default)]
    sounds: Vec<Event>,
    samples: Vec<Sample>,
}

#[derive(Debug, Deserialize)]
struct Event {
    time: f64,
    name: String,
}

#[derive(Deserialize)]
struct Sample {
    t: f64,
    draw: Vec<Item>,
    /// The right one where a single large step mistimes a nested armature.
    draw_stepped: Option<Vec<Item>>,
}

#[derive(Deserialize)]
struct Item {
    slot: String,
    image: String,
    alpha: f64,
    tint: [f64; 3],
    blend: String,
    vertices: Vec<f64>,
}

/// How a rig compares.
#[derive(Debug, Default)]
pub struct Outcome {
    pub samples: usize,
    /// The farthest that a vertex is off: on whole frames, and between them.
    pub pixels: [f64; 2],
    pub color: f64,
    pub faults: Vec<String>,
}

impl Recording {
    pub fn read(path: &Path) -> Self {
        serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
    }

    /// Imports every recorded armature of `skeleton`, a file in `folder`.
    pub fn compare(&self, folder: &Path, skeleton: &str) -> Outcome {
        let mut outcome = Outcome::default();
        for armature in &self.armatures {
            let mut options = Options::default();
            options.armature = Some(armature.name.clone());
            let imported =
                import(&folder.join(skeleton), &[folder.join(&self.atlas)], &options).unwrap();
            let (rig, json) = (Rig::new(&imported.document).unwrap(), imported.document.to_value());
            for clip in &armature.clips {
                let skin = armature.skin.as_deref();
                let place = format!("{} {skin:?} {:?}", armature.name, clip.animation);
                Player { rig: &rig, json: &json, skin, clip, place, outcome: &mut outcome }.run();
            }
        }
        outcome
    }
}

impl Outcome {
    #[track_caller]
    pub fn assert_good(&self) {
        assert!(self.samples > 0);
        assert!(self.faults.is_empty(), "{}", self.faults.join("\n"));
    }
}

struct Player<'a> {
    rig: &'a Rig,
    json: &'a Value,
    skin: Option<&'a str>,
    clip: &'a Clip,
    place: String,
    outcome: &'a mut Outcome,
}

impl Player<'_> {
    fn run(mut self) {
        self.compare_timing();
        for sample in &self.clip.samples {
            self.compare_sample(sample);
        }
    }

    fn at(&self, time: f64) -> Instance {
        let mut instance = Instance::new(self.rig);
        instance.set_skin(self.skin).unwrap();
        if let Some(animation) = &self.clip.animation {
            instance.play(animation, false).unwrap();
        }
        instance.advance(time).unwrap();
        instance
    }

    fn fault(&mut self, fault: String) {
        self.outcome.faults.push(format!("{}: {fault}", self.place));
    }

    fn compare_timing(&mut self) {
        let animation =
            self.rig.animations().find(|a| Some(a.name) == self.clip.animation.as_deref());
        let duration = animation.map_or(0.0, |animation| animation.duration);
        if (duration - self.clip.duration).abs() > 1e-4 {
            self.fault(format!("lasts {duration}, not {}", self.clip.duration));
        }

        let mut instance = self.at(duration + 1.0);
        let mut fired: Vec<_> =
            instance.drain_events().map(|e| (e.name.to_string(), e.time)).collect();
        for event in self.clip.events.iter().chain(&self.clip.sounds) {
            match fired
                .iter()
                .position(|(name, time)| *name == event.name && (time - event.time).abs() < 1e-4)
            {
                Some(index) => drop(fired.remove(index)),
                None => self.fault(format!("does not fire {event:?}")),
            }
        }
        if !fired.is_empty() {
            self.fault(format!("also fires {fired:?}"));
        }
    }

    fn image(&self, item: &DrawItem) -> &str {
        let slot = self.json["skeleton"]["slots"][item.slot().index()]["id"].as_str().unwrap();
        let skins = self.json["skeleton"]["skins"].as_array().unwrap();
        let worn =
            skins.iter().filter(|skin| skin["name"].as_str() == self.skin).chain(&skins[..1]);
        let mut attachments =
            worn.filter_map(|skin| skin["attachments"][slot].as_object()).flatten();
        let (_, attachment) =
            attachments.find(|(_, each)| each["name"] == item.attachment_name()).unwrap();
        let mut images = self.json["images"].as_array().unwrap().iter();
        images.find(|image| image["id"] == attachment["image"]).unwrap()["name"].as_str().unwrap()
    }

    fn compare_sample(&mut self, sample: &Sample) {
        self.outcome.samples += 1;
        let (t, expected) = (sample.t, sample.draw_stepped.as_ref().unwrap_or(&sample.draw));
        let mut instance = self.at(t);
        let list = instance.draw_list();

        let found = list.iter().map(|item| {
            let blend = item.blend().as_str().replace("additive", "add");
            format!("{} {} {blend} {}", item.slot_name(), self.image(&item), item.vertices().len())
        });
        let found: Vec<_> = found.collect();
        let wanted = expected
            .iter()
            .map(|i| format!("{} {} {} {}", i.slot, i.image, i.blend, i.vertices.len() / 2));
        let wanted: Vec<_> = wanted.collect();
        if found != wanted {
            let same = found.iter().zip(&wanted).take_while(|(a, b)| a == b).count();
            let (found, wanted) = (found.get(same), wanted.get(same));
            return self.fault(format!("at {t}, item {same} is {found:?}, not {wanted:?}"));
        }

        let frame = t * self.rig.artboard().fps;
        let between = usize::from((frame - frame.round()).abs() > 1e-6);
        for (item, wanted) in list.iter().zip(expected) {
            let pairs = item.vertices().iter().zip(wanted.vertices.as_chunks().0);
            let gaps =
                pairs.map(|(&[x, y], [wx, wy])| (f64::from(x) - wx).hypot(f64::from(y) + wy));
            let pixels = largest(gaps);
            let [r, g, b] = wanted.tint;
            let color = item.color().to_array().into_iter().zip([r, g, b, wanted.alpha]);
            let color = largest(color.map(|(found, wanted)| (found - wanted).abs()));

            self.outcome.pixels[between] = self.outcome.pixels[between].max(pixels);
            self.outcome.color = self.outcome.color.max(color);
            if pixels > [0.5, 1.5][between] || color > 0.02 {
                self.fault(format!(
                    "at {t}, {} is off by {pixels:.2} px and {color:.3} in colour",
                    wanted.slot
                ));
            }
        }
    }
}

/// NaN counts as infinite.
fn largest(gaps: impl Iterator<Item = f64>) -> f64 {
    gaps.map(|gap| if gap.is_nan() { f64::INFINITY } else { gap }).fold(0.0, f64::max)
}
