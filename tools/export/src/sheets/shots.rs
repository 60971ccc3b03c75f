//! What is to be rendered: which moments of which animations, and through what window.

use openbone_render::{
    Area, Error, Fit, MAX_PIXELS, MAX_SIDE, Renderer, Run, Settled, View, frame_count,
};
use openbone_runtime::{AnimationId, AnimationInfo, Instance, Rig};

use super::options::{
    Bounds, FPS, MAX_FRAMES, MAX_LIST_MIB, MAX_SECONDS, SheetError, SheetOptions,
};
use crate::names::{distinct, frame_name, safe_name};

/// The frame rate of a document whose own makes no sense.
const USUAL_FPS: f64 = 30.0;

/// The frames of all chosen animations.
pub struct Shots<'a> {
    pub options: &'a SheetOptions,
    pub fps: f64,
    pub takes: Vec<Take>,
    /// In its setup pose and the chosen skin.
    dressed: Instance,
}

/// The frames of one animation.
pub struct Take {
    /// What engines call it: the animation's own name, unless that is empty, repeated or unprintable.
    pub name: String,
    /// The name made safe, for files.
    pub stem: String,
    pub looping: bool,
    pub count: usize,
    pub settled: Settled,
    duration: f64,
    /// What the runtime calls it.
    word: String,
}

/// The window that all frames share.
pub struct Canvas {
    pub view: View,
    /// The skeleton's origin, in pixels from the top left.
    pub origin: [f64; 2],
}

impl<'a> Shots<'a> {
    pub fn choose(rig: &Rig, options: &'a SheetOptions) -> Result<Self, SheetError> {
        let mut dressed = Instance::new(rig);
        dressed.set_skin(options.skin.as_deref())?;
        let own_fps = Some(rig.artboard().fps).filter(|fps| FPS.contains(fps));
        let fps = options.fps.or(own_fps).unwrap_or(USUAL_FPS);
        let takes = takes(rig, options, fps)?;
        let mut shots = Self { options, fps, takes, dressed };
        if shots.count() > MAX_FRAMES {
            return Err(SheetError::TooManyFrames(shots.count()));
        }
        shots.check_lists(1)?;
        for take in shots.takes.iter_mut().filter(|take| take.looping) {
            let mut instance = shots.dressed.clone();
            instance.play(&take.word, true)?;
            take.settled = Settled::find(&instance, take.duration, options.scale)?;
        }
        Ok(shots)
    }

    /// Every sheet's JSON lists all animations and frames, and a few other lists hold each name too.
    pub fn check_lists(&self, sheets: usize) -> Result<(), SheetError> {
        const OTHER_LISTS: usize = 8;
        let bytes = |take: &Take| 100 + (take.count + 2) * (take.name.len() + 16);
        let list: usize = self.takes.iter().map(bytes).sum();
        if list.saturating_mul(sheets + OTHER_LISTS) > MAX_LIST_MIB << 20 {
            return Err(SheetError::ListsTooLong);
        }
        Ok(())
    }

    pub fn count(&self) -> usize {
        self.takes.iter().map(|take| take.count).sum()
    }

    pub fn frame_names(&self) -> impl Iterator<Item = String> {
        self.takes.iter().flat_map(|take| (0..take.count).map(|n| frame_name(&take.name, n)))
    }

    /// Hands over the instance of each frame in turn. Every animation starts afresh and is stepped
    /// through in order, as physics and particles need.
    pub fn play(
        &self,
        mut visit: impl FnMut(&mut Instance) -> Result<(), SheetError>,
    ) -> Result<(), SheetError> {
        for take in &self.takes {
            let mut instance = self.dressed.clone();
            instance.play(&take.word, take.looping)?;
            let mut run = Run::new(instance, Vec::new())?;
            for frame in 0..take.count {
                run.advance_to(take.settled.start + frame as f64 / self.fps)?;
                visit(run.instance_mut())?;
            }
        }
        Ok(())
    }

