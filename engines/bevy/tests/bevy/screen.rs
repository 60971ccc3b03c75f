//! A game with a camera that draws into a picture.

use bevy::camera::RenderTarget;
use bevy::diagnostic::DiagnosticsStore;
use bevy::prelude::*;
use bevy::render::gpu_readback::{Readback, ReadbackComplete};
use bevy::render::render_resource::{TextureFormat, TextureUsages};
use bevy::render::settings::WgpuSettings;
use bevy_openbone::prelude::*;
use openbone_pictures::{Pixel, SIDE};
use openbone_wgpu::Encoding;

use crate::game::Game;
use crate::light;

const FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;

#[derive(Deref, DerefMut)]
pub struct Screen {
    #[deref]
    game: Game,
    pub camera: Entity,
    image: Handle<Image>,
}

#[derive(Component)]
struct Read(Vec<u8>);

impl Screen {
    pub fn new(camera: impl Bundle) -> Self {
        Self::of(Game::with(WgpuSettings::default(), false), camera)
    }

    pub fn of(mut game: Game, camera: impl Bundle) -> Self {
        let mut image = Image::new_target_texture(SIDE, SIDE, FORMAT, None);
        image.texture_descriptor.usage |= TextureUsages::COPY_SRC;
        let image = game.world_mut().add_asset(image);
        game.insert_resource(ClearColor(Color::NONE));
        let camera = game.spawn((Camera2d, RenderTarget::Image(image.clone().into()), camera));
        Self { game, camera, image }
    }

    /// What the next frame shows, if the camera mixes amounts of light.
    pub fn shown(&mut self) -> Vec<Pixel> {
        light::pixels(&self.bytes(), FORMAT, Encoding::Linear)
    }

    /// The same, if it mixes colours as they are stored.
    pub fn shown_in_srgb(&mut self) -> Vec<Pixel> {
        light::pixels(&self.bytes(), FORMAT.remove_srgb_suffix(), Encoding::Srgb)
    }

    fn bytes(&mut self) -> Vec<u8> {
        let readback = Readback::texture(self.image.clone());
        let keep = |read: On<ReadbackComplete>, mut commands: Commands| {
            commands.entity(read.entity).insert_if_new(Read(read.data.clone()));
        };
        let reader = self.world_mut().spawn(readback).observe(keep).id();
        self.until(|game| game.world().get::<Read>(reader).is_some());
        self.world_mut().entity_mut(reader).remove::<Readback>();
        self.get::<Read>(reader).0.clone()
    }

    pub fn draw_calls(&self) -> Option<f64> {
        self.world().resource::<DiagnosticsStore>().get(&OpenBonePlugin::DRAW_CALLS)?.value()
    }
}
