//! Path constraints: bones strung along a spline.

use super::marks;
use super::spline::{Spline, Station};
use crate::math::{TO_DEGREES, between, is_longer, lerp, wrap_degrees};
use crate::pose::solver::Solver;
use crate::rig::constraint::{Aim, Constraint, PathRule, Setting, Settings, Spacing};
use crate::{Affine, js};

pub(super) fn is_off(settings: &Settings) -> bool {
    [Setting::MixRotate, Setting::MixX, Setting::MixY].iter().all(|&mix| settings[mix] <= 0.0)
}

/// What one constraint works out for its whole chain before any bone of it moves.
#[derive(Clone, Debug, Default)]
pub(super) struct Route {
    pub spline: Spline,
    lengths: Vec<f64>,
    /// Where each bone starts, and where the last one ends.
    stations: Vec<Station>,
}

#[inline(always)]
pub(super) fn solve(
    solver: &mut Solver<'_>,
    constraint: &Constraint,
    rule: &PathRule,
    settings: &Settings,
    Route { spline, lengths, stations }: &mut Route,
) {
    let total = spline.length();
    rule!("path.target", if total <= 1e-9);
    rule!("number.non-finite", degenerate if !total.is_finite());
    if total <= 1e-9 {
        return;
    }

    solver.lengths(&constraint.bones, lengths);
    let chain = lengths.iter().fold(0.0, |sum, length| sum + length);
    let (position, spacing) = (settings[Setting::Position], settings[Setting::Spacing]);
    let gap = |length: f64| match rule.spacing {
        Spacing::Length => length + spacing,
        Spacing::Fixed => spacing,
        Spacing::Percent => spacing * total,
        Spacing::Proportional => {
            spacing * total * if chain > 0.0 { length / chain } else { 1.0 / lengths.len() as f64 }
        }
    };

    let mut distance = if rule.is_position_percent { position * total } else { position };
    rule!("path.position", if rule.is_position_percent && position != 0.0);
    rule!("path.position", if !rule.is_position_percent && position != 0.0);
    probed!(marks::spacing(rule, spacing, lengths));
    stations.resize(lengths.len() + 1, Station::default());
    for (station, &length) in stations.iter_mut().zip(lengths.iter().chain(&[0.0])) {
        spline.locate(station, distance, rule.is_constant_speed);
        distance += gap(length);
    }

    for ((&bone, &length), (station, next)) in
        constraint.bones.iter().zip(&*lengths).zip(stations.iter().zip(&stations[1..]))
    {
        let mut world = solver.next_world(bone);
        world.x = lerp(world.x, station.position[0], settings[Setting::MixX]);
        world.y = lerp(world.y, station.position[1], settings[Setting::MixY]);
        let mix = settings[Setting::MixRotate];
        rule!("path.translate");
        rule!("path.translate", if settings[Setting::MixX] != 1.0);
        rule!("path.translate", if settings[Setting::MixY] != 1.0);
        rule!("path.translate", if mix <= 0.0);
        if mix > 0.0 {
            turn(&mut world, rule, spline, [station, next], length, mix);
            solver.place(bone, world);
        } else {
            // A bone that is only moved is not synced, so a later constraint on an ancestor takes it off the path.
            solver.set_world(bone, world);
            solver.invalidate_children(bone);
        }
    }
}

/// Turns a bone along the path, or towards the next bone's station.
#[inline(always)]
fn turn(
    world: &mut Affine,
    rule: &PathRule,
    spline: &Spline,
    [own, next]: [&Station; 2],
    length: f64,
    mix: f64,
) {
    let [x, y] = between(world.origin(), next.position);
    let follows_chord = rule.aim != Aim::Tangent && is_longer([x, y], 1e-6);
    let angle = if follows_chord { js::atan2(y, x) } else { spline.angle(own) };
    rule!("path.rotate.tangent", if rule.aim == Aim::Tangent);
    rule!("path.rotate.tangent", if rule.offset_rotation != 0.0);
    rule!("path.rotate.tangent", if mix != 1.0);
    rule!("path.rotate.tangent");
    rule!("path.rotate.chain", if follows_chord);
    rule!("path.rotate.chain", if !follows_chord && rule.aim != Aim::Tangent);
    rule!("path.rotate.chain-scale", if rule.aim == Aim::ChainScale);
    rule!("path.rotate.chain-scale", if rule.aim == Aim::ChainScale && mix != 1.0);
    rule!("path.rotate.chain-scale", if rule.aim == Aim::ChainScale && length <= 1e-6);
    if follows_chord && rule.aim == Aim::ChainScale && length > 1e-6 {
        world.stretch_x(1.0 + (js::hypot(x, y) / length - 1.0) * mix);
    }
    world
        .rotate(wrap_degrees((angle + rule.offset_rotation) * TO_DEGREES - world.rotation()) * mix);
}