    pub fn canvas(&self, renderer: &Renderer) -> Result<Canvas, SheetError> {
        let scale = self.options.scale;
        let content = match self.options.bounds {
            Bounds::Artboard => None,
            Bounds::Content => self.content(renderer)?,
        };
        let area = content.unwrap_or_else(|| Area::artboard(self.dressed.rig()));
        if ![area.width(), area.height()].iter().all(|side| side.is_finite() && *side > 0.0) {
            return Err(Error::EmptyArea(area).into());
        }
        let mut edges = [-area.min_x, area.max_y, area.max_x, -area.min_y].map(|edge| edge * scale);
        if content.is_some() {
            // This puts the origin on the pixel grid, so that engines need not resample.
            edges = edges.map(f64::ceil);
        }
        let [left, top, right, bottom] = edges;
        // 100 × 1.1 is a little over 110.
        let [width, height] =
            [left + right, top + bottom].map(|side| (side - 1e-6).ceil().max(1.0));
        let limit = if self.options.trim { MAX_SIDE } else { self.options.max_size };
        if width.max(height) > limit.into() {
            return Err(self.options.too_large("an untrimmed frame".to_owned(), width, height));
        }
        if width * height > MAX_PIXELS as f64 {
            let fitting_scale = self.options.fitting_scale(width, height, limit);
            return Err(SheetError::FrameTooLarge { width, height, fitting_scale });
        }
        let [min_x, max_y, max_x, min_y] =
            [-left, top, width - left, top - height].map(|x| x / scale);
        let shown = Area { min_x, min_y, max_x, max_y };
        let view = View::new(shown, width as u32, height as u32, Fit::Fill)?;
        Ok(Canvas { view, origin: [left, top] })
    }

    /// `None` if no frame covers any area.
    fn content(&self, renderer: &Renderer) -> Result<Option<Area>, SheetError> {
        let mut union = None;
        self.play(|instance| {
            let area = renderer.content_bounds(&instance.draw_list())?;
            union = union.into_iter().chain(area).reduce(Area::union);
            Ok(())
        })?;
        Ok(union.filter(|area| area.width() > 0.0 && area.height() > 0.0))
    }
}

fn takes(rig: &Rig, options: &SheetOptions, fps: f64) -> Result<Vec<Take>, SheetError> {
    let all: Vec<_> = rig.animations().collect();
    let chosen = chosen(rig, &all, options)?;
    let once = look_up(rig, &options.once)?;
    if let Some(&stray) = once.iter().find(|index| !chosen.contains(index)) {
        return Err(SheetError::NotExported(all[stray].name.to_owned()));
    }
    let own_names: Vec<_> = chosen.iter().map(|&index| all[index].name).collect();
    let names = distinct(&own_names, printable, str::to_owned);
    // Windows and macOS see one file in two names that differ by case.
    let stems = distinct(&own_names, |name| safe_name(name, "animation"), str::to_lowercase);
    let take = |(index, (name, stem)): (usize, (String, String))| {
        let AnimationInfo { id, name: own_name, duration, .. } = all[index];
        if duration > MAX_SECONDS {
            return Err(SheetError::TooLong(name, duration));
        }
        let word = [id, own_name]
            .into_iter()
            .find(|word| rig.find_animation(word).map(AnimationId::index) == Some(index));
        let word = word.ok_or_else(|| SheetError::Shadowed(own_name.to_owned()))?.to_owned();
        let looping = options.looping && !once.contains(&index);
        let count = frame_count(duration * fps, looping);
        Ok(Take { name, stem, looping, count, settled: Settled::default(), duration, word })
    };
    chosen.into_iter().zip(names.into_iter().zip(stems)).map(take).collect()
}

fn chosen(
    rig: &Rig,
    all: &[AnimationInfo],
    options: &SheetOptions,
) -> Result<Vec<usize>, SheetError> {
    if !options.animations.is_empty() {
        return look_up(rig, &options.animations);
    }
    let marked: Vec<_> = (0..all.len()).filter(|&index| all[index].export).collect();
    match (all.is_empty(), marked.is_empty()) {
        (true, _) => Err(SheetError::NoAnimations),
        (_, true) => Err(SheetError::NoneMarked),
        _ => Ok(marked),
    }
}

/// The animations that `words` mean, each once.
fn look_up(rig: &Rig, words: &[String]) -> Result<Vec<usize>, SheetError> {
    let mut indices = Vec::new();
    for word in words {
        // The runtime's error lists the names that there are.
        Instance::new(rig).play(word, false)?;
        let new = rig
            .find_animation(word)
            .map(AnimationId::index)
            .filter(|index| !indices.contains(index));
        indices.extend(new);
    }
    Ok(indices)
}

fn printable(name: &str) -> String {
    if name.is_empty() { "animation".to_owned() } else { name.replace(char::is_control, " ") }
}
