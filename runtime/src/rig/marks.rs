//! The [markers](crate::hooks) of a document as a whole: what it leaves out, repeats or points at in vain.

use std::mem::discriminant;

use foldhash::HashSet;

use super::attachment::Kind;
use super::constraint::Constraints;
use super::skeleton::Bones;
use super::skin::Wardrobe;
use crate::format::{Node, Value};

const ATTACHMENTS: &str = "skeleton.skins.*.attachments.*.*";

pub(super) fn document(root: Node<'_>) {
    rule!("document.required");
    rule!("document.required", degenerate if root.get("skeleton").is_unset());
    let keyed = words(root, "animations.*.timelines.*.target");
    rule!("constraint.values", if crate::ConstraintKind::NAMES.iter().any(|kind| keyed.contains(kind)));
    defaults(root);
    unknown_fields(root);
    duplicates(root);
    dangling(root);
    for machine in root.get("stateMachines").items() {
        dangling_in_machine(root, machine);
    }
    for attachment in at(root, ATTACHMENTS) {
        mismatches(attachment);
    }
}

fn defaults(root: Node<'_>) {
    let lacks = |path| at(root, path).iter().any(|node| node.is_unset());
    rule!("document.defaults", if lacks("events"));
    rule!("document.defaults", if lacks("stateMachines"));
    rule!("document.defaults", if lacks("scripts"));
    rule!("document.defaults", if lacks("skeleton.ik"));
    rule!("document.defaults", if lacks("skeleton.transform"));
    rule!("document.defaults", if lacks("skeleton.path"));
    rule!("document.defaults", if lacks("skeleton.physics"));
    rule!("document.defaults", if lacks("skeleton.sliders"));
    rule!("document.defaults", if lacks("stateMachines.*.bindings"));
    rule!("document.defaults", if lacks("animations.*.audio"));
    rule!("document.defaults", if lacks("skeleton.ik.*.softness"));
    rule!("document.defaults", if lacks("skeleton.ik.*.stretch") || lacks("skeleton.ik.*.compress"));
    rule!("document.defaults", if lacks("skeleton.transform.*.mixShear"));
    rule!("document.defaults", if lacks("skeleton.transform.*.offsetScaleX"));
    rule!("document.defaults", if lacks("skeleton.transform.*.offsetScaleY"));
    rule!("document.defaults", if lacks("skeleton.transform.*.offsetShear"));
    rule!("document.defaults", if lacks("skeleton.transform.*.local") || lacks("skeleton.transform.*.relative"));
}

fn unknown_fields(root: Node<'_>) {
    const ROOT: &str = "format version name fps background textureFilter fonts width height originX originY \
        skeleton images atlas animations events stateMachines audio scripts";
    const SKELETON: &str = "bones slots skins ik transform path physics referenceScale sliders";
    const BONE: &str = "id name parent length x y rotation scaleX scaleY shearX shearY inherit";
    let has_other = |nodes: &[Node<'_>], known: &str| {
        let mut fields = nodes.iter().flat_map(|node| node.entries());
        fields.any(|(key, _)| known.split(' ').all(|known| known != key))
    };
    rule!("document.unknown-fields", if has_other(&[root], ROOT));
    rule!("document.unknown-fields", if has_other(&at(root, "skeleton"), SKELETON));
    rule!("document.unknown-fields", if has_other(&at(root, "skeleton.bones.*"), BONE));
    rule!("document.unknown-fields", if !root.get("fonts").is_absent() || !root.get("textureFilter").is_absent());
}

