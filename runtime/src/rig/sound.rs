//! Sounds, buses and events.

use std::sync::Arc;

use super::names::{Directory, Ids, Numbering};
use super::read::Result;
use crate::Event;
use crate::format::Node;
use crate::hooks::Marks;
use crate::ids::{BusId, Id, SoundId};

/// The audio files and the mix that a document was saved with.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AudioMix {
    /// The master volume.
    pub master: f64,
    /// Whether everything starts muted.
    pub muted: bool,
    /// The buses.
    pub buses: Vec<Bus>,
    /// The audio files.
    pub assets: Vec<AudioAsset>,
}

/// A mixer channel, such as music or effects.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bus {
    /// The id by which audio commands name it.
    pub id: Arc<str>,
    /// The name.
    pub name: Arc<str>,
    /// The volume.
    pub volume: f64,
    /// Whether it starts muted.
    pub muted: bool,
}

/// An audio file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AudioAsset {
    /// The id by which audio commands name it.
    pub id: Arc<str>,
    /// The name.
    pub name: Arc<str>,
    /// A `data:` URL, or a path from the document's folder.
    pub src: Arc<str>,
    /// The length in seconds, or 0 when the document does not know it.
    pub duration: f64,
}

/// An audio file with its mix settings.
#[derive(Debug)]
pub(crate) struct Sound {
    pub id: Arc<str>,
    pub asset: Arc<str>,
    pub bus: Option<Arc<str>>,
    pub volume: f64,
    pub rate: f64,
    pub looping: bool,
    pub fade_in: f64,
    pub fade_out: f64,
    /// The asset's.
    pub duration: f64,
}

/// A place in the document that starts a sound.
#[derive(Clone, Debug)]
pub(crate) struct Cue {
    pub sound: SoundId,
    /// With the sound's own volume in it.
    pub volume: f64,
    pub rate: f64,
    pub looping: bool,
    /// While a loop with this tag plays for some owner, that owner does not start another.
    pub tag: Option<u32>,
    pub source: Arc<str>,
    /// Those of finding its sound, which count when it plays.
    pub marks: Marks,
}

/// What a cue's tag stands for.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) enum Tag<'a> {
    Key { animation: &'a str, index: usize },
    StateHook { sound: &'a str },
}

/// A bus as something to mute.
#[derive(Debug)]
pub(crate) struct Mutable {
    /// None for the master.
    pub id: Option<Arc<str>>,
    pub starts_muted: bool,
}

#[derive(Debug)]
pub(crate) struct Audio {
    pub mix: AudioMix,
    /// The document's sounds, then each asset as a sound with default settings.
    pub sounds: Vec<Sound>,
    /// The master, the document's buses, then the ids that state machines mute although no bus has them.
    pub mutables: Vec<Mutable>,
    pub bus_directory: Directory<BusId>,
}

impl BusId {
    pub(crate) fn master() -> Self {
        Self::at(0)
    }
}

/// Resolves references to sounds and buses while a rig loads.
#[derive(Debug)]
pub(super) struct AudioReader<'a> {
    pub audio: Audio,
    pub tags: Numbering<Tag<'a>>,
    sounds: Directory<SoundId>,
    bus_ids: Ids<'a, BusId>,
}

impl<'a> AudioReader<'a> {
    pub fn read(node: Node<'a>) -> Result<Self> {
        let mix = AudioMix {
            master: node.get("master").number_or_default(1.0)?,
            muted: node.get("muted").flag(),
            buses: node.get("buses").map_objects(read_bus)?,
            assets: node.get("assets").map_objects(read_asset)?,
        };

        let asset_ids = Ids::<SoundId>::of(node.get("assets"))?;
        let mut sounds = node.get("sounds").map_objects(|sound| {
            read_sound(
                sound,
                asset_ids
                    .resolve(sound.get("asset"))?
                    .map_or(0.0, |asset| mix.assets[asset].duration),
            )
        })?;
        let mut directory = Directory::default();
        for (list, first) in [("sounds", 0), ("assets", sounds.len())] {
            for key in ["id", "name"] {
                for (index, item) in node.get(list).items().enumerate() {
                    directory.add(item.get(key).text()?, SoundId::at(first + index));
                }
            }
        }
        let effects = mix.buses.iter().find(|bus| &*bus.name == "sfx");
        // A sound's length is looked up by its asset's id, which may be an earlier asset's too.
        let duration = |asset: &AudioAsset| mix.assets[asset_ids.0[&*asset.id]].duration;
        sounds.extend(mix.assets.iter().map(|asset| Sound::plain(asset, effects, duration(asset))));

        let mut mutables = vec![Mutable { id: None, starts_muted: mix.muted }];
        let mut bus_ids = Ids::default();
        let mut bus_directory = Directory::default();
        for (bus, node) in mix.buses.iter().zip(node.get("buses").items()) {
            let mutable = || {
                Id::push(
                    &mut mutables,
                    Mutable { id: Some(bus.id.clone()), starts_muted: bus.muted },
                )
            };
            bus_directory
                .add(&bus.id, *bus_ids.0.entry(node.get("id").text()?).or_insert_with(mutable));
        }
        for bus in &mix.buses {
            bus_directory.add(&bus.name, bus_ids.0[&*bus.id]);
        }
        let audio = Audio { mix, sounds, mutables, bus_directory };
        Ok(Self { audio, tags: Numbering::default(), sounds: directory, bus_ids })
    }

