//! The library's calls outside a frame, on a character and on a large rig.

use std::time::Duration;

use anyhow::Result;
use openbone_benches::{DT, frame, load};
use openbone_runtime::scene::{Masks, Scene};
use openbone_runtime::{Document, Instance, Precision, Rig};

use super::LARGE_BONES;
use crate::race::{Runner, local, race};
use crate::subject::Subject;
use crate::table::{table, time};

pub fn measure(per_figure: Duration) -> Result<String> {
    let subjects = [Subject::generated_character()?, Subject::swarm(LARGE_BONES)?];
    let [small, large] = subjects.each_ref().map(|subject| times(subject, per_figure));
    let rows = small?.into_iter().zip(large?);
    let rows = rows.map(|((name, small), (_, large))| [name.into(), time(small), time(large)]);
    Ok(table(["Call", &subjects[0].name, &subjects[1].name], rows))
}

fn times(subject: &Subject, per_figure: Duration) -> Result<Vec<(&'static str, f64)>> {
    let Subject { bytes, rig, .. } = subject;
    let document = Document::from_bytes(bytes)?;
    let binary = document.to_binary(Precision::Float32);
    let mut instance = subject.start(Instance::without_scripts(rig))?;
    instance.advance(30.0 * DT)?;
    let saved = instance.save();
    let [mut played, mut restored, mut copy, mut drawn] = std::array::from_fn(|_| instance.clone());
    restored.restore(&saved)?;
    let (list, mut scene) = (drawn.draw_list(), Scene::new(Masks::Stencil));

    let calls: [(_, Runner<'_>); 12] = [
        ("A frame, for scale", local(|| frame(&mut played))),
        ("`Scene::add`", local(|| (scene.clear(), scene.add(&list)))),
        ("`Rig::from_bytes`, of JSON", local(|| load(bytes))),
        ("`Rig::from_bytes`, of an `.obonb`", local(|| Rig::from_bytes(&binary))),
        ("`Document::to_json`", local(|| document.to_json())),
        ("`Document::to_binary`", local(|| document.to_binary(Precision::Float32))),
        ("`Instance::new`", local(|| Instance::new(rig))),
        ("`clone`", local(|| instance.clone())),
        ("`clone_from`", local(|| copy.clone_from(&instance))),
        ("`save`", local(|| instance.save())),
        ("`restore`", local(|| restored.restore(&saved))),
        ("`checksum`", local(|| instance.checksum())),
    ];
    let (names, mut runners): (Vec<_>, Vec<_>) = calls.into_iter().unzip();
    Ok(names.into_iter().zip(race(&mut runners, per_figure / 4)?).collect())
}
