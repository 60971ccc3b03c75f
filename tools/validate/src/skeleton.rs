//! Bones, slots and skins.

use std::collections::HashSet;

use openbone_runtime::BoneProperty;

use super::cursor::{At, Quoted};
use super::index::Index;
use super::{Code, attachments, constraints};

pub(super) const INHERIT_MODES: &[&str] = &["normal", "onlyTranslation", "noRotation", "noScale"];
pub(super) const BLEND_MODES: &[&str] = &["normal", "additive", "multiply", "screen"];

pub(super) fn check(skeleton: &At<'_, '_>, index: &Index<'_>) {
    let mut earlier = HashSet::new();
    skeleton.required("bones").each(|bone| {
        check_bone(bone, &earlier, index);
        earlier.extend(bone.raw()["id"].as_str());
    });
    skeleton.required("slots").each(|slot| check_slot(slot, index));
    let skins = skeleton.required("skins");
    if skins.each(|skin| check_skin(skin, index)) == Some(0) {
        skins.warn(Code::WrongLength, "there is no default skin");
    }
    skeleton.optional("referenceScale").number();
    constraints::check(skeleton, index);
}

fn check_bone(bone: &At<'_, '_>, earlier: &HashSet<&str>, index: &Index<'_>) {
    let field = bone.optional("parent");
    if let Some(parent) = index.bones.resolve(&field).and(field.raw().as_str())
        && !earlier.contains(parent)
    {
        let parent = Quoted(parent);
        field.error(
            Code::ParentAfterChild,
            format_args!(
                "the parent {parent} must come before its child, which otherwise plays as a root"
            ),
        );
    }
    bone.required_numbers(&BoneProperty::NAMES);
    bone.optional("color").editor_color();
    bone.expected("length").number();
    bone.expected("inherit").word(INHERIT_MODES);
}

fn check_slot(slot: &At<'_, '_>, index: &Index<'_>) {
    index.bones.resolve(&slot.required("bone"));
    slot.required("color").color();
    slot.optional("dark").color();
    slot.expected("blend").word(BLEND_MODES);
    index.attachment(slot.raw()["id"].as_str(), &slot.optional("attachment"));
}

/// The reference keeps attachments in plain objects, where it finds these names in a skin that lacks them.
fn check_key(name: &str, attachment: &At<'_, '_>) {
    const INHERITED: &str = "constructor hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString toString \
        valueOf __defineGetter__ __defineSetter__ __lookupGetter__ __lookupSetter__ __proto__";
    if INHERITED.split(' ').any(|inherited| inherited == name) {
        let message = "every JavaScript object has a member of this name, so the reference may not draw this: rename it";
        attachment.warn(Code::NotPortable, message);
    }
}

fn check_skin(skin: &At<'_, '_>, index: &Index<'_>) {
    skin.optional("bones").each(|bone| _ = index.bones.resolve(bone));
    skin.optional("constraints").each(|constraint| _ = index.constraints.resolve(constraint));
    skin.required("attachments").each_field(|slot, by_name| {
        index.slots.find(by_name, slot);
        by_name.each_field(|name, attachment| {
            check_key(name, attachment);
            attachments::check(attachment, slot, index);
        });
    });
}
