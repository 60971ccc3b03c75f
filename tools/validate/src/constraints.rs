//! Constraints and sliders.

use openbone_runtime::{BoneProperty, ConstraintKind};

use super::Code;
use super::cursor::At;
use super::index::Index;

const CHANNELS: &[&str] = &["rotation", "x", "y", "scaleX", "scaleY", "shearY"];

pub(super) fn check(skeleton: &At<'_, '_>, index: &Index<'_>) {
    skeleton.optional("ik").each(|constraint| ik(constraint, index));
    skeleton.optional("transform").each(|constraint| transform(constraint, index));
    skeleton.optional("path").each(|constraint| path(constraint, index));
    skeleton.optional("physics").each(|constraint| physics(constraint, index));
    skeleton.optional("sliders").each(|constraint| slider(constraint, index));
}

/// Checks `bones`, and gives their number.
fn bones(constraint: &At<'_, '_>, index: &Index<'_>) -> Option<usize> {
    constraint.required("bones").each(|bone| _ = index.bones.resolve(bone))
}

fn ik(ik: &At<'_, '_>, index: &Index<'_>) {
    if let Some(count @ (0 | 3..)) = bones(ik, index) {
        ik.optional("bones")
            .error(Code::WrongLength, format_args!("IK takes 1 or 2 bones, and this has {count}"));
    }
    index.bones.resolve(&ik.required("target"));
    ik.required("mix").number();
    ik.expected("bendPositive").flag();
    ik.optional_numbers(&["order", "softness"]);
    ik.optional_flags(&["stretch", "compress", "uniform", "volume"]);
}

fn transform(transform: &At<'_, '_>, index: &Index<'_>) {
    bones(transform, index);
    index.bones.resolve(&transform.required("target"));
    transform.required_numbers(&["mixRotate", "mixTranslate", "mixScale"]);
    transform.optional_numbers(&[
        "order",
        "mixShear",
        "offsetScaleX",
        "offsetScaleY",
        "offsetShear",
    ]);
    transform.optional_flags(&["local", "relative", "localSource"]);
    let mappings = transform.optional("map").each(|mapping| {
        mapping.required("from").word(CHANNELS);
        mapping.required("to").word(CHANNELS);
        mapping.required_numbers(&["scale", "offset"]);
        mapping.optional_numbers(&["min", "max"]);
    });
    if mappings.unwrap_or(0) == 0 {
        transform.required_numbers(&["offsetRotation", "offsetX", "offsetY"]);
    }
}

fn path(path: &At<'_, '_>, index: &Index<'_>) {
    bones(path, index);
    let target = path.required("target");
    index.slot_shows(index.slots.resolve(&target), "path", &target);
    path.expected("positionMode").word(&["fixed", "percent"]);
    path.expected("spacingMode").word(&["length", "fixed", "percent", "proportional"]);
    path.expected("rotateMode").word(&["tangent", "chain", "chainScale"]);
    path.required_numbers(&ConstraintKind::property_names("path"));
    path.required("offsetRotation").number();
    path.optional("order").number();
    path.optional("constantSpeed").flag();
}

fn physics(physics: &At<'_, '_>, index: &Index<'_>) {
    index.bones.resolve(&physics.required("bone"));
    physics.required_numbers(&["x", "y", "rotate", "scaleX"]);
    physics.required_numbers(&ConstraintKind::property_names("physics"));
    physics.expected("fps").number();
    physics.optional("order").number();
    physics.optional("volume").flag();
}

fn slider(slider: &At<'_, '_>, index: &Index<'_>) {
    index.animations.resolve(&slider.required("animation"));
    if slider.raw()["input"].is_null() || !slider.raw()["bone"].is_null() {
        index.bones.resolve(&slider.required("bone"));
        slider.optional("property").word(&BoneProperty::NAMES);
    } else {
        index.inputs.resolve(&slider.required("input"));
    }
    slider.required_numbers(&["from", "to", "mix"]);
    slider.optional_numbers(&["timeFrom", "timeTo"]);
    slider.optional_flags(&["loop", "additive"]);
}
