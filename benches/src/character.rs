//! A generated character, with about the mean counts of Spine's examples `goblins`, `owl`, `raptor`, `spineboy` and
//! `stretchyman`. Its cost is spread as theirs is, over many small meshes, short chains and a few constraints.

use std::ops::Range;

use serde_json::{Value, json};

use crate::draft::{Draft, id, ids, named};

const HIP: usize = 1;
const CHEST: usize = 4;
const HEAD: usize = 6;
/// From the hip to the tip of the hair.
const SPINE: Range<usize> = 1..10;
/// The first of each limb's four bones, and its parent.
const LIMBS: [(usize, usize); 4] = [(10, HIP), (14, HIP), (18, CHEST), (22, CHEST)];
const TARGETS: Range<usize> = 26..30;
const TAIL: Range<usize> = 30..34;
/// The parts of the face, and what the character carries.
const PROPS: Range<usize> = 34..48;

/// 48 bones, 9 regions, 5 rigid and 7 weighted meshes, 7 constraints and 62 timelines.
pub fn character() -> Vec<u8> {
    let mut draft = Draft::new(0.55);
    bones(&mut draft);
    attachments(&mut draft);
    constraints(&mut draft);
    draft.finish()
}

fn bones(draft: &mut Draft) {
    draft.bone(0, None, [0.0; 3]);
    chain(draft, SPINE, 0);
    for (first, parent) in LIMBS {
        chain(draft, first..first + 4, parent);
    }
    for bone in TARGETS {
        let place = [draft.around(30.0, 8.0), draft.around(0.0, 20.0), 0.0];
        draft.bone(bone, Some(0), place);
        wander(draft, bone, place);
    }
    chain(draft, TAIL, HIP);
    for (number, bone) in PROPS.enumerate() {
        let place = [draft.around(6.0, 6.0), draft.around(0.0, 6.0), draft.around(0.0, 90.0)];
        draft.bone(bone, Some([HEAD, CHEST, HEAD, HIP][number % 4]), place);
        match number {
            0..4 => wander(draft, bone, place),
            4..7 => {
                draft.constant(["bone", &id(bone), "x"], place[0] + 1.0);
                draft.constant(["bone", &id(bone), "y"], place[1] + 1.0);
            }
            7..9 => {
                ["scaleX", "scaleY"].into_iter().for_each(|it| sway(draft, bone, it, [1.0, 0.2]))
            }
            _ => {}
        }
    }
}

/// Bones end to end, each of which turns.
fn chain(draft: &mut Draft, bones: Range<usize>, mut parent: usize) {
    for bone in bones {
        let rotation = draft.around(0.0, 30.0);
        draft.bone(bone, Some(parent), [12.0, 0.0, rotation]);
        sway(draft, bone, "rotation", [rotation, 15.0]);
        parent = bone;
    }
}

fn wander(draft: &mut Draft, bone: usize, [x, y, _]: [f64; 3]) {
    sway(draft, bone, "x", [x, 4.0]);
    sway(draft, bone, "y", [y, 4.0]);
}

fn sway(draft: &mut Draft, bone: usize, property: &str, [centre, spread]: [f64; 2]) {
    draft.timeline(["bone", &id(bone), property], |draft| draft.around(centre, spread).into());
}

fn attachments(draft: &mut Draft) {
    let limbs = LIMBS.map(|(first, _)| first..first + 4).into_iter().zip([28, 44, 16, 24]);
    for (bones, vertices) in
        limbs.chain([(SPINE.start..HEAD, 76), (HEAD..SPINE.end, 4), (TAIL, 24)])
    {
        let mut mesh = draft.mesh(vertices);
        let weights = (0..vertices).map(|vertex| {
            let count = [2, 1, 2, 3, 2, 1, 2, 4, 2, 1, 2, 3][vertex % 12];
            let influence = |i| {
                let bone = bones.start + (vertex * bones.len() / vertices + i) % bones.len();
                draft.influence(bone, count)
            };
            (0..count).map(influence).collect::<Value>()
        });
        mesh["weights"] = weights.collect();
        draft.slot(bones.start, bones.start, mesh);
    }
    let mut props = PROPS;
    for (vertices, bone) in [12, 8, 40, 12, 8].into_iter().zip(&mut props) {
        let mesh = draft.mesh(vertices);
        draft.slot(bone, bone, mesh);
        if vertices == 12 {
            let offsets = |draft: &mut Draft| draft.numbers(2 * vertices, 0.0, 2.0).into();
            draft.timeline(["deform", &format!("s{bone}"), "offsets"], offsets);
        }
    }
    props.for_each(|bone| draft.region(bone));
    draft.fade(PROPS.end - 1);
}

fn constraints(draft: &mut Draft) {
    for (order, ((first, _), target)) in LIMBS.into_iter().zip(TARGETS).enumerate() {
        // Three in four have two bones.
        let bones = ids(first..first + 1 + usize::from(order > 0));
        let ik = json!({"order": order, "bones": bones, "target": id(target), "mix": 1, "bendPositive": true});
        draft.push("ik", named(order, ik));
        draft.constant(["ik", &format!("c{order}"), "mix"], 1.0);
    }
    for (order, bone) in [(4, PROPS.end - 2), (5, PROPS.end - 1)] {
        let constraint = json!({
            "order": order, "bones": [id(bone)], "target": id(SPINE.end - 1),
            "mixRotate": 0.5, "mixTranslate": 0.5, "mixScale": 0, "mixShear": 0,
            "offsetRotation": 0, "offsetX": 0, "offsetY": 0, "offsetScaleX": 0, "offsetScaleY": 0, "offsetShear": 0,
            "local": false, "relative": false,
        });
        draft.push("transform", named(order, constraint));
    }
    let mut path = draft.path(HIP + 1, 3, TAIL);
    path["order"] = 6.into();
    draft.push("path", named(6, path));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_has_the_stated_counts() {
        let document: Value = serde_json::from_slice(&character()).unwrap();
        let count = |list: &Value| list.as_array().unwrap().len();
        let lists = ["bones", "ik", "transform", "path"].map(|it| count(&document["skeleton"][it]));
        assert_eq!(lists, [48, 4, 2, 1]);
        assert_eq!(count(&document["animations"][0]["timelines"]), 62);

        let mut instance = openbone_runtime::Instance::new(&crate::load(&character()).unwrap());
        instance.play("move", true).unwrap();
        crate::advance(&mut instance);
        let list = instance.draw_list();
        assert_eq!(list.iter().count(), 9 + 5 + 7);
        assert_eq!(list.iter().map(|item| item.vertices().len()).sum::<usize>(), 36 + 80 + 216);
    }
}
