#include "tests.h"

static void bad_files_are_named(void) {
    OboneRig *rig = (OboneRig *)&rig;
    FAILS(obone_rig_open("no-such.obone", &rig), BAD_FILE, "no-such.obone: ");
    CHECK(rig == NULL);
    FAILS(obone_rig_open("docs", &rig), BAD_FILE, "docs: ");
    FAILS(obone_rig_open("docs/demo.png", &rig), BAD_DOCUMENT, "docs/demo.png: ");
    FAILS(obone_rig_open("caf\xe9.obone", &rig), BAD_ARGUMENT, "`path` is not UTF-8");
    FAILS(obone_rig_load("{\n\"format\":", 11, &rig), BAD_DOCUMENT, "line 2");
    FAILS(obone_rig_load(NULL, 0, &rig), BAD_DOCUMENT, "empty");
    // What a failed read returns.
    FAILS(obone_rig_load("{}", (size_t)-1, &rig), BAD_ARGUMENT, "`bytes` cannot be");
}

static void wrong_indices_are_errors(void) {
    OboneRig *rig;
    OboneRigInfo info;
    OboneInstance *fox;
    OboneScene *scene;
    OboneImage image;
    OboneBuffer file;
    OboneTrack track;
    OK(obone_rig_open(DEMO, &rig));
    OK(obone_rig_get_info(rig, &info));
    const int32_t textures[] = {-1, (int32_t)info.texture_count, INT32_MAX, INT32_MIN};
    const int32_t assets[] = {-1, info.sounds[info.sound_count - 1].asset + 1, INT32_MAX, INT32_MIN};
    for (int i = 0; i < 4; i++) {
        FAILS(obone_rig_decode_texture(rig, textures[i], NULL, 0, &image), BAD_ARGUMENT, "there is no texture");
        FAILS(obone_rig_read_asset(rig, assets[i], &file), BAD_ARGUMENT, "there is no asset");
        CHECK(image.rgba.data == NULL && file.size == 0);
    }
    FAILS(obone_instance_new(rig, 5, &fox), BAD_ARGUMENT, "unknown bits 0x4");
    FAILS(obone_scene_new(2, &scene), BAD_ARGUMENT, "unknown bits 0x2");

    OK(obone_instance_new(rig, 0, &fox));
    FAILS(obone_set_animation(fox, -1, "hop", true, 0, 1, 1), BAD_ARGUMENT, "no track -1");
    FAILS(obone_get_track(fox, -1, &track), BAD_ARGUMENT, "no track -1");
    FAILS(obone_clear_track(fox, INT32_MIN), BAD_ARGUMENT, "no track");
    FAILS(obone_seek_track(fox, 7, 0), REFUSED, "track 7 plays nothing");
    OK(obone_set_animation(fox, INT32_MAX, "hop", true, 0, 1, 1));
    OK(obone_advance(fox, 0.1));
    obone_instance_free(fox);
    obone_rig_free(rig);
}

static void refused_calls_say_why_and_change_nothing(void) {
    OboneInstance *fox = instance_of(DEMO, OBONE_INSTANCE_REFERENCE_MIXING);
    OboneInstance *lamp = instance_of(LAMP, 0);
    const OboneMatrix nowhere = {1, 0, 0, 1, NAN, 0};
    const OboneLayer *layers;
    size_t count = 9;
    OboneValue value;
    OboneMatrix point;
    uint64_t before;
    uint64_t after;
    OK(obone_get_checksum(fox, &before));
    FAILS(obone_play(fox, "run", true), NOT_FOUND, "there are \"idle\", \"wave\", \"hop\"");
    FAILS(obone_override_bone(fox, "head", "angle", 1), NOT_FOUND, "\"rotation\"");
    FAILS(obone_override_constraint(fox, "leg-l", "wind", 1), NOT_FOUND, "\"softness\"");
    FAILS(obone_override_constraint(fox, "leg", "mix", 1), NOT_FOUND, "no constraint named");
    FAILS(obone_advance(fox, INFINITY), BAD_ARGUMENT, "finite");
    FAILS(obone_set_transform(fox, &nowhere), BAD_ARGUMENT, "finite");
    FAILS(obone_set_animation(fox, 0, "hop", true, NAN, 1, 1), BAD_ARGUMENT, "finite");
    FAILS(obone_fire(fox, "hop"), REFUSED, "no state machine");
    FAILS(obone_get_input(fox, "hop", &value), REFUSED, "no state machine");
    FAILS(obone_get_layers(fox, &layers, &count), REFUSED, "no state machine");
    CHECK(layers == NULL && count == 0);
    FAILS(obone_get_point(fox, "head", &point), REFUSED, "shows no point");
    FAILS(obone_fade_in(fox, 1, "hop", true, 0, 1, 1), REFUSED, "OBONE_INSTANCE_REFERENCE_MIXING");
    FAILS(obone_copy(fox, lamp), BAD_ARGUMENT, "another rig");
    FAILS(obone_restore(fox, "text", 4), BAD_SAVED_STATE, "not a saved state");
    OK(obone_get_checksum(fox, &after));
    CHECK(before == after);
    obone_instance_free(lamp);
    obone_instance_free(fox);
}

