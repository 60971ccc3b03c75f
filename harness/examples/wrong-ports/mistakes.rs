//! The classic mistakes of a port, each as a patch to our runtime.

/// One way to get the format wrong.
pub struct Mistake {
    pub name: &'static str,
    /// The rules that it breaks. A report is right if its first cause is one of them.
    pub rules: &'static [&'static str],
    pub patches: &'static [Patch],
}

/// Statements that run when the mistake is switched on, at a spot in a file under `runtime/src`.
pub enum Patch {
    /// At the start of the function whose signature begins so.
    Function { file: &'static str, signature: &'static str, code: &'static str },
    /// In front of the statement that begins so.
    Before { file: &'static str, statement: &'static str, code: &'static str },
}

use Patch::{Before, Function};

/// No mistake at all: the platform's maths library in place of V8's. It has to pass at the tolerances.
pub const ANOTHER_SINE: Mistake = Mistake {
    name: "another-sine",
    rules: &[],
    patches: &[
        Function { file: "js/trig.rs", signature: "fn sin_cos(", code: "return x.sin_cos();" },
        Function {
            file: "js/lanes.rs",
            signature: "fn sin_cos_of<",
            code: "let [mut sines, mut cosines] = [[0.0; LANES]; 2];
                for i in 0..count { (sines[i], cosines[i]) = sin_cos(angles[i]); }
                return (V::load(simd, &sines), V::load(simd, &cosines));",
        },
        Function {
            file: "js/lanes.rs",
            signature: "fn measure_row<",
            code: "for i in 0..count { results[i] = measure_one::<IS_ANGLE>(x[i], y[i]); } return;",
        },
        Function { file: "js/tan.rs", signature: "fn tan(", code: "return x.tan();" },
        Function { file: "js/math.rs", signature: "fn atan2(", code: "return y.atan2(x);" },
        Function { file: "js/math.rs", signature: "fn acos(", code: "return x.acos();" },
        Function { file: "js/math.rs", signature: "fn exp(", code: "return x.exp();" },
        Function { file: "js/math.rs", signature: "fn hypot(", code: "return a.hypot(b);" },
    ],
};

pub const MISTAKES: &[Mistake] = &[
    Mistake {
        name: "euclidean-remainder",
        rules: &["timeline.local-time"],
        patches: &[Function { file: "math/mod.rs", signature: "fn cycle(", code: "return value.rem_euclid(period);" }],
    },
    Mistake {
        name: "newton-for-bisection",
        rules: &["timeline.bezier"],
        patches: &[
            Function {
                file: "sampling/curve.rs",
                signature: "fn ease(",
                code: "let ([x1, y1, x2, y2], mut s) = (handles, t);
                    for _ in 0..8 {
                        let slope = (bezier(x1, x2, s + 1e-7) - bezier(x1, x2, s - 1e-7)) / 2e-7;
                        if slope.abs() > 1e-6 { s = (s - (bezier(x1, x2, s) - t) / slope).clamp(0.0, 1.0); }
                    }
                    return bezier(y1, y2, s);",
            },
            Function {
                file: "sampling/curve.rs",
                signature: "fn solve(",
                code: "for i in 0..count {
                        t[i] = ease(self.handles(i), t[i]);
                    }
                    return;",
            },
        ],
    },
    Mistake {
        name: "no-sync-after-constraint",
        rules: &["constraint.sync"],
        patches: &[Function { file: "pose/solver.rs", signature: "fn sync_to(", code: "return;" }],
    },
    Mistake {
        name: "hash-over-utf8",
        rules: &["particles.random"],
        patches: &[Function {
            file: "math/mod.rs",
            signature: "fn hash_units(",
            code: "let text = String::from_utf16_lossy(&Vec::from_iter(units));
                return text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));",
        }],
    },
    Mistake {
        name: "ties-to-even",
        rules: &["number.decimal"],
        patches: &[Function {
            file: "js/format.rs",
            signature: "fn with_fixed<",
            code: r#"if x.abs() < 1e21 { return read(&format!("{x:.decimals$}")); }"#,
        }],
    },
    Mistake {
        name: "time-as-step-times-dt",
        rules: &["track.time", "state.time", "event.crossing"],
        patches: &[Function {
            file: "animation/playhead.rs",
            signature: "fn advance(",
            code: "let steps = self.time / seconds;
                if self.time > 0.0 && (steps - steps.round()).abs() < 1e-6 {
                    (self.previous, self.time) = (self.time, (steps.round() + 1.0) * seconds);
                    return;
                }",
        }],
    },
    Mistake {
        name: "unstable-constraint-order",
        rules: &["constraint.order", "constraint.order.custom"],
        patches: &[Before { file: "rig/constraint.rs", statement: "ranked.sort_by(", code: "ranked.reverse();" }],
    },
    Mistake {
        name: "fan-triangulation",
        rules: &["shape.triangles"],
        patches: &[Function {
            file: "math/polygon.rs",
            signature: "fn triangulate(",
            code: "return (2..points.len() as u16).flat_map(|last| [0, last - 1, last]).collect();",
        }],
    },
    Mistake {
        name: "random-draws-out-of-order",
        rules: &["particles.random", "particles.spawn", "particles.shape.box"],
        patches: &[Function {
            file: "particles/emitter.rs",
            signature: "fn launch(",
            code: "if let EmitterShape::Box { width, height } = settings.shape {
                    let offset = [rng.around_zero(height / 2.0), rng.around_zero(width / 2.0)];
                    return (offset, settings.direction + rng.around_zero(settings.spread));
                }",
        }],
    },
    Mistake {
        name: "no-float32-rounding",
        rules: &["draw.float32", "atlas.trim"],
        patches: &[Function {
            file: "draw/vertices.rs",
            signature: "fn quad<",
            code: "if let Some(points) = crop {
                    let [o, r, d] = [0, 1, 3].map(|corner| world.apply(quad.0[corner]));
                    let place = |&[u, v]: &[f64; 2]| [0, 1].map(|i| o[i] + (r[i] - o[i]) * u + (d[i] - o[i]) * v);
                    return out.iter_mut().zip(points.iter()).for_each(|(out, point)| *out = narrow(place(point)));
                }",
        }],
    },
    Mistake {
        name: "rotation-mixed-the-long-way",
        rules: &["timeline.bone.rotation", "number.wrap"],
        patches: &[Function { file: "math/mod.rs", signature: "fn lerp_degrees(", code: "return lerp(from, to, t);" }],
    },
    Mistake {
        name: "keys-at-zero-never-fire",
        rules: &["event.crossing"],
        patches: &[Function {
            file: "animation/playhead.rs",
            signature: "fn new(",
            code: "return Self { time: 0.0, previous: 0.0, owner };",
        }],
    },
    Mistake {
        name: "weighted-meshes-ignore-deform",
        rules: &["mesh.deform"],
        patches: &[Function {
            file: "pose/mesh.rs",
            signature: "fn write<",
            code: "if let Binding::Weighted(weights) = &self.binding {
                    return skin(simd, weights, worlds, bone, None, out);
                }",
        }],
    },
];