fn duplicates(root: Node<'_>) {
    let repeats_in = |lists: Vec<Node<'_>>, key| {
        lists.iter().any(|list| {
            let mut seen = HashSet::default();
            !list.items().filter_map(|item| word(item.get(key))).all(|id| seen.insert(id))
        })
    };
    let repeats = |path: &str| repeats_in(at(root, path), "id");
    rule!("document.duplicate-ids", degenerate if repeats("skeleton.bones"));
    rule!("document.duplicate-ids", degenerate if repeats("skeleton.slots"));
    rule!("document.duplicate-ids", degenerate if repeats("skeleton.skins"));
    rule!("document.duplicate-ids", degenerate if repeats("skeleton.ik"));
    rule!("document.duplicate-ids", degenerate if repeats("skeleton.transform"));
    rule!("document.duplicate-ids", degenerate if repeats("skeleton.path"));
    rule!("document.duplicate-ids", degenerate if repeats("skeleton.physics"));
    rule!("document.duplicate-ids", degenerate if repeats("images"));
    rule!("document.duplicate-ids", degenerate if repeats("atlas.pages"));
    rule!("document.duplicate-ids", degenerate if repeats_in(at(root, "atlas.regions"), "image"));
    rule!("document.duplicate-ids", degenerate if repeats("animations"));
    rule!("document.duplicate-ids", degenerate if repeats("events"));
    rule!("document.duplicate-ids", degenerate if repeats("scripts"));
    rule!("document.duplicate-ids", degenerate if repeats("audio.sounds") || repeats("audio.assets"));
    rule!("document.duplicate-ids", degenerate if repeats("audio.buses"));
    rule!("document.duplicate-ids", degenerate if repeats("stateMachines"));
    rule!("document.duplicate-ids", degenerate if repeats("stateMachines.*.inputs"));
    rule!("document.duplicate-ids", degenerate if repeats("stateMachines.*.listeners"));
    rule!("document.duplicate-ids", degenerate if repeats("stateMachines.*.layers"));
    rule!("document.duplicate-ids", degenerate if repeats("stateMachines.*.layers.*.states"));
    rule!("document.duplicate-ids", degenerate if repeats("stateMachines.*.layers.*.transitions"));
    rule!("document.duplicate-ids", degenerate if repeats("stateMachines.*.bindings") || repeats("skeleton.sliders"));
    let skin_ids = words(root, "skeleton.skins.*.id");
    let has_id_of_another = |skin: &Node<'_>| {
        word(skin.get("name"))
            .is_some_and(|name| skin_ids.contains(name) && word(skin.get("id")) != Some(name))
    };
    rule!("frame.names", if at(root, "skeleton.skins.*").iter().any(has_id_of_another));
    let repeats = |path: &str| repeats_in(at(root, path), "name");
    rule!("document.duplicate-names", degenerate if repeats("skeleton.bones|slots|skins") || repeats("animations"));
    rule!("document.duplicate-names", degenerate if repeats("audio.sounds|assets|buses"));
    rule!("document.duplicate-names", degenerate if repeats("stateMachines"));
    rule!("document.duplicate-names", degenerate if repeats("stateMachines.*.inputs|layers"));
}

fn dangling(root: Node<'_>) {
    let ids = |path| words(root, path);
    let (bones, slots, images) =
        (ids("skeleton.bones.*.id"), ids("skeleton.slots.*.id"), ids("images.*.id"));
    let constraints = ids("skeleton.ik|transform|path|physics.*.id");
    let sounds = ids("audio.sounds|assets.*.id|name");
    let misses = |path: &str, known: &HashSet<&str>| !words(root, path).is_subset(known);
    let shown_misses = |field, known: &HashSet<&str>| {
        at(root, ATTACHMENTS).into_iter().any(|it| !words(it, field).is_subset(known))
    };
    let keys_miss = |targets: &[&str], known: &HashSet<&str>| {
        let is_kind = |timeline: &Node<'_>| {
            word(timeline.get("target")).is_some_and(|it| targets.contains(&it))
        };
        let mut timelines = at(root, "animations.*.timelines.*").into_iter().filter(is_kind);
        timelines.any(|timeline| word(timeline.get("id")).is_none_or(|id| !known.contains(id)))
    };
    rule!("document.dangling", degenerate if misses("skeleton.slots.*.bone", &bones));
    rule!("document.dangling", degenerate if misses("skeleton.ik|transform|path.*.bones.*", &bones));
    rule!("document.dangling", degenerate if misses("skeleton.ik|transform.*.target", &bones));
    rule!("document.dangling", degenerate if misses("skeleton.path.*.target", &slots));
    rule!("document.dangling", degenerate if misses("skeleton.physics.*.bone", &bones));
    rule!("document.dangling", degenerate if misses("skeleton.sliders.*.bone", &bones));
    rule!("document.dangling", degenerate if misses("skeleton.sliders.*.animation", &ids("animations.*.id")));
    rule!("document.dangling", degenerate if misses("skeleton.skins.*.bones.*", &bones));
    rule!("document.dangling", degenerate if misses("skeleton.skins.*.constraints.*", &constraints));
    rule!("document.dangling", degenerate if keys_miss(&["bone"], &bones));
    rule!("document.dangling", degenerate if keys_miss(&["slot", "deform", "sequence", "particles"], &slots));
    rule!("document.dangling", degenerate if keys_miss(&crate::ConstraintKind::NAMES, &constraints));
    rule!("document.dangling", degenerate if misses("animations.*.events.*.event", &ids("events.*.id")));
    rule!("document.dangling", degenerate if misses("audio.sounds.*.asset", &ids("audio.assets.*.id")));
    rule!("document.dangling", degenerate if misses("audio.sounds.*.bus", &ids("audio.buses.*.id")));
    for by_slot in at(root, "skeleton.skins.*.attachments") {
        rule!("document.dangling", degenerate if by_slot.entries().any(|(slot, _)| !slots.contains(slot)));
    }
    // These rules say themselves what happens.
    rule!("audio.resolve", degenerate if misses("animations.*.audio.*.sound", &sounds));
    rule!("audio.resolve", degenerate if misses("events.*.audio", &sounds));
    rule!("slider.input", degenerate if misses("skeleton.sliders.*.input", &ids("stateMachines.*.inputs.*.id")));
    rule!("sequence.input", degenerate if shown_misses("input", &ids("stateMachines.*.inputs.*.id")));
    rule!("sequence.mode", degenerate if shown_misses("frames.*.image", &images));
    rule!("region.quad", degenerate if shown_misses("image", &images));
    rule!("mesh.weights", degenerate if shown_misses("weights.*.*.bone", &bones));
    rule!("clip.end", degenerate if shown_misses("end", &slots));
    rule!("atlas.uv", degenerate if misses("atlas.regions.*.image", &images));
    rule!("atlas.uv", degenerate if misses("atlas.regions.*.page", &ids("atlas.pages.*.id")));
    rule!("atlas.white", degenerate if misses("atlas.white.page", &ids("atlas.pages.*.id")));
}

