//! Finds the fields that the importer has never heard of, so that a newer editor's features do not vanish in silence.

use std::collections::BTreeSet;

use super::Field;
use crate::report::listed;

/// The fields of one kind of object.
pub(super) struct Known {
    /// Those that are read, warned of elsewhere, or of use to the editor alone, with spaces between them.
    plain: &'static str,
    /// Those that hold more objects.
    nested: &'static [(&'static str, &'static Known)],
}

const fn plain(plain: &'static str) -> Known {
    Known { plain, nested: &[] }
}

pub(super) const FILE: Known = plain(
    "name version compatibleVersion frameRate isGlobal armature textureAtlas offset stage userData",
);

pub(super) const ARMATURE: Known = Known {
    plain: "name type frameRate aabb canvas defaultActions actions path userData",
    nested: &[
        ("bone", &BONE),
        ("slot", &SLOT),
        ("ik", &plain("name bone target chain bendPositive weight")),
        ("transform", &TRANSFORM_CONSTRAINT),
        ("physics", &PHYSICS),
        ("skin", &Known { plain: "name", nested: &[("slot", &SKIN_SLOT)] }),
        ("animation", &ANIMATION),
    ],
};

const TRANSFORM: Known = plain("x y skX skY scX scY rotate skew");
const COLOR: Known = plain("aM rM gM bM aO rO gO bO");
const BONE: Known = Known {
    plain: "name parent type length alpha userData \
            inheritTranslation inheritRotation inheritScale inheritReflection",
    nested: &[("transform", &TRANSFORM)],
};
const SLOT: Known = Known {
    plain: "name parent displayIndex blendMode alpha zIndex z actions userData",
    nested: &[("color", &COLOR)],
};
// The official runtime reads `relative`, and then makes no use of it.
const TRANSFORM_CONSTRAINT: Known = Known {
    plain: "name target bones translateWeight rotateWeight scaleWeight local relative",
    nested: &[("offset", &TRANSFORM)],
};
const PHYSICS: Known = plain(
    "name bone x y rotate scX shearX limit fps inertia strength damping mass wind windDisturbance gravity weight",
);
const SKIN_SLOT: Known = Known { plain: "name blendMode", nested: &[("display", &DISPLAY)] };
const DISPLAY: Known = Known {
    plain: "name path type subType pivot width height actions share skin inheritDeform offset \
            vertices uvs triangles weights slotPose bonePose edges userEdges filterType color \
            mask maskRange shape closed constantSpeed vertexCount lengths",
    nested: &[("transform", &TRANSFORM)],
};
const ANIMATION: Known = Known {
    plain: "name duration playTimes scale fadeInTime timeline type blendType offset action constraint",
    nested: &[
        ("frame", &KEY),
        ("zOrder", &TIMELINE),
        ("bone", &TIMELINE),
        ("slot", &TIMELINE),
        ("ffd", &TIMELINE),
        ("ik", &TIMELINE),
    ],
};
const TIMELINE: Known = Known {
    plain: "name skin slot scale offset",
    nested: &[
        ("frame", &KEY),
        ("translateFrame", &KEY),
        ("rotateFrame", &KEY),
        ("scaleFrame", &KEY),
        ("displayFrame", &KEY),
        ("colorFrame", &KEY),
    ],
};
const KEY: Known = Known {
    plain: "duration tweenEasing curve x y rotate skew clockwise tweenRotate tweenScale displayIndex \
            z zOrder offset vertices bendPositive weight event events sound action actions",
    nested: &[("transform", &TRANSFORM), ("color", &COLOR), ("value", &COLOR)],
};

/// A warning that names the fields in and below `object` that are not `known`, if there are any.
pub(super) fn fields(object: Field, known: &Known) -> Option<String> {
    let mut found = BTreeSet::new();
    search(object, known, "", &mut found);
    let names = listed(found.iter().map(String::as_str));
    (!found.is_empty()).then(|| format!("unknown fields are left out: {names}"))
}

fn search(object: Field, known: &Known, path: &str, found: &mut BTreeSet<String>) {
    for (key, value) in object.members() {
        let Some((_, inner)) = known.nested.iter().find(|(name, _)| *name == key) else {
            let is_empty = value.list().is_some_and(|items| items.len() == 0);
            if !is_empty && !known.plain.split(' ').any(|name| name == key) {
                found.insert(format!("{path}{key}"));
            }
            continue;
        };
        let path = format!("{path}{key}.");
        match value.list() {
            Some(items) => items.for_each(|item| search(item, inner, &path, found)),
            // A `.dbbin` has maps here, whose keys are the user's names.
            None if ["bone", "slot"].contains(&key) => {}
            None => search(value, inner, &path, found),
        }
    }
}
