use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::outline::cross;
use super::*;
use crate::math::{between, widen};
use crate::{Document, Instance, Rig};

type Point = [f64; 2];

/// A rig with a slot for each attachment, whose `blend` is the slot's. Of the images, `a` and `b` are packed.
fn rig(attachments: &[Value]) -> Rig {
    let slot = |(index, attachment): (usize, &Value)| json!({"id": index.to_string(), "bone": "root", "color": "#ffffff", "attachment": "a", "blend": attachment["blend"]});
    let skin =
        attachments.iter().enumerate().map(|(index, it)| (index.to_string(), json!({"a": it})));
    let image = |id| json!({"id": id, "name": id, "src": "", "width": 4, "height": 4});
    let packed = |id, x| json!({"image": id, "page": "page", "x": x, "y": 0, "width": 4, "height": 4, "offsetX": 0, "offsetY": 0, "originalWidth": 4, "originalHeight": 4});
    let document = json!({
        "format": "openbone", "version": 1, "images": (["a", "b", "loose", "unused"].map(image)),
        "atlas": {
            "pages": [{"id": "page", "name": "page", "src": "", "width": 16, "height": 4}],
            "regions": [packed("a", 0), packed("b", 4)],
            "white": {"page": "page", "x": 12, "y": 0, "width": 4, "height": 4},
        },
        "skeleton": {
            "bones": [{"id": "root", "x": 0, "y": 0, "rotation": 0, "scaleX": 1, "scaleY": 1, "shearX": 0, "shearY": 0}],
            "slots": Value::from_iter(attachments.iter().enumerate().map(slot)),
            "skins": [{"id": "default", "name": "default", "attachments": Value::from_iter(skin)}],
        },
    });
    Rig::new(&Document::from_bytes(document.to_string().as_bytes()).unwrap()).unwrap()
}

fn attachment(fields: Value) -> Value {
    let mut all = json!({"x": 0, "y": 0, "rotation": 0, "scaleX": 1, "scaleY": 1, "width": 40, "height": 40, "color": "#ffffff"});
    all.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    all
}

fn region(image: &str, blend: &str) -> Value {
    attachment(json!({"type": "region", "image": image, "blend": blend}))
}

fn polygon(points: &[Point], fill: &str, width: f64) -> Value {
    attachment(
        json!({"type": "shape", "shape": "polygon", "points": points.concat(), "fill": fill, "stroke": "#ffffff80", "strokeWidth": width}),
    )
}

fn mask(points: &[Point]) -> Value {
    json!({"type": "clipping", "vertices": points.concat()})
}

fn label(size: f64) -> Value {
    attachment(
        json!({"type": "text", "text": "one\ntwo", "size": size, "align": "right", "outline": "#ff0000", "outlineWidth": 2}),
    )
}

fn add(scene: &mut Scene, rig: &Rig) -> Result<(), TooIntricate> {
    let mut instance = Instance::without_scripts(rig);
    instance.advance(0.0).unwrap();
    scene.add(&instance.draw_list())
}

fn scene(masks: Masks, attachments: &[Value]) -> Scene {
    let mut scene = Scene::new(masks);
    add(&mut scene, &rig(attachments)).unwrap();
    scene
}

fn sides(polygon: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    polygon.iter().copied().zip(polygon.iter().copied().cycle().skip(1))
}

fn winding(polygon: &[Point], at: Point) -> i32 {
    let crossing = |(from, to): (Point, Point)| {
        let is_left = cross(between(from, to), between(from, at)) > 0.0;
        i32::from(from[1] <= at[1] && to[1] > at[1] && is_left)
            - i32::from(from[1] > at[1] && to[1] <= at[1] && !is_left)
    };
    sides(polygon).map(crossing).sum()
}

/// How many of the scene's triangles hold a point.
fn layers(scene: &Scene, at: Point) -> usize {
    let corner = |index: u32| widen(scene.vertices()[index as usize].position);
    scene.indices().as_chunks::<3>().0.iter().filter(|it| winding(&it.map(corner), at) != 0).count()
}

