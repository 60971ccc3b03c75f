//! Plays a document in a window, and gives it the mouse: `cargo run --example window -- hero.obone`.

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use openbone_wgpu::openbone_runtime::scene::{Fit, Masks, Playing, Scene};
use openbone_wgpu::openbone_runtime::{Instance, Pointer, Rig};
use openbone_wgpu::{Art, Assets, Drawing, Renderer, Target, View};
use winit::application::ApplicationHandler;
use winit::event::{MouseButton, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

struct Game {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// Four samples a pixel, for smooth edges. `None` until the surface has the window's size.
    samples: Option<wgpu::TextureView>,
    renderer: Renderer,
    drawing: Drawing,
    scene: Scene,
    hero: Instance,
    mouse: [f64; 2],
    last_frame: Instant,
}

impl Game {
    async fn new(window: Arc<Window>, path: &str) -> Outcome<Self> {
        let gpu = wgpu::Instance::default();
        let surface = gpu.create_surface(Arc::clone(&window))?;
        let options = wgpu::RequestAdapterOptions {
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = gpu.request_adapter(&options).await?;
        let (device, queue) = adapter.request_device(&Default::default()).await?;
        let mut config = surface.get_default_config(&adapter, 1, 1).ok_or("no surface")?;
        // Without sRGB, translucent colours mix as in the editor.
        config.format = config.format.remove_srgb_suffix();

        let rig = Rig::from_bytes(&std::fs::read(path)?)?;
        let art = Art::load(&rig, &Assets::beside(path))?;
        art.warnings().iter().for_each(|warning| eprintln!("{path}: {warning}"));
        let mut renderer = Renderer::new(&device, &queue);
        renderer.load(&art)?;

        let mut hero = Instance::new(&rig);
        if let Some(first) = Playing::choose(&rig, None, None) {
            first.start(&mut hero, true)?;
        }
        Ok(Self {
            drawing: Drawing::new(Target { samples: 4, ..Target::new(config.format) }),
            scene: Scene::new(Masks::Clip),
            samples: None,
            mouse: [0.0; 2],
            last_frame: Instant::now(),
            window,
            surface,
            config,
            device,
            queue,
            renderer,
            hero,
        })
    }

    fn view(&self) -> View {
        View::artboard([self.config.width, self.config.height], self.hero.rig(), Fit::Contain)
    }

    fn fit_window(&mut self) -> wgpu::TextureView {
        let size = self.window.inner_size();
        let (width, height) = (size.width.max(1), size.height.max(1));
        (self.config.width, self.config.height) = (width, height);
        self.surface.configure(&self.device, &self.config);
        let samples = self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 4,
            dimension: wgpu::TextureDimension::D2,
            format: self.config.format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
        });
        samples.create_view(&Default::default())
    }

    fn frame(&mut self) -> Outcome {
        self.window.request_redraw();
        let samples = self.samples.take().unwrap_or_else(|| self.fit_window());
        let (wgpu::CurrentSurfaceTexture::Success(frame)
        | wgpu::CurrentSurfaceTexture::Suboptimal(frame)) = self.surface.get_current_texture()
        else {
            return Ok(());
        };

        let before = std::mem::replace(&mut self.last_frame, Instant::now());
        self.hero.advance((self.last_frame - before).as_secs_f64().min(0.25))?;
        self.hero.drain_events().for_each(|event| println!("{}", event.name));
        self.scene.clear();
        self.scene.add(&self.hero.draw_list())?;
        let view = self.view();
        self.renderer.prepare(&mut self.drawing, &self.scene, &view)?;

        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.drawing.render(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &samples,
                resolve_target: Some(&frame.texture.create_view(&Default::default())),
                depth_slice: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
                    store: wgpu::StoreOp::Discard,
                },
            })],
            ..Default::default()
        }));
        self.queue.submit([encoder.finish()]);
        frame.present();
        self.samples = Some(samples);
        Ok(())
    }

    fn point(&mut self, event: Pointer) {
        let [x, y] = self.view().to_world(self.mouse);
        self.hero.pointer(event, x, y);
    }
}

struct App {
    path: String,
    game: Outcome<Option<Game>>,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let window = events.create_window(Window::default_attributes().with_title(&self.path));
        let start = || pollster::block_on(Game::new(Arc::new(window?), &self.path));
        self.game = start().map(Some).inspect_err(|_| events.exit());
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Ok(Some(game)) = &mut self.game else { return };
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::Resized(_) => game.samples = None,
            WindowEvent::CursorMoved { position, .. } => {
                game.mouse = position.into();
                game.point(Pointer::Move);
            }
            WindowEvent::MouseInput { state, button: MouseButton::Left, .. } => {
                game.point(if state.is_pressed() { Pointer::Down } else { Pointer::Up });
            }
            WindowEvent::RedrawRequested => {
                game.frame().unwrap_or_else(|error| eprintln!("{error}"))
            }
            _ => {}
        }
    }
}

fn main() -> Outcome {
    let path = std::env::args().nth(1).ok_or("name an .obone or an .obonb file")?;
    let mut app = App { path, game: Ok(None) };
    EventLoop::new()?.run_app(&mut app)?;
    app.game.map(drop).map_err(|error| format!("{}: {error}", app.path).into())
}