fn dangling_in_machine(root: Node<'_>, machine: Node<'_>) {
    let ids = |path| words(root, path);
    let misses = |path, known: HashSet<&str>| !words(machine, path).is_subset(&known);
    let inputs = || words(machine, "inputs.*.id|name");
    let slots = || ids("skeleton.slots.*.id|name");
    let sounds = || ids("audio.sounds|assets.*.id|name");
    let objects = || ids("skeleton.bones|slots|ik|transform|path|physics.*.id");
    rule!("document.dangling", degenerate if misses("layers.*.states.*.animation", ids("animations.*.id")));
    rule!("document.dangling", degenerate if misses("layers.*.states.*.blend.*.animation", ids("animations.*.id")));
    rule!("document.dangling", degenerate if misses("layers.*.states.*.blendInput", inputs()));
    rule!("document.dangling", degenerate if misses("layers.*.states.*.inputs.*.input", inputs()));
    rule!("document.dangling", degenerate if misses("layers.*.states.*.emitters.*.slot", slots()));
    rule!("document.dangling", degenerate if misses("layers.*.states.*.sounds.*.sound", sounds()));
    rule!("document.dangling", degenerate if misses("layers.*.states.*.scripts.*", ids("scripts.*.id")));
    rule!("document.dangling", degenerate if misses("scripts.*", ids("scripts.*.id")));
    rule!("document.dangling", degenerate if misses("layers.*.transitions.*.conditions.*.input", inputs()));
    rule!("document.dangling", degenerate if misses("listeners.*.slot", slots()));
    rule!("document.dangling", degenerate if misses("listeners.*.actions.*.input", inputs()));
    rule!("document.dangling", degenerate if misses("listeners.*.actions.*.slot", slots()));
    rule!("document.dangling", degenerate if misses("listeners.*.actions.*.sound", sounds()));
    rule!("document.dangling", degenerate if misses("listeners.*.actions.*.event", ids("events.*.id")));
    rule!("document.dangling", degenerate if misses("listeners.*.actions.*.script", ids("scripts.*.id")));
    rule!("document.dangling", degenerate if misses("bindings.*.input", inputs()));
    rule!("document.dangling", degenerate if misses("bindings.*.object", objects()));
    rule!("audio.mute", degenerate if misses("listeners.*.actions.*.bus", ids("audio.buses.*.id")));
    rule!("audio.mute", degenerate if misses("inputs.*.mutes", ids("audio.buses.*.id")));
    for layer in machine.get("layers").items() {
        let mut states = words(layer, "states.*.id");
        rule!("document.dangling", degenerate if !words(layer, "entry").is_subset(&states));
        rule!("document.dangling", degenerate if !words(layer, "states.*.onComplete").is_subset(&states));
        states.insert("@any");
        rule!("document.dangling", degenerate if !words(layer, "transitions.*.from|to").is_subset(&states));
    }
}

