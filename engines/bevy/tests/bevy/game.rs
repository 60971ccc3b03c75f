//! An app with an asset folder of its own, whose time the test moves on.

use std::io::Write;
use std::sync::{Mutex, Once};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use bevy::log::{LogPlugin, tracing_subscriber};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::settings::WgpuSettings;
use bevy::time::TimeUpdateStrategy;
use bevy::winit::WinitPlugin;
use bevy_openbone::prelude::*;
use bevy_openbone::runtime::Instance;
use tempfile::TempDir;

pub const DEMO: &[u8] = include_bytes!("../../../../docs/demo.obone");
pub const FOX: &[u8] = include_bytes!("../../assets/fox.obone");

/// That of all tests, so each names its files differently.
static LOG: Mutex<String> = Mutex::new(String::new());

struct Log;

impl Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        LOG.lock().unwrap().push_str(&String::from_utf8_lossy(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The lines of the log that have `words`.
pub fn logged(words: &str) -> Vec<String> {
    LOG.lock().unwrap().lines().filter(|line| line.contains(words)).map(String::from).collect()
}

#[derive(Deref, DerefMut)]
pub struct Game {
    #[deref]
    app: App,
    folder: TempDir,
}

#[derive(Resource)]
struct Heard<M>(Vec<M>);

impl Game {
    /// One that draws nothing.
    pub fn new() -> Self {
        Self::with(WgpuSettings { backends: None, ..default() }, false)
    }

    /// One that reloads files when they change.
    pub fn watching() -> Self {
        Self::with(WgpuSettings { backends: None, ..default() }, true)
    }

    pub fn with(settings: WgpuSettings, watches: bool) -> Self {
        static LOGGING: Once = Once::new();
        LOGGING.call_once(|| tracing_subscriber::fmt().with_ansi(false).with_writer(|| Log).init());
        let folder = TempDir::new().unwrap();
        let plugins = DefaultPlugins
            .set(AssetPlugin {
                file_path: folder.path().to_str().unwrap().into(),
                watch_for_changes_override: Some(watches),
                ..default()
            })
            .set(RenderPlugin {
                render_creation: settings.into(),
                synchronous_pipeline_compilation: true,
                ..default()
            })
            .disable::<bevy::audio::AudioPlugin>()
            .disable::<LogPlugin>()
            .disable::<PipelinedRenderingPlugin>()
            .disable::<WinitPlugin>();
        let mut app = App::new();
        app.add_plugins((plugins, OpenBonePlugin));
        app.finish();
        app.cleanup();
        let mut game = Self { app, folder };
        game.step(0.0);
        game
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        // In one go, so that a watcher never sees half a file.
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(bytes.as_ref()).unwrap();
        file.persist(path).unwrap();
    }

    /// Writes a document, and waits until it has loaded or failed.
    pub fn load(&mut self, name: &str, bytes: impl AsRef<[u8]>) -> Handle<OpenBoneAsset> {
        self.write(name, bytes);
        let server = self.world().resource::<AssetServer>().clone();
        let handle = server.load(name.to_owned());
        self.until(|_| !server.load_state(&handle).is_loading());
        handle
    }

    pub fn player(&mut self, name: &str, bytes: impl AsRef<[u8]>) -> OpenBonePlayer {
        OpenBonePlayer::new(self.load(name, bytes))
    }

    /// Spawns, and runs a frame that takes no time.
    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        let entity = self.world_mut().spawn(bundle).id();
        self.step(0.0);
        entity
    }

    pub fn set(&mut self, entity: Entity, bundle: impl Bundle) {
        self.world_mut().entity_mut(entity).insert(bundle);
    }

    pub fn get<C: Component>(&self, entity: Entity) -> &C {
        self.world().get(entity).unwrap()
    }

    pub fn player_mut(&mut self, entity: Entity) -> &mut OpenBonePlayer {
        self.world_mut().get_mut::<OpenBonePlayer>(entity).unwrap().into_inner()
    }

    pub fn instance(&mut self, entity: Entity) -> &mut Instance {
        self.player_mut(entity).instance_mut().unwrap()
    }

    pub fn step(&mut self, seconds: f64) {
        self.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(seconds)));
        self.update();
    }

    /// Runs frames of a sixteenth of a second, which is exact in every type.
    pub fn run(&mut self, seconds: f64) {
        (0..(seconds * 16.0).ceil() as u32).for_each(|_| self.step(1.0 / 16.0));
    }

    /// Runs frames that take no time, until another thread has done its work.
    #[track_caller]
    pub fn until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        while !is_done(self) {
            assert!(start.elapsed().as_secs() < 120, "it never came:\n{:#?}", logged(""));
            thread::sleep(Duration::from_millis(2));
            self.step(0.0);
        }
    }

    /// Keeps these messages from now on.
    pub fn listen<M: Message + Clone>(&mut self) {
        let keep = |mut reader: MessageReader<M>, mut heard: ResMut<Heard<M>>| {
            heard.0.extend(reader.read().cloned());
        };
        self.insert_resource(Heard::<M>(Vec::new())).add_systems(Last, keep);
    }

    /// Those that came since the last call.
    pub fn heard<M: Message, T>(&mut self, part: impl Fn(M) -> T) -> Vec<T> {
        self.world_mut().resource_mut::<Heard<M>>().0.drain(..).map(part).collect()
    }
}
