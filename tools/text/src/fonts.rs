//! Chooses the font for each character.
//!
//! The text's family list is walked in order, taking for each name the document's font and else an
//! installed one. After the list come the document's other fonts, the built-in font, and any
//! installed font that has the character. Installed fonts are not scanned until one is needed.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock};

use fontdb::{Database, FaceInfo};
use harfrust::font::Blob;
use harfrust::{Font, Tag};
use openbone_assets::{AssetError, Assets, font};
use openbone_runtime::Rig;
use read_fonts::FontRef;

use crate::RefusedFont;

const SANS_SERIF: &[&str] = &["Helvetica", "Arial", "DejaVu Sans", "Noto Sans", "Liberation Sans"];
const SERIF: &[&str] =
    &["Times", "Times New Roman", "DejaVu Serif", "Noto Serif", "Liberation Serif"];
const MONOSPACE: &[&str] =
    &["Menlo", "Consolas", "DejaVu Sans Mono", "Noto Sans Mono", "Liberation Mono"];

static INSTALLED: LazyLock<Database> = LazyLock::new(|| {
    let mut database = Database::new();
    database.load_system_fonts();
    database
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FaceId {
    /// An index into [`Rig::fonts`].
    Document(usize),
    Installed(fontdb::ID),
    BuiltIn {
        bold: bool,
    },
}

/// What a text asks for.
pub(crate) struct Request<'a> {
    /// A CSS family list.
    pub families: &'a str,
    pub weight: f64,
}

pub(crate) struct Fonts {
    rig: Rig,
    assets: Assets,
    pub warnings: Vec<String>,
    use_installed: bool,
    /// `None` for a face that would not load.
    loaded: HashMap<FaceId, Option<Font>>,
    /// By family list, and then by the bits of the weight and the character.
    chosen: HashMap<String, HashMap<(u64, char), FaceId>>,
    warned: HashSet<String>,
    /// The bytes that more of the document's fonts may take.
    room: usize,
}

impl Fonts {
    pub fn new(rig: &Rig, assets: Assets) -> Self {
        let (loaded, chosen, warned) = Default::default();
        Self {
            rig: rig.clone(),
            assets,
            warnings: Vec::new(),
            use_installed: true,
            loaded,
            chosen,
            warned,
            room: font::MAX_BYTES,
        }
    }

    pub fn ignore_installed(&mut self) {
        self.use_installed = false;
    }

    pub fn load_all(&mut self) -> Result<(), RefusedFont> {
        (0..self.rig.fonts().len()).try_for_each(|it| self.load(FaceId::Document(it)).map(drop))
    }

    /// How far the middle of the em square lies above the baseline in the text's first font, in ems.
    pub fn middle(&mut self, request: &Request) -> Result<f32, RefusedFont> {
        let face = self.face_for(' ', request)?;
        let font = self.at_weight(face, request.weight);
        let lines = [font.metrics().typo_line, font.metrics().hhea_line].into_iter().flatten();
        let mut extents = lines.map(|line| (line.ascender.to_f64(), line.descender.to_f64().abs()));
        let (above, below) = extents.find(|(above, _)| *above > 0.0).unwrap_or((0.8, 0.2));
        Ok(((above - below) / (above + below) / 2.0) as f32)
    }

    /// A face that [`face_for`](Self::face_for) chose, set to `weight` if it is a variable font.
    pub fn at_weight(&self, face: FaceId, weight: f64) -> Font {
        let font = self.loaded[&face].as_ref().expect("only loaded faces are chosen");
        font.instance_builder().variations([("wght", weight as f32)]).build()
    }

    pub fn face_for(&mut self, character: char, request: &Request) -> Result<FaceId, RefusedFont> {
        let key = (request.weight.to_bits(), character);
        if let Some(&face) = self.chosen.get(request.families).and_then(|faces| faces.get(&key)) {
            return Ok(face);
        }
        let face = self.search(character, request)?;
        self.chosen.entry(request.families.to_owned()).or_default().insert(key, face);
        Ok(face)
    }

    fn search(&mut self, character: char, request: &Request) -> Result<FaceId, RefusedFont> {
        let (rig, weight, use_installed) = (self.rig.clone(), request.weight, self.use_installed);
        let installed =
            |family| if use_installed { installed_faces(family, weight) } else { Vec::new() };
        let built_in = FaceId::BuiltIn { bold: weight >= 600.0 };
        let listed =
            request.families.split(',').map(|family| family.trim().trim_matches(['"', '\'']));
        let candidates = listed
            .flat_map(|family| {
                let system = aliases(family).into_iter().flat_map(|name| installed(Some(name)));
                document_faces(&rig, Some(family), weight).into_iter().chain(system)
            })
            .chain([built_in])
            .chain(document_faces(&rig, None, weight))
            .chain([None].into_iter().flat_map(installed));
        for face in candidates {
            let has = |font: &Font| {
                font.charmap().map_unicode(character).is_some_and(|glyph| glyph.to_u32() != 0)
            };
            if self.load(face)?.is_some_and(|font| has(font) && !font.outline_glyphs().is_empty()) {
                return Ok(face);
            }
        }
        if self.warned.insert(request.families.to_owned()) {
            let (code, families) = (u32::from(character), request.families);
            let warning = format!(
                "font {families:?}: no font has {character:?} (U+{code:04X}); drawing a box"
            );
            self.warnings.push(warning);
        }
        Ok(built_in)
    }

    fn load(&mut self, face: FaceId) -> Result<Option<&Font>, RefusedFont> {
        if !self.loaded.contains_key(&face) {
            let font = match face {
                FaceId::BuiltIn { bold: false } => Font::new(dejavu::sans::regular(), 0),
                FaceId::BuiltIn { bold: true } => Font::new(dejavu::sans::bold(), 0),
                FaceId::Installed(id) => installed_font(id),
                FaceId::Document(index) => {
                    let font = &self.rig.fonts()[index];
                    let family = font.family.to_string();
                    match document_font(&font.src, &self.assets, &mut self.room) {
                        Ok(font) => font,
                        Err(cause) if cause.is_refusal() => {
                            return Err(RefusedFont { family, cause });
                        }
                        Err(cause) => {
                            self.warnings
                                .push(format!("font {family:?}: {cause}; using another font"));
                            None
                        }
                    }
                }
            };
            self.loaded.insert(face, font);
        }
        Ok(self.loaded[&face].as_ref())
    }
}

/// The installed families that a name in a family list stands for.
fn aliases(family: &str) -> Vec<&str> {
    match family.to_ascii_lowercase().as_str() {
        "sans-serif" | "system-ui" | "ui-sans-serif" => SANS_SERIF.to_vec(),
        "serif" | "ui-serif" => SERIF.to_vec(),
        "monospace" | "ui-monospace" => MONOSPACE.to_vec(),
        _ => vec![family],
    }
}

fn same_family(a: &str, b: &str) -> bool {
    a.to_lowercase() == b.to_lowercase()
}

/// The document's faces of one family, or of all: upright ones first, then by closeness of weight.
fn document_faces(rig: &Rig, family: Option<&str>, weight: f64) -> Vec<FaceId> {
    let fonts = rig.fonts().iter().enumerate();
    let mut fonts: Vec<_> =
        fonts.filter(|(_, font)| family.is_none_or(|f| same_family(f, &font.family))).collect();
    fonts.sort_by_key(|(_, font)| (font.italic, (font.weight - weight).abs() as u32));
    fonts.into_iter().map(|(index, _)| FaceId::Document(index)).collect()
}

/// Like [`document_faces`]. Names break ties, since the order of a scan is the file system's.
fn installed_faces(family: Option<&str>, weight: f64) -> Vec<FaceId> {
    let named = |face: &&FaceInfo| {
        family.is_none_or(|f| face.families.iter().any(|(name, _)| same_family(f, name)))
    };
    let mut faces: Vec<_> = INSTALLED.faces().filter(named).collect();
    faces.sort_by_key(|face| {
        let unusual =
            (face.style != fontdb::Style::Normal, face.stretch != fontdb::Stretch::Normal);
        let distance = (f64::from(face.weight.0) - weight).abs() as u32;
        // Pan-CJK families come in a face for each region, and a text does not say its language.
        let japanese = face.families.iter().any(|(name, _)| name.ends_with(" JP"));
        (unusual, distance, !japanese, &face.post_script_name)
    });
    faces.into_iter().map(|face| FaceId::Installed(face.id)).collect()
}

/// Reads tables as they are asked for, so that a search through every font costs only their `cmap`s.
fn installed_font(id: fontdb::ID) -> Option<Font> {
    let table = move |tag: Tag| {
        let copy = |data: &[u8], index| {
            Some(FontRef::from_index(data, index).ok()?.table_data(tag)?.as_bytes().to_vec())
        };
        INSTALLED.with_face_data(id, copy)?.map(Blob::from)
    };
    Font::new(Arc::new(table) as Arc<dyn Fn(Tag) -> Option<Blob> + Send + Sync>, 0)
}

fn document_font(src: &str, assets: &Assets, room: &mut usize) -> Result<Option<Font>, AssetError> {
    let bytes = font::decode(&assets.read(src)?.bytes, src, *room)?.bytes.into_owned();
    *room -= bytes.len();
    Ok(Font::new(bytes, 0))
}
