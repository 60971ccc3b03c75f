//! Skins, attachments, colours and texts.

use std::sync::Arc;

use super::{Instance, Lookup};
use crate::error::finite;
use crate::rig::RigData;
use crate::rig::outfit::Outfit;
use crate::rig::skeleton::Shown;
use crate::text::Template;
use crate::{Color, Error, NameKind, ScriptHost, SkinId, SlotId, ids};

/// # Dressing
impl<H: ScriptHost> Instance<H> {
    /// Sets one skin, or none. Either way, the default skin fills in what is missing.
    pub fn set_skin(&mut self, skin: Option<&str>) -> Result<(), Error> {
        self.set_skins(skin)
    }

    /// Sets any number of skins at once, such as a body, a coat and a hat.
    ///
    /// Where several have an attachment of one name, the last of them wins. The bones and constraints of all are active.
    pub fn set_skins(
        &mut self,
        skins: impl IntoIterator<Item: Lookup<SkinId>>,
    ) -> Result<(), Error> {
        let skins = skins.into_iter().map(|skin| Ok(skin.look_up(self.rig())?.id));
        let mut skins = skins.collect::<Result<Vec<_>, Error>>()?;
        for index in (0..skins.len()).rev() {
            if skins[index + 1..].contains(&skins[index]) {
                skins.remove(index);
            }
        }
        if skins != self.state.pose.outfit.skins {
            self.dress(skins);
            self.state.mark_host_call();
        }
        Ok(())
    }

    pub(super) fn dress(&mut self, skins: Vec<ids::SkinId>) {
        let RigData { wardrobe, entries, bones, constraints, .. } = &*self.state.rig.0;
        self.state.pose.outfit =
            Arc::new(Outfit::new(skins, wardrobe, entries, bones, constraints));
        self.state.is_drawn = false;
    }

    /// The name of the skin that is set, or of the last of several.
    pub fn skin(&self) -> Option<&str> {
        self.skins().next_back()
    }

    /// The names of the skins that are set.
    pub fn skins(&self) -> impl ExactSizeIterator<Item = &str> + DoubleEndedIterator {
        self.state.pose.outfit.skins.iter().map(|&skin| &*self.rig().0.wardrobe.skins[skin].name)
    }

    /// Has a slot show one of [its attachments](crate::Rig::attachments), or nothing, whatever the document keys, until
    /// it is [released](Self::release_attachment). The skins that are set say what the name stands for.
    ///
    /// ```
    /// # use openbone_runtime::{Instance, Rig};
    /// # let rig = Rig::from_bytes(include_bytes!("../../examples/lamp.obone"))?;
    /// # let mut lamp = Instance::new(&rig);
    /// lamp.set_attachment("bulb", None)?;
    /// lamp.advance(0.0)?;
    /// assert_eq!(lamp.slot("bulb")?.attachment, None);
    ///
    /// lamp.release_attachment("bulb")?;
    /// lamp.advance(0.0)?;
    /// assert_eq!(lamp.slot("bulb")?.attachment, Some("bulb"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_attachment(
        &mut self,
        slot: impl Lookup<SlotId>,
        attachment: Option<&str>,
    ) -> Result<(), Error> {
        let (slot, rig) = (slot.look_up(self.rig())?, &self.rig().0);
        let shown = attachment.map_or(Ok(Shown::Nothing), |name| {
            let found = rig.entries.find(rig.slots.info[slot].canonical, name).map(Shown::Entry);
            let known = || self.rig().attachments(slot);
            found.ok_or_else(|| Error::not_found(NameKind::Attachment, name, known()))
        })?;
        self.state.overrides.attachments.set(slot.id, Some(shown));
        Ok(())
    }

    /// Gives a slot's attachment back to the document.
    pub fn release_attachment(&mut self, slot: impl Lookup<SlotId>) -> Result<(), Error> {
        self.state.overrides.attachments.set(slot.look_up(&self.state.rig)?.id, None);
        Ok(())
    }

    /// Holds a slot's colour, whatever the document keys, or gives it back with `None`.
    pub fn set_slot_color(
        &mut self,
        slot: impl Lookup<SlotId>,
        color: Option<Color>,
    ) -> Result<(), Error> {
        self.state.overrides.colors.set(slot.look_up(&self.state.rig)?.id, checked(color)?);
        Ok(())
    }

    /// Likewise for its [dark colour](crate::Slot::dark). White makes an image flash white, and black is no tint.
    pub fn set_slot_dark(
        &mut self,
        slot: impl Lookup<SlotId>,
        dark: Option<Color>,
    ) -> Result<(), Error> {
        self.state.overrides.darks.set(slot.look_up(&self.state.rig)?.id, checked(dark)?);
        Ok(())
    }

    /// Has a slot's text attachments show another template, or their own again with `None`.
    ///
    /// `{name}` and `{name:0.00}` stand for an input. Write `{{` and `}}` for braces.
    pub fn set_text(
        &mut self,
        slot: impl Lookup<SlotId>,
        template: Option<&str>,
    ) -> Result<(), Error> {
        let slot = self.rig().slots()[slot.look_up(self.rig())?].canonical;
        rule!("text.override", if template.is_none());
        self.state.mark_host_call();
        self.state.templates.set(slot, template.map(|text| Arc::new(Template::parse(text))));
        self.state.is_drawn = false;
        Ok(())
    }
}

fn checked(color: Option<Color>) -> Result<Option<Color>, Error> {
    for channel in color.into_iter().flat_map(Color::to_array) {
        finite("a colour", channel)?;
    }
    Ok(color)
}
