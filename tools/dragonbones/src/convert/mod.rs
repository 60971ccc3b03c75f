//! From the model to an OpenBone document.
//!
//! Each clip is played as DragonBones would play it (`take`), every value that OpenBone keys is read
//! off that take, and `fit` finds its keys. `check` then plays the result and compares.

mod artboard;
mod attachments;
mod bones;
mod check;
mod choose;
mod deform;
mod events;
mod fit;
mod images;
mod inherit;
mod json;
mod physics;
mod scene;
mod skins;
mod slots;
mod take;

use std::collections::HashSet;

use openbone_runtime::{Document, Rig};
use serde_json::{Value, json};

use self::bones::{Chain, InheritVote, Skeleton};
use self::check::Motion;
use self::events::Events;
use self::images::Images;
use self::inherit::Inherit;
use self::scene::Scene;
use self::skins::Skins;
use self::slots::Slots;
use self::take::Take;
use crate::model::{Armature, Clip, File};
use crate::report::{Error, Report, Result};
use crate::{Atlas, Import, Options};

/// `file_stem` is the name of the skeleton's file without its extension, or empty.
pub(crate) fn document(
    file: &File,
    file_stem: &str,
    atlases: &[Atlas],
    options: &Options,
    mut report: Report,
) -> Result<Import> {
    let armature = match &options.armature {
        Some(name) => choose::by_name(file, name)?,
        None => choose::subject(file, file_stem),
    };
    let mut json = document_json(file, armature, atlases, &mut report)
        .map_err(|error| error.at(format_args!("armature {:?}", armature.name)))?;
    if json["images"] == json!([]) {
        report.warn(format_args!("armature {:?} draws nothing", armature.name));
    }
    let rig = Rig::with_limits(&load(&json)?, &options.limits).map_err(does_not_load)?;
    artboard::fit(&mut json, &rig)?;

    let others = file.armatures.iter().filter(|other| !std::ptr::eq(*other, armature));
    Ok(Import {
        document: load(&json)?,
        armature: armature.name.clone(),
        other_armatures: others.map(|other| other.name.clone()).collect(),
        warnings: report.warnings.into_vec(),
        sources: Vec::new(),
    })
}

fn load(json: &Value) -> Result<Document> {
    Document::from_value(json).map_err(does_not_load)
}

fn does_not_load(cause: impl std::fmt::Display) -> Error {
    Error::new(format_args!("the converted document would not load: {cause}"))
}

fn document_json<'a>(
    file: &'a File,
    armature: &'a Armature,
    atlases: &'a [Atlas],
    report: &mut Report,
) -> Result<Value> {
    let mut scene = Scene::new(file, armature, report)?;
    let mut images = Images::new(atlases);
    let skins = Skins::new(&mut scene, &mut images, report)?;
    let rest = Take::new(&scene, None, report)?;
    let slots = Slots { scene: &scene, skins: &skins, rest: &rest.playheads[0] };

    let (mut vote, mut events, mut animations) =
        (InheritVote::new(&scene), Events::default(), Vec::new());
    vote.count(&scene, &rest);
    for clip in &armature.clips {
        animations.push(in_clip(&scene, clip, report, |take, report| {
            vote.count(&scene, take);
            let mut animation = json!({
                "id": format!("animation:{}", clip.name), "name": clip.name, "duration": take.duration(),
            });
            animation["timelines"] = charged(slots.timelines(take, report)?, report)?.into();
            animation["events"] = events.keys(&scene, clip, take, report)?.into();
            Ok(animation)
        })?);
    }

    let inherits = vote.result(&scene);
    let (skeleton, motions) = move_bones(&scene, &rest, &inherits, report)?;
    for (animation, timelines) in animations.iter_mut().zip(motions) {
        if let Some(others) = animation["timelines"].as_array_mut() {
            others.splice(..0, timelines);
        }
    }

    let mut json = empty_document(&armature.name, &skeleton);
    json["skeleton"]["slots"] = slots.setup_json().into();
    json["skeleton"]["skins"] = skins.into_json(&scene);
    json["skeleton"]["physics"] = physics::constraints(&scene, report)?.into();
    json["events"] = events.finish(report);
    json["animations"] = animations.into();
    images.write(&mut json, report)?;
    Ok(json)
}