/// Lists of an attachment that do not fit each other.
fn mismatches(attachment: Node<'_>) {
    let len = |key| attachment.get(key).items().len();
    let count = len("vertices") / 2;
    let is_beyond = |node: Node<'_>, end| matches!(node.value(), Value::Number(it) if it < 0.0 || it >= end as f64);
    rule!("mesh.weights", degenerate if !attachment.get("weights").is_unset() && len("weights") != count);
    rule!("mesh.weights", degenerate if attachment.get("weights").items().any(|vertex| vertex.items().len() == 0));
    if word(attachment.get("type")) == Some("mesh") {
        rule!("mesh.unchecked", degenerate if len("vertices") % 2 == 1);
        rule!("mesh.unchecked", degenerate if len("uvs") % 2 == 1);
        rule!("mesh.unchecked", degenerate if len("uvs") != len("vertices") || len("triangles") % 3 != 0);
        rule!("mesh.unchecked", degenerate if attachment.get("triangles").items().any(|index| is_beyond(index, count)));
        rule!("bounds.hit.fallback", degenerate if is_beyond(attachment.get("hull"), count + 1));
    }
}

/// Whether constraints meet on a bone, so that their order counts.
pub(super) fn order(bones: &Bones, Constraints { in_order, .. }: &Constraints) {
    // For each bone, the first and the last constraint that moves it or an ancestor.
    let mut movers = vec![(usize::MAX, 0); bones.info.len()];
    let join = |a: (usize, usize), b: (usize, usize)| (a.0.min(b.0), a.1.max(b.1));
    for (index, constraint) in in_order.iter().enumerate() {
        constraint.bones.iter().for_each(|&bone| movers[bone] = join(movers[bone], (index, index)));
    }
    for (bone, parent) in bones.parents.iter().enumerate() {
        movers[bone] = parent.map_or(movers[bone], |parent| join(movers[bone], movers[parent]));
    }
    for (index, constraint) in in_order.iter().enumerate() {
        let is_other_kind =
            |other: usize| discriminant(&in_order[other].kind) != discriminant(&constraint.kind);
        for &bone in constraint.bones.iter().chain([&constraint.target]) {
            let (first, last) = movers[bone];
            rule!("constraint.order", if first < index);
            rule!("constraint.order", if last > index);
            rule!("constraint.order", if first < last && (is_other_kind(first) || is_other_kind(last)));
        }
    }
}

pub(super) fn emitter(node: Node<'_>) {
    let lacks = |keys: &'static str| keys.split(' ').any(|key| node.get(key).is_absent());
    rule!("particles.defaults", if lacks("emitting rate bursts maxParticles duration loop prewarm seed"));
    rule!("particles.defaults", if lacks("shape x y rotation angle radius width height space"));
    rule!("particles.defaults", if lacks("lifetime speed gravity drag"));
    rule!("particles.defaults", if lacks("startSize endSize startRotation endRotation angularVelocity"));
    rule!("particles.defaults", if lacks("look stretch blend colors"));
}

/// The values at a path of keys. `*` stands for every item or field, and `a|b` for both keys.
fn at<'a>(root: Node<'a>, path: &'a str) -> Vec<Node<'a>> {
    path.split('.').fold(vec![root], |nodes, step| {
        let mut found = Vec::new();
        for node in nodes {
            if step == "*" {
                found.extend(node.items().chain(node.entries().map(|(_, field)| field)));
                continue;
            }
            found.extend(step.split('|').map(|key| node.get(key)));
        }
        found
    })
}

fn word(node: Node<'_>) -> Option<&str> {
    match node.value() {
        Value::String(text) if !text.is_empty() => Some(text),
        _ => None,
    }
}

fn words<'a>(root: Node<'a>, path: &'a str) -> HashSet<&'a str> {
    at(root, path).into_iter().filter_map(word).collect()
}

impl Wardrobe {
    pub fn has_sequences(&self) -> bool {
        self.attachments.iter().any(|attachment| matches!(attachment.kind, Kind::Sequence(_)))
    }
}