    /// A sound by id or name, or else an asset.
    pub fn sound(&self, reference: Node<'_>) -> Result<Option<SoundId>> {
        self.sounds.resolve(reference)
    }

    /// A cue with the sound's own rate and looping, and no tag.
    pub fn cue(
        &self,
        reference: Node<'_>,
        volume: Node<'_>,
        source: &Arc<str>,
    ) -> Result<Option<Cue>> {
        let Some(id) = self.sound(reference)? else { return Ok(None) };
        let sound = &self.audio.sounds[id];
        let volume = sound.volume * volume.number_or_default(1.0)?;
        Ok(Some(Cue {
            sound: id,
            volume,
            rate: sound.rate,
            looping: sound.looping,
            tag: None,
            source: source.clone(),
            marks: Marks::of(|| {
                rule!("audio.resolve", if reference.text().is_ok_and(|word| *word != *sound.id));
                rule!("audio.resolve", if sound.id == sound.asset);
            }),
        }))
    }

    /// The bus with this id, which need not exist, or the master for `null`.
    pub fn bus(&mut self, reference: Node<'a>) -> Result<BusId> {
        let Some(id) = reference.optional_text()? else { return Ok(BusId::master()) };
        let add = || {
            Id::push(&mut self.audio.mutables, Mutable { id: Some(id.into()), starts_muted: false })
        };
        Ok(*self.bus_ids.0.entry(id).or_insert_with(add))
    }
}

impl Sound {
    fn plain(asset: &AudioAsset, bus: Option<&Bus>, duration: f64) -> Self {
        Self {
            id: asset.id.clone(),
            asset: asset.id.clone(),
            bus: bus.map(|bus| bus.id.clone()),
            volume: 1.0,
            rate: 1.0,
            looping: false,
            fade_in: 0.0,
            fade_out: 0.0,
            duration,
        }
    }
}

fn read_bus(node: Node<'_>) -> Result<Bus> {
    Ok(Bus {
        id: node.get("id").shared_text()?,
        name: node.get("name").shared_text()?,
        volume: node.get("volume").number_or_default(1.0)?,
        muted: node.get("muted").flag(),
    })
}

fn read_asset(node: Node<'_>) -> Result<AudioAsset> {
    Ok(AudioAsset {
        id: node.get("id").shared_text()?,
        name: node.get("name").shared_text()?,
        src: node.get("src").shared_text()?,
        duration: node.get("duration").hint(0.0),
    })
}

fn read_sound(node: Node<'_>, duration: f64) -> Result<Sound> {
    Ok(Sound {
        id: node.get("id").shared_text()?,
        asset: node.get("asset").shared_text()?,
        bus: node.get("bus").optional_text()?.map(Arc::from),
        volume: node.get("volume").number_or(1.0)?,
        rate: node.get("rate").number_or(1.0)?,
        looping: node.get("loop").flag(),
        fade_in: node.get("fadeIn").number_or(0.0)?,
        fade_out: node.get("fadeOut").number_or(0.0)?,
        duration,
    })
}

/// An event as the document defines it, with the payload that a key or a script may replace.
#[derive(Debug)]
pub(crate) struct EventType {
    pub id: Arc<str>,
    pub name: Arc<str>,
    pub int: f64,
    pub float: f64,
    pub string: Arc<str>,
    pub cue: Option<Cue>,
    /// The sound and its volume as they were written, which scripts get to see.
    pub audio: Option<Arc<str>>,
    pub volume: Option<f64>,
}

impl EventType {
    /// An event with this type's own payload.
    pub fn event(&self, time: f64, animation: Arc<str>) -> Event {
        let Self { name, id, int, float, string, .. } = self;
        Event {
            name: name.clone(),
            id: id.clone(),
            time,
            int: *int,
            float: *float,
            string: string.clone(),
            animation,
            track: None,
        }
    }

    pub(super) fn read(node: Node<'_>, sounds: &AudioReader<'_>) -> Result<Self> {
        let name = node.get("name").shared_text()?;
        let audio = node.get("audio").nonempty_text()?.map(Arc::from);
        let cue =
            sounds.cue(node.get("audio"), node.get("volume"), &format!("event:{name}").into())?;
        Ok(Self {
            id: node.get("id").shared_text()?,
            int: node.get("int").number_or_default(0.0)?,
            float: node.get("float").number_or_default(0.0)?,
            string: node.get("string").shared_text()?,
            cue: cue.filter(|_| audio.is_some()),
            volume: node.get("volume").optional_number()?,
            audio,
            name,
        })
    }
}