static void numbers_inside_structures_must_be_finite(void) {
    OboneInstance *fox = instance_of(DEMO, 0);
    OboneScene *scene;
    OboneFrame frame;
    OK(obone_scene_new(0, &scene));
    const OboneColor colors[] = {{NAN, 1, 1, 1}, {1, INFINITY, 1, 1}, {1, 1, -INFINITY, 1}, {1, 1, 1, NAN}};
    for (int i = 0; i < 4; i++) {
        FAILS(obone_scene_add(scene, fox, &colors[i], NULL), BAD_ARGUMENT, "`tint` must be finite");
        FAILS(obone_scene_add(scene, fox, NULL, &colors[i]), BAD_ARGUMENT, "`flash` must be finite");
        FAILS(obone_set_slot_color(fox, "head", &colors[i]), BAD_ARGUMENT, "finite");
        FAILS(obone_set_slot_dark(fox, "head", &colors[i]), BAD_ARGUMENT, "finite");
    }
    FAILS(obone_teleport(fox, &(OboneMatrix){.a = NAN}), BAD_ARGUMENT, "finite");
    FAILS(obone_set_mix_times(fox, &(OboneMixTime){.seconds = NAN}, 1), BAD_ARGUMENT, "finite");
    OK(obone_scene_get_frame(scene, &frame));
    CHECK(frame.step_count == 0);
    obone_scene_free(scene);
    obone_instance_free(fox);
}

static void odd_calls_do_what_the_header_says(void) {
    OboneInstance *fox = instance_of(DEMO, 0);
    OboneValue glow;
    OboneTrack track;
    OboneBone heavy;
    OboneBone whole;
    OK(obone_set_animation(fox, 0, "wave", true, 0, 1, 7));
    OK(obone_advance(fox, 0.5));
    OK(obone_advance(fox, -0.2));
    OK(obone_get_track(fox, 0, &track));
    CHECK(near(track.time, 0.3) && track.alpha == 7);
    OK(obone_get_bone(fox, "head", &heavy));
    OK(obone_set_track_alpha(fox, 0, 1));
    OK(obone_advance(fox, 0));
    OK(obone_get_bone(fox, "head", &whole));
    CHECK(near(heavy.world.b, whole.world.b));

    OK(obone_set_text(fox, "head", "words"));
    OK(obone_emit_particles(fox, "head", 3));
    OK(obone_use_state_machine(fox, NULL));
    OK(obone_set_string(fox, "glow", "0.5"));
    OK(obone_set_string(fox, "glow", "bright"));
    OK(obone_fire(fox, "glow"));
    OK(obone_get_input(fox, "glow", &glow));
    CHECK(glow.number == 0.5);
    obone_instance_free(fox);
}

static void running_scripts_are_not_copied(void) {
    OboneRig *rig;
    OboneInstance *lamp;
    OboneInstance *copy;
    OboneBuffer saved;
    OK(obone_rig_open(LAMP, &rig));
    OK(obone_instance_new(rig, 0, &lamp));
    OK(obone_instance_new(rig, 0, &copy));
    OK(obone_use_state_machine(lamp, NULL));
    OK(obone_advance(lamp, 0));
    OK(obone_save(lamp, &saved));
    FAILS(obone_copy(copy, lamp), REFUSED, "OBONE_INSTANCE_NO_SCRIPTS");
    FAILS(obone_restore(copy, saved.data, saved.size), BAD_SAVED_STATE, "OBONE_INSTANCE_NO_SCRIPTS");
    OK(obone_advance(copy, 0));
    obone_buffer_free(&saved);
    obone_instance_free(copy);
    obone_instance_free(lamp);
    obone_rig_free(rig);
}

void test_mistakes(void) {
    bad_files_are_named();
    wrong_indices_are_errors();
    refused_calls_say_why_and_change_nothing();
    numbers_inside_structures_must_be_finite();
    odd_calls_do_what_the_header_says();
    running_scripts_are_not_copied();
}
