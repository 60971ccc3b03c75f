//! Path constraints: bones strung along a spline.

use super::spline::{Spline, Station};
use super::wave::{Wave, rotate_each};
use super::{Work, marks};
use crate::ids::BoneId;
use crate::math::{TO_DEGREES, between, is_longer, lerp, wrap_degrees};
use crate::pose::slots::SlotPoses;
use crate::pose::solver::Solver;
use crate::rig::RigData;
use crate::rig::attachment::Kind;
use crate::rig::constraint::{Aim, Constraint, PathRule, Rule, Setting, Settings, Spacing};
use crate::rig::outfit::Outfit;
use crate::{Affine, js};

fn is_off(settings: &Settings) -> bool {
    [Setting::MixRotate, Setting::MixX, Setting::MixY].iter().all(|&mix| settings[mix] <= 0.0)
}

/// What one constraint works out for its whole chain before any bone of it moves.
#[derive(Clone, Debug, Default)]
pub(super) struct Route {
    /// Whether the bones follow it in this frame.
    is_on: bool,
    spline: Spline,
    lengths: Vec<f64>,
    /// Where each bone starts, and where the last one ends.
    stations: Vec<Station>,
}

/// Measures the path that a constraint's slot shows, and finds the places on it for the bones.
#[inline(always)]
pub(super) fn route(
    solver: &mut Solver<'_>,
    Work { constraint, settings, .. }: Work<'_>,
    (rig, outfit, slots): (&RigData, &Outfit, &SlotPoses),
    routes: &mut [Route],
) {
    let Rule::Path(rule) = &constraint.kind else { return };
    let route = &mut routes[rule.index];
    route.is_on = false;
    let shown =
        outfit.attachment(slots.look(rule.slot).shown).map(|id| &rig.wardrobe.attachments[id].kind);
    rule!("path.target", if !matches!(shown, Some(Kind::Path { .. })));
    rule!("path.target", if is_off(settings));
    if let Some(Kind::Path { knots, is_closed }) = shown
        && !is_off(settings)
    {
        let offsets = slots.offsets(rig, rule.slot, knots);
        rule!("path.target");
        rule!("path.target", if !knots.bones().is_empty());
        rule!("path.target", if offsets.len() > 0);
        rule!("path.target", degenerate if knots.len() < 6 || knots.len() % 3 != 0);
        let worlds = solver.worlds(knots.bones().iter().copied().chain([constraint.target]));
        route
            .spline
            .set(*is_closed, |points| knots.pose(worlds, constraint.target, offsets, points));
        find_stations(solver, constraint, rule, settings, route);
    }
}

#[inline(always)]
fn find_stations(
    solver: &mut Solver<'_>,
    constraint: &Constraint,
    rule: &PathRule,
    settings: &Settings,
    Route { is_on, spline, lengths, stations }: &mut Route,
) {
    let total = spline.length();
    rule!("path.target", if total <= 1e-9);
    rule!("number.non-finite", degenerate if !total.is_finite());
    if total <= 1e-9 {
        return;
    }
    *is_on = true;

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
    rule!("path.position", if rule.is_position_percent);
    rule!("path.position", if rule.is_position_percent && position != 0.0);
    rule!("path.position", if !rule.is_position_percent && position != 0.0);
    probed!(marks::spacing(rule, spacing, lengths));
    stations.resize(lengths.len() + 1, Station::default());
    for (station, &length) in stations.iter_mut().zip(lengths.iter().chain(&[0.0])) {
        spline.locate(station, distance, rule.is_constant_speed);
        distance += gap(length);
    }
}

/// A bone that is being turned along its path.
struct Turning {
    bone: BoneId,
    world: Affine,
    /// Where it is to point, and the radians that are added to that.
    direction: [f64; 2],
    offset: f64,
    /// Its length, if it is to stretch to that of `direction`.
    length: Option<f64>,
    mix: f64,
    degrees: f64,
}

/// Takes bones to their stations.
#[inline(always)]
pub(super) fn follow<'a>(
    solver: &mut Solver<'_>,
    tasks: impl Iterator<Item = Work<'a>>,
    routes: &[Route],
) {
    let mut wave = Wave::new();
    for Work { constraint, settings, link } in tasks {
        let Rule::Path(rule) = &constraint.kind else { continue };
        let (route, bone) = (&routes[rule.index], constraint.bones[link]);
        if !route.is_on {
            continue;
        }
        let (mut world, station) = (solver.next_world(bone), &route.stations[link]);
        world.x = lerp(world.x, station.position[0], settings[Setting::MixX]);
        world.y = lerp(world.y, station.position[1], settings[Setting::MixY]);
        let mix = settings[Setting::MixRotate];
        rule!("path.translate");
        rule!("path.translate", if settings[Setting::MixX] != 1.0);
        rule!("path.translate", if settings[Setting::MixY] != 1.0);
        rule!("path.translate", if mix <= 0.0);
        if mix > 0.0 {
            wave.push(Turning::new(bone, world, rule, route, link, mix));
        } else {
            // A bone that is only moved is not synced, so a later constraint on an ancestor takes it off the path.
            solver.set_world(bone, world);
            solver.invalidate_children(bone);
        }
    }

    if wave.iter().any(|it| it.length.is_some()) {
        let chords = js::lengths(wave.iter().map(|it| [it.direction]));
        for (Turning { world, length, mix, .. }, &[chord]) in wave.iter_mut().zip(&chords) {
            if let Some(length) = *length {
                world.stretch_x(1.0 + (chord / length - 1.0) * *mix);
            }
        }
    }
    let angles = js::angles(wave.iter().map(|it| [it.direction, it.world.x_axis()]));
    for (it, &[goal, angle]) in wave.iter_mut().zip(&angles) {
        it.degrees = wrap_degrees((goal + it.offset) * TO_DEGREES - angle * TO_DEGREES) * it.mix;
    }
    rotate_each(&mut wave, |it| (&mut it.world, it.degrees));
    for it in &wave {
        solver.place(it.bone, it.world);
    }
}

impl Turning {
    /// It turns along the path, or towards the next bone's station.
    #[inline(always)]
    fn new(
        bone: BoneId,
        world: Affine,
        rule: &PathRule,
        route: &Route,
        link: usize,
        mix: f64,
    ) -> Self {
        let (chord, length) =
            (between(world.origin(), route.stations[link + 1].position), route.lengths[link]);
        let follows_chord = rule.aim != Aim::Tangent && is_longer(chord, 1e-6);
        let direction =
            if follows_chord { chord } else { route.spline.direction(&route.stations[link]) };
        rule!("path.rotate.tangent", if rule.aim == Aim::Tangent);
        rule!("path.rotate.tangent", if rule.offset_rotation != 0.0);
        rule!("path.rotate.tangent", if mix != 1.0);
        rule!("path.rotate.tangent");
        rule!("path.rotate.chain", if follows_chord);
        rule!("path.rotate.chain", if !follows_chord && rule.aim != Aim::Tangent);
        rule!("path.rotate.chain-scale", if rule.aim == Aim::ChainScale);
        rule!("path.rotate.chain-scale", if rule.aim == Aim::ChainScale && mix != 1.0);
        rule!("path.rotate.chain-scale", if rule.aim == Aim::ChainScale && length <= 1e-6);
        let length =
            (follows_chord && rule.aim == Aim::ChainScale && length > 1e-6).then_some(length);
        Self { bone, world, direction, offset: rule.offset_rotation, length, mix, degrees: 0.0 }
    }
}