/// The definition of a stroke: a rectangle for each edge, and a wedge outside each corner.
fn stroke_parts(outline: &[Point], half: f64) -> Vec<Vec<Point>> {
    let moved = |[x, y]: Point, [u, v]: Point, by: f64| [x + u * by, y + v * by];
    let with_normal = |(from, to)| {
        let [x, y] = between(from, to);
        (from != to).then(|| (from, to, [-y / x.hypot(y), x / x.hypot(y)]))
    };
    let edges: Vec<_> = sides(outline).filter_map(with_normal).collect();
    let mut parts = Vec::new();
    for (&(from, to, n), &(.., m)) in edges.iter().zip(edges.iter().cycle().skip(1)) {
        parts.push(vec![
            moved(from, n, half),
            moved(to, n, half),
            moved(to, n, -half),
            moved(from, n, -half),
        ]);
        let out = if cross(n, m) > 0.0 { -half } else { half };
        let bisector = moved(n, m, 1.0);
        let mitre = 2.0 / bisector[0].hypot(bisector[1]);
        let tip = (mitre <= 10.0).then(|| moved(to, bisector, out * mitre * mitre / 2.0));
        parts.push(
            [Some(to), Some(moved(to, n, out)), tip, Some(moved(to, m, out))]
                .into_iter()
                .flatten()
                .collect(),
        );
    }
    parts
}

/// Points spread over the outlines' square, which lie on no edge between points of their grid.
fn samples() -> impl Iterator<Item = Point> {
    (1..300).map(|i| {
        [0.754_877_666_2, 0.569_840_291].map(|step| (f64::from(i) * step).fract() * 30.0 - 15.0)
    })
}

/// A coarse grid makes points repeat, edges overlap and crossings coincide.
fn outline() -> impl Strategy<Value = Vec<Point>> {
    let on_grid = |steps: i32| {
        let coordinate =
            move || (-steps..=steps).prop_map(move |step| f64::from(step * 12) / f64::from(steps));
        prop::collection::vec([coordinate(), coordinate()], 3..9)
    };
    prop_oneof![on_grid(2), on_grid(4), on_grid(1024)]
}

fn wild() -> impl Strategy<Value = f64> {
    prop_oneof![6 => -20.0..20.0, 1 => Just(0.0), 1 => -1e-40..1e-40, 1 => -1e12..1e12, 1 => -4e38..4e38, 1 => -1e300..1e300]
}

