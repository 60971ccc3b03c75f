//! Particles as coloured quads.

use super::emitter::{Emitter, Particle};
use crate::math::{TO_RADIANS, lerp};
use crate::rig::emitter::{EmitterSettings, Stop};
use crate::{Affine, Color, js, simd};

/// How many particles have their corners worked out together.
const BLOCK: usize = 32;

/// The visible particles of one block, a column for each quantity.
#[derive(Default)]
struct Sprites {
    count: usize,
    /// A bit for each particle of the block that is not among them.
    hidden: u64,
    x: [f64; BLOCK],
    y: [f64; BLOCK],
    angle: [f64; BLOCK],
    /// From the middle to the edge, along the angle and across it.
    half_length: [f64; BLOCK],
    half_width: [f64; BLOCK],
}

impl Emitter {
    /// Appends four vertices and four colours for each visible particle, as it is `ahead` seconds after the last step.
    /// A local emitter's are in skeleton space, and the others in the host's world.
    pub fn write_quads(
        &self,
        settings: &EmitterSettings,
        view: (&Affine, Color, f64),
        vertices: &mut Vec<[f32; 2]>,
        colors: &mut Vec<[f32; 4]>,
    ) {
        simd::dispatch(
            #[inline(always)]
            || self.write(settings, view, vertices, colors),
        );
    }

    #[inline(always)]
    fn write(
        &self,
        settings: &EmitterSettings,
        (bone, tint, ahead): (&Affine, Color, f64),
        vertices: &mut Vec<[f32; 2]>,
        colors: &mut Vec<[f32; 4]>,
    ) {
        let space = settings.is_local.then_some(bone);
        let scale = space.map_or(1.0, |bone| bone.determinant().abs().sqrt());
        let mut sprites = Sprites::default();
        let mut birthplaces = self.birthplaces.chunks(BLOCK);
        for block in self.particles[..self.particles.len().min(settings.quads)].chunks(BLOCK) {
            sprites.count = 0;
            sprites.hidden = 0;
            for particle in block {
                let age = (particle.age + ahead).min(particle.lifetime);
                let t = age / particle.lifetime;
                let size = js::max(0.0, lerp(particle.sizes[0], particle.sizes[1], t)) * scale;
                let color = gradient_at(&settings.gradient, t) * tint;
                rule!("particles.quad", if size <= 0.0 || color.is_clear());
                rule!("particles.quad", if self.particles.len() > settings.quads);
                rule!("number.non-finite", degenerate if !particle.position.iter().all(|it| it.is_finite()));
                if size <= 0.0 || color.is_clear() {
                    sprites.skip();
                    continue;
                }
                let rotation = lerp(particle.rotations[0], particle.rotations[1], t)
                    + particle.angular_velocity * age;
                rule!("particles.quad");
                rule!("particles.quad", if rotation != 0.0);
                rule!("particles.quad", if ahead > 1e-9);
                rule!("particles.quad", if particle.sizes[0] != particle.sizes[1]);
                rule!("particles.quad", if particle.rotations != [0.0; 2]);
                rule!("particles.quad", if particle.angular_velocity != 0.0);
                rule!("particles.color");
                rule!("particles.color", if tint != Color::WHITE);
                rule!("particles.space.local", if space.is_some());
                rule!("particles.space.local", if space.is_some_and(Affine::is_scaled));
                sprites.push(
                    particle,
                    space,
                    ahead,
                    (size / 2.0, rotation * TO_RADIANS),
                    settings.streak,
                );
                colors.extend([color.to_array().map(|channel| channel as f32); 4]);
            }
            sprites.write(vertices);
            if let Some(birthplaces) = birthplaces.next() {
                sprites.take_to_world(birthplaces, vertices);
            }
        }
    }
}

impl Sprites {
    fn skip(&mut self) {
        self.hidden |= 1 << (self.count as u32 + self.hidden.count_ones());
    }