/// Takes are large, so only one exists at a time.
fn in_clip<'a, T>(
    scene: &Scene<'a>,
    clip: &'a Clip,
    report: &mut Report,
    work: impl FnOnce(&Take<'a>, &mut Report) -> Result<T>,
) -> Result<T> {
    let result = Take::new(scene, Some(clip), report).and_then(|take| work(&take, report));
    result.map_err(|error| error.at(format_args!("animation {:?}", clip.name)))
}

/// Accounts for timelines that are to be kept.
fn charged(timelines: Vec<Value>, report: &mut Report) -> Result<Vec<Value>> {
    let keys = timelines.iter().filter_map(|timeline| timeline["keys"].as_array()).map(Vec::len);
    report.spend(keys.sum(), 48)?;
    Ok(timelines)
}

/// The skeleton, and each clip's timelines for it.
///
/// An IK constraint stays one if OpenBone's solver puts its bones in the same place in every clip.
/// Otherwise it is dropped, and its result is keyed.
fn move_bones<'s, 'a>(
    scene: &'s Scene<'a>,
    rest: &'s Take<'a>,
    inherits: &'s [Inherit],
    report: &mut Report,
) -> Result<(Skeleton<'s, 'a>, Vec<Vec<Value>>)> {
    let clips = &scene.outermost().clips;
    let mut chains = Chain::all(scene);
    loop {
        let skeleton = Skeleton::new(scene, rest, inherits, chains);
        let mut motions = vec![Motion::fit(&skeleton, rest, report)?];
        for clip in clips {
            motions.push(in_clip(scene, clip, report, |take, report| {
                let motion = Motion::fit(&skeleton, take, report)?;
                Ok(Motion { timelines: charged(motion.timelines, report)?, ..motion })
            })?);
        }

        let strays: HashSet<usize> =
            motions.iter().flat_map(|m| &m.strays).map(|(bone, _)| *bone).collect();
        if strays.is_empty() || skeleton.chains.is_empty() {
            warn_of_strays(scene, &motions, report);
            return Ok((skeleton, motions.into_iter().skip(1).map(|m| m.timelines).collect()));
        }
        chains = without_strays(scene, skeleton.chains, &strays, report);
    }
}

/// Drops at least one of `chains`.
fn without_strays<'a>(
    scene: &Scene,
    chains: Vec<Chain<'a>>,
    strays: &HashSet<usize>,
    report: &mut Report,
) -> Vec<Chain<'a>> {
    // Turning a bone a little wrong may show only far down the tree.
    let mut suspects = HashSet::new();
    for &stray in strays {
        let mut line = std::iter::successors(Some(stray), |&bone| scene.bones[bone].parent);
        line.all(|bone| suspects.insert(bone));
    }
    let is_suspect = |chain: &Chain| chain.bones.iter().any(|bone| suspects.contains(bone));
    let any_suspect = chains.iter().any(is_suspect);
    let (baked, kept): (Vec<_>, Vec<_>) =
        chains.into_iter().partition(|c| !any_suspect || is_suspect(c));
    for chain in baked {
        report.warn(format_args!(
            "IK constraint {:?} is baked into keys, for OpenBone would solve it differently",
            chain.name
        ));
    }
    kept
}

/// `motions` are the setup pose's and then each clip's.
fn warn_of_strays(scene: &Scene, motions: &[Motion], report: &mut Report) {
    let clips = scene.outermost().clips.iter().map(|clip| format!("animation {:?}", clip.name));
    for (place, motion) in ["the setup pose".to_owned()].into_iter().chain(clips).zip(motions) {
        if let Some((bone, pixels)) = motion.strays.iter().max_by(|a, b| a.1.total_cmp(&b.1)) {
            let bone = &scene.bones[*bone].name;
            report.warn(format_args!("in {place}, bone {bone:?} is up to {pixels:.1} px off"));
        }
    }
}

/// A document that has bones and IK constraints, and nothing else.
fn empty_document(name: &str, skeleton: &Skeleton) -> Value {
    json!({
        "format": "openbone", "version": 1, "name": name,
        "width": 1, "height": 1, "originX": 0, "originY": 0, "background": null,
        "fps": skeleton.scene.outermost().frame_rate,
        "images": [],
        "skeleton": {
            "bones": skeleton.bones_json(), "slots": [],
            "skins": [{ "id": "skin:default", "name": "default", "attachments": {} }],
            "ik": skeleton.ik_json(), "transform": [], "path": [], "physics": [],
        },
        "events": [], "animations": [], "stateMachines": [], "scripts": [],
    })
}