fn assert_safe(scene: &Scene) {
    assert!(scene.vertices().iter().all(|vertex| vertex::is_finite(&[vertex.position, vertex.uv])));
    assert!(scene.indices().iter().all(|&index| (index as usize) < scene.vertices().len()));
    for step in scene.steps() {
        match step {
            Step::Draw(Batch { indices, .. }) | Step::Mask(indices) | Step::Unmask(indices) => {
                assert!(!indices.is_empty() && indices.start % 3 == 0 && indices.end % 3 == 0);
                assert!(indices.end as usize <= scene.indices().len());
            }
            Step::Text(text) => {
                assert!(text.lines().flat_map(|(_, at)| text.matrix.apply(at)).all(f64::is_finite))
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_fill_covers_what_its_outline_winds_round_once(outline in outline()) {
        let scene = scene(Masks::Clip, &[polygon(&outline, "#ffffff80", 0.0)]);
        for at in samples() {
            prop_assert_eq!(layers(&scene, at), usize::from(winding(&outline, at) != 0), "at {:?}", at);
        }
    }

    #[test]
    fn a_stroke_covers_its_edges_and_corners_once(outline in outline(), width in prop_oneof![0.1..2.0, 2.0..30.0]) {
        let scene = scene(Masks::Clip, &[polygon(&outline, "#00000000", width)]);
        let parts = stroke_parts(&outline, width / 2.0);
        for at in samples() {
            let is_inside = parts.iter().any(|part| winding(part, at) != 0);
            prop_assert_eq!(layers(&scene, at), usize::from(is_inside), "at {:?}", at);
        }
    }

    #[test]
    fn clipping_keeps_what_is_inside_with_its_uvs(outline in outline()) {
        let scene = scene(Masks::Clip, &[mask(&outline), region("loose", "normal")]);
        for at in samples() {
            prop_assert_eq!(layers(&scene, at), usize::from(winding(&outline, at) != 0), "at {:?}", at);
        }
        for &Vertex { position: [x, y], uv: [u, v], .. } in scene.vertices() {
            prop_assert!((u - (x + 20.0) / 40.0).abs() < 1e-6 && (v - (20.0 - y) / 40.0).abs() < 1e-6);
        }
    }

    #[test]
    fn any_numbers_give_what_is_safe_to_upload(points in prop::collection::vec([wild(), wild()], 5), size in wild()) {
        let mesh = attachment(json!({"type": "mesh", "image": "a", "vertices": points.concat(), "uvs": points[1..].concat(), "triangles": [0, 1, 2, 2, 3, 4, 4, 5, 6]}));
        let items = [mesh, polygon(&points, "#ffzz00", size), label(size)];
        let rig = rig(&[&items[..], &[mask(&points[1..])], &items[..]].concat());
        for masks in [Masks::Stencil, Masks::Clip] {
            let mut scene = Scene::new(masks);
            add(&mut scene, &rig).unwrap();
            assert_safe(&scene);
        }
    }
}

const TRIANGLE: [Point; 3] = [[0.0, 0.0], [9.0, 0.0], [0.0, 9.0]];

fn step_names(scene: &Scene) -> String {
    let name = |step| match step {
        Step::Draw(batch) => batch.blend.as_str(),
        Step::Text(_) => "text",
        Step::Mask(_) => "mask",
        Step::Unmask(_) => "unmask",
    };
    Vec::from_iter(scene.steps().map(name)).join(" ")
}

#[test]
fn a_crowd_of_one_atlas_is_one_batch_and_another_rig_a_second() {
    let parts = [
        region("a", "normal"),
        polygon(&TRIANGLE, "#ff0000", 1.0),
        mask(&TRIANGLE),
        region("b", "normal"),
    ];
    let (hero, twin, mut scene) = (rig(&parts), rig(&parts), Scene::new(Masks::Clip));
    (0..50).for_each(|_| add(&mut scene, &hero).unwrap());
    add(&mut scene, &twin).unwrap();
    let drawn =
        scene.steps().map(|step| if let Step::Draw(batch) = step { batch.texture } else { None });
    assert_eq!(
        Vec::from_iter(drawn),
        [&hero, &twin].map(|rig| Some(textures(rig).next().unwrap().0))
    );
}

#[test]
fn a_batch_ends_at_a_texture_a_blend_a_text_and_a_stencil() {
    let images = [
        ("a", "normal"),
        ("loose", "normal"),
        ("a", "screen"),
        ("b", "screen"),
        ("a", "multiply"),
        ("b", "multiply"),
    ];
    let masked = [mask(&TRIANGLE), region("a", "normal"), label(10.0)];
    let items = [&images.map(|(image, blend)| region(image, blend))[..], &masked].concat();
    let unmasked = "normal normal screen multiply multiply";
    assert_eq!(
        step_names(&scene(Masks::Stencil, &items)),
        format!("{unmasked} mask normal text text unmask")
    );
    assert_eq!(step_names(&scene(Masks::Clip, &items)), format!("{unmasked} normal text text"));
}

#[test]
fn a_mask_without_area_hides_all() {
    for masks in [Masks::Stencil, Masks::Clip] {
        assert_eq!(
            step_names(&scene(masks, &[mask(&[[1.0; 2]; 3]), region("a", "normal"), label(10.0)])),
            ""
        );
    }
}

#[test]
fn only_textures_that_can_be_shown_are_listed() {
    let rig = rig(&[region("a", "normal"), region("loose", "normal")]);
    assert_eq!(Vec::from_iter(textures(&rig).map(|(_, texture)| &*texture.id)), ["loose", "page"]);
}

#[test]
fn a_vertex_has_its_tint_premultiplied_and_its_window() {
    let tinted = attachment(json!({"type": "region", "image": "b", "color": "#ff663399"}));
    let expected = Vertex {
        position: [-20.0, 20.0],
        uv: [0.25, 0.0],
        light: [153, 61, 31, 153],
        dark: [0; 4],
        window: [16_384, 0, 32_768, 65_535],
    };
    assert_eq!(scene(Masks::Clip, &[tinted]).vertices()[0], expected);
    assert_eq!(
        premultiplied(Color { r: f64::NAN, g: -1.0, b: 7.0, a: f64::INFINITY }),
        [0, 0, 255, 255]
    );
}

#[test]
fn a_text_is_two_layers_of_placed_lines_whose_glyphs_can_be_clipped() {
    let scene = scene(Masks::Clip, &[mask(&TRIANGLE), label(10.0)]);
    let [Step::Text(outline), Step::Text(letters)] = &Vec::from_iter(scene.steps())[..] else {
        panic!()
    };
    assert_eq!(
        [outline, letters].map(|it| (it.outline_width, it.color.g)),
        [(2.0, 0.0), (0.0, 1.0)]
    );
    assert_eq!(Vec::from_iter(letters.lines()), [("one", [20.0, 6.0]), ("two", [20.0, -6.0])]);

    let corner = |position| Vertex { position, ..Vertex::plain([0.0; 2], Color::WHITE) };
    let mut area = 0.0;
    letters.clip([[[-2.0, 1.0], [2.0, 1.0], [2.0, 5.0]].map(corner)], |kept| {
        let [a, b, c] = kept.map(|vertex| widen(vertex.position));
        area += cross(between(a, b), between(a, c)) / 2.0;
    });
    assert_eq!(area, 6.0);
}

/// A star whose every edge crosses nearly every other.
fn tangle(points: u32) -> Vec<Point> {
    let angle =
        |index: u32| f64::from(index * (points / 2)) / f64::from(points) * std::f64::consts::TAU;
    (0..points).map(|index| [angle(index).cos() * 15.0, angle(index).sin() * 15.0]).collect()
}

#[test]
fn a_tangle_gets_triangles_in_proportion_to_its_points() {
    let scene = scene(Masks::Clip, &[polygon(&tangle(1001), "#ffffff", 0.001)]);
    assert_safe(&scene);
    assert!((2000..10_000).contains(&scene.vertices().len()));
}

#[test]
fn a_list_that_is_too_much_to_clip_leaves_the_scene_as_it_was() {
    let tooth = |index: u32| [f64::from(index), f64::from(index % 2 * 9)];
    let comb = Vec::from_iter((0..2000).map(tooth).chain([[2000.0, -1.0], [0.0, -1.0]]));
    let mesh = attachment(
        json!({"type": "mesh", "image": "a", "vertices": [-9, 1, 999, 1, 0, 5], "triangles": ([0, 1, 2].repeat(40_000))}),
    );
    let rig = rig(&[region("a", "normal"), mask(&comb), mesh]);
    let mut scene = scene(Masks::Clip, &[region("a", "normal")]);
    let state = |scene: &Scene| {
        format!("{:?}", (scene.vertices(), scene.indices(), Vec::from_iter(scene.steps())))
    };
    let before = state(&scene);
    assert_eq!(add(&mut scene, &rig), Err(TooIntricate));
    assert_eq!(state(&scene), before);
    assert_eq!(add(&mut Scene::new(Masks::Stencil), &rig), Ok(()));
}

#[test]
fn a_tint_and_a_flash_reach_all_of_one_list() {
    let triangle = [[0.0, 0.0], [9.0, 0.0], [0.0, 9.0]];
    let rig = rig(&[region("a", "normal"), polygon(&triangle, "#0000ff", 0.0), label(9.0)]);
    let mut instance = Instance::new(&rig);
    let mut looks = |tint| {
        let mut scene = Scene::new(Masks::Clip);
        scene.add(&instance.draw_list()).unwrap();
        let plain = scene.vertices().to_vec();
        scene.add_tinted(&instance.draw_list(), tint).unwrap();
        let (first, tinted) = scene.vertices().split_at(plain.len());
        assert_eq!(first, plain);
        let fades = scene.steps().filter_map(|step| match step {
            Step::Text(text) => Some(text.tint.a),
            _ => None,
        });
        ([tinted[0], tinted[4]].map(|it| [it.light, it.dark]), Vec::from_iter(fades))
    };
    let ghost = Tint::new(Color { g: 0.0, a: 0.2, ..Color::WHITE });
    let faded = [[[51, 0, 51, 51], [0; 4]], [[0, 0, 51, 51], [0; 4]]];
    assert_eq!(looks(ghost), (faded, vec![1.0, 1.0, 0.2, 0.2]));
    assert_eq!(looks(ghost.flash(Color::WHITE, f64::NAN)).0, faded);
    assert_eq!(looks(ghost.flash(Color::WHITE, 7.0)).0, [[[51; 4], [51, 51, 51, 0]]; 2]);
}