    /// Transforms each of the quads just written by its particle's birthplace.
    #[inline(never)]
    fn take_to_world(&self, birthplaces: &[Affine], vertices: &mut [[f32; 2]]) {
        let start = vertices.len() - 4 * self.count;
        let quads = vertices[start..].as_chunks_mut().0.iter_mut();
        simd::vectorize!(simd => for (quad, index) in quads.zip(simd::set_bits(!self.hidden)) {
            birthplaces[index].apply_to_vertices(simd, quad);
        });
    }

    #[inline(always)]
    fn push(
        &mut self,
        particle: &Particle,
        space: Option<&Affine>,
        ahead: f64,
        (radius, angle): (f64, f64),
        streak: Option<f64>,
    ) {
        let lane = self.count;
        let Particle { position, velocity, .. } = *particle;
        let position = [position[0] + velocity[0] * ahead, position[1] + velocity[1] * ahead];
        [self.x[lane], self.y[lane]] = space.map_or(position, |bone| bone.apply(position));
        (self.angle[lane], self.half_length[lane], self.half_width[lane]) = (angle, radius, radius);
        if let Some(seconds) = streak {
            let [x, y] = space.map_or(velocity, |bone| bone.apply_linear(velocity));
            let speed = js::hypot(x, y);
            rule!("particles.spark");
            rule!("particles.spark", if speed <= 1e-6);
            rule!("particles.spark", if space.is_some());
            self.half_length[lane] += speed * seconds / 2.0;
            if speed > 1e-6 {
                self.angle[lane] = js::atan2(y, x);
            }
        }
        self.count += 1;
    }

    /// Appends each sprite's top left, top right, bottom right and bottom left corner.
    fn write(&self, vertices: &mut Vec<[f32; 2]>) {
        let count = self.count.min(BLOCK);
        let (mut sines, mut cosines) = ([0.0; BLOCK], [0.0; BLOCK]);
        js::sin_cos_each(count, &self.angle, &mut sines, &mut cosines);
        let mut quads = [[[0.0; 2]; 4]; BLOCK];
        simd::dispatch(
            #[inline(always)]
            || {
                // Whole vectors are faster than a scalar tail, and what the spare lanes hold does no harm.
                for lane in 0..count.next_multiple_of(8).min(BLOCK) {
                    let along = [
                        cosines[lane] * self.half_length[lane],
                        sines[lane] * self.half_length[lane],
                    ];
                    let length = js::or(js::hypot(along[0], along[1]), 1.0);
                    let up = [
                        -along[1] / length * self.half_width[lane],
                        along[0] / length * self.half_width[lane],
                    ];
                    let back = [self.x[lane] - along[0], self.y[lane] - along[1]];
                    let front = [self.x[lane] + along[0], self.y[lane] + along[1]];
                    let above = |[x, y]: [f64; 2]| [(x + up[0]) as f32, (y + up[1]) as f32];
                    let below = |[x, y]: [f64; 2]| [(x - up[0]) as f32, (y - up[1]) as f32];
                    quads[lane] = [above(back), above(front), below(front), below(back)];
                }
            },
        );
        vertices.extend_from_slice(quads[..count].as_flattened());
    }
}

/// The colour at fraction `t` of a particle's life.
#[inline(always)]
fn gradient_at(stops: &[Stop], t: f64) -> Color {
    let (first, last) = (&stops[0], &stops[stops.len() - 1]);
    rule!("particles.color", if t < first.t || t > last.t);
    if t <= first.t {
        first.color
    } else if t < last.t {
        let next = stops.partition_point(|stop| stop.t < t);
        rule!("particles.color");
        rule!("particles.color", if stops.len() > 2);
        rule!("particles.color", if stops[next - 1].t != 0.0);
        let (from, to) = (&stops[next - 1], &stops[next]);
        from.color.lerp(to.color, (t - from.t) / (to.t - from.t))
    } else {
        last.color
    }
}
