#include "tests.h"

static OboneBone bone_after(OboneInstance *instance, double seconds, const char *name) {
    OboneBone bone;
    OK(obone_advance(instance, seconds));
    OK(obone_get_bone(instance, name, &bone));
    return bone;
}

static OboneSlot posed_slot(OboneInstance *instance, const char *name) {
    OboneSlot slot;
    OK(obone_advance(instance, 0));
    OK(obone_get_slot(instance, name, &slot));
    return slot;
}

static OboneTrack track_after(OboneInstance *instance, double seconds, int32_t number) {
    OboneTrack track;
    OK(obone_advance(instance, seconds));
    OK(obone_get_track(instance, number, &track));
    return track;
}

static uint64_t checksum(OboneInstance *instance) {
    uint64_t sum;
    OK(obone_get_checksum(instance, &sum));
    return sum;
}

static void tracks_fade_seek_and_report(void) {
    OboneInstance *lamp = instance_of(LAMP, 0);
    const OboneMixTime times[] = {{NULL, NULL, 1}, {"sway", "nod", 0.4}, {NULL, "sway", 0.5}};
    OK(obone_set_mix_times(lamp, times, 3));
    OK(obone_play(lamp, "sway", true));
    OK(obone_set_animation(lamp, 0, "nod", false, OBONE_DEFAULT_MIX, 2, 0.5));
    OboneTrack track = track_after(lamp, 0.1, 0);
    CHECK(same(track.animation, "nod") && track.fade == 0.25 && track.time == 0.2 && track.duration == 0.6);
    CHECK(track.speed == 2 && track.alpha == 0.5 && !track.is_complete);

    OK(obone_seek_track(lamp, 0, 0.5));
    OK(obone_set_track_speed(lamp, 0, 0.5));
    OK(obone_set_track_alpha(lamp, 0, 0.75));
    track = track_after(lamp, 0.1, 0);
    CHECK(near(track.time, 0.55) && track.alpha == 0.75);
    CHECK(track_after(lamp, 1, 0).is_complete);

    const OboneTrackReport *reports;
    size_t count;
    OK(obone_take_track_reports(lamp, &reports, &count));
    OK(obone_fade_in(lamp, 3, "sway", true, OBONE_DEFAULT_MIX, 1, 1));
    OK(obone_queue_fade_out(lamp, 3, 1, 0.1));
    CHECK(track_after(lamp, 0.25, 3).fade == 0.5);
    OK(obone_take_track_reports(lamp, &reports, &count));
    CHECK(count == 1 && reports[0].change == OBONE_TRACK_CHANGE_START && reports[0].track == 3);
    CHECK(same(reports[0].animation, "sway"));
    CHECK(same(track_after(lamp, 0.5, 3).animation, "sway"));
    CHECK(track_after(lamp, 0.5, 3).animation == NULL);
    OK(obone_fade_out(lamp, 0, 0.1));
    CHECK(near(bone_after(lamp, 0.2, "head").rotation, -60) && track_after(lamp, 0, 0).animation == NULL);
    obone_instance_free(lamp);
}

static void events_last_while_they_are_answered(void) {
    OboneInstance *lamp = instance_of(LAMP, 0);
    const OboneEvent *events;
    const OboneReport *reports;
    size_t count;
    OK(obone_set_animation(lamp, 2, "sway", true, 0, 1, 1));
    OK(obone_advance(lamp, 1.5));
    OK(obone_take_events(lamp, &events, &count));
    CHECK(count == 1);
    OK(obone_use_state_machine(lamp, NULL));
    OK(obone_advance(lamp, 1.5));
    OK(obone_take_reports(lamp, &reports, &count));
    CHECK(count == 1 && reports[0].kind == OBONE_REPORT_KIND_STATE && same(reports[0].text, "swaying"));
    CHECK(same(events[0].name, "creak") && same(events[0].animation, "sway") && events[0].track == 2);
    obone_instance_free(lamp);
}

static void the_pointer_is_in_world_space(void) {
    OboneInstance *lamp = instance_of(LAMP, OBONE_INSTANCE_NO_SCRIPTS);
    const OboneMatrix turned = {0, -2, 2, 0, 500, 300};
    bool flag;
    OK(obone_teleport(lamp, &turned));
    OK(obone_use_state_machine(lamp, "main"));
    OK(obone_reads_pointer(lamp, &flag));
    CHECK(flag);
    OK(obone_override_bone(lamp, "arm", "rotation", 90));
    const OboneMatrix head = bone_after(lamp, 0, "head").world;
    CHECK(near(head.x, 340) && near(head.y, 300));
    OK(obone_hit_test(lamp, "bulb", 0, 80, &flag));
    CHECK(!flag);
    OK(obone_hit_test(lamp, "bulb", head.x, head.y, &flag));
    CHECK(flag);

    const OboneLayer *layers;
    size_t count;
    OK(obone_pointer_down(lamp, head.x, head.y));
    OK(obone_set_string(lamp, "brightness", "0.25"));
    OK(obone_advance(lamp, 0.01));
    OK(obone_get_layers(lamp, &layers, &count));
    CHECK(count == 1 && same(layers[0].name, "body") && same(layers[0].state, "nodding"));
    OboneValue value;
    OK(obone_get_input(lamp, "brightness", &value));
    CHECK(value.kind == OBONE_TYPE_NUMBER && value.number == 0.25 && value.text == NULL);
    obone_instance_free(lamp);
}

static void bones_are_steered(void) {
    OboneInstance *lamp = instance_of(LAMP, 0);
    OK(obone_override_bone(lamp, "head", "scaleY", 3));
    OK(obone_offset_bone(lamp, "head", "x", 5));
    OboneBone head = bone_after(lamp, 0, "head");
    CHECK(head.scale_y == 3 && head.scale_x == 1 && head.x == 85 && head.is_active);
    OK(obone_release_bone(lamp, "head", "scaleY"));
    OK(obone_pin_bone(lamp, "head", 30, 40));
    head = bone_after(lamp, 0, "head");
    CHECK(head.scale_y == 1 && near(head.world.x, 30) && near(head.world.y, 40));
    OK(obone_unpin_bone(lamp, "head"));
    CHECK(near(bone_after(lamp, 0, "head").world.y, 85));
    OK(obone_clear_overrides(lamp));
    CHECK(near(bone_after(lamp, 0, "head").world.y, 80));
    obone_instance_free(lamp);

    OboneInstance *fox = instance_of(DEMO, 0);
    const double bent = bone_after(fox, 0, "shin-l").world.x;
    OK(obone_override_constraint(fox, "leg-l", "mix", 0));
    CHECK(bone_after(fox, 0, "shin-l").world.x != bent);
    OK(obone_release_constraint(fox, "leg-l", "mix"));
    CHECK(bone_after(fox, 0, "shin-l").world.x == bent);

    double x;
    double y;
    OK(obone_play(fox, "hop", false));
    OK(obone_set_root_motion(fox, "fox", false, true));
    CHECK(near(bone_after(fox, 0.46, "fox").y, 0));
    OK(obone_take_root_motion(fox, &x, &y));
    CHECK(near(x, 0) && near(y, 80));
    obone_instance_free(fox);
}

// All zero if the attachment is not drawn.
static OboneItem item_after(OboneInstance *instance, double seconds, const char *attachment) {
    OboneDrawList list;
    OK(obone_advance(instance, seconds));
    OK(obone_get_draw_list(instance, &list));
    for (size_t i = 0; i < list.item_count; i++) {
        if (same(list.items[i].attachment, attachment)) {
            return list.items[i];
        }
    }
    return (OboneItem){0};
}

static void slots_are_dressed(void) {
    OboneInstance *fox = instance_of(DEMO, 0);
    const OboneColor red = {1, 0, 0, 0.5};
    OK(obone_set_attachment(fox, "staff", NULL));
    OK(obone_set_slot_color(fox, "staff", &red));
    OK(obone_set_slot_dark(fox, "staff", &red));
    OboneSlot staff = posed_slot(fox, "staff");
    CHECK(staff.attachment == NULL && staff.color.g == 0 && staff.color.a == 0.5 && staff.has_dark &&
          staff.dark.r == 1);
    OK(obone_release_attachment(fox, "staff"));
    OK(obone_set_slot_color(fox, "staff", NULL));
    OK(obone_set_slot_dark(fox, "staff", NULL));
    staff = posed_slot(fox, "staff");
    CHECK(same(staff.attachment, "staff") && staff.color.a == 1 && !staff.has_dark);

    const int32_t plain = item_after(fox, 0, "scarf").texture;
    const char *const skins[] = {"default", "rose"};
    OK(obone_set_skins(fox, skins, 2));
    CHECK(item_after(fox, 0, "scarf").texture != plain);
    OK(obone_set_skins(fox, NULL, 0));
    CHECK(item_after(fox, 0, "scarf").texture == plain);

    OK(obone_set_emitting(fox, "embers", false));
    OK(obone_reset_particles(fox));
    CHECK(item_after(fox, 0.5, "embers").vertices.count == 0);
    OK(obone_release_emitter(fox, "embers"));
    CHECK(item_after(fox, 0.5, "embers").vertices.count > 0);
    obone_instance_free(fox);
}

static void a_sound_starts_is_muted_and_stops(void) {
    OboneInstance *fox = instance_of(DEMO, 0);
    const OboneVoiceChange *changes = NULL;
    size_t count = 0;
    OK(obone_play(fox, "hop", false));
    for (int frame = 0; frame < 60 && count == 0; frame++) {
        OK(obone_advance(fox, 0.01));
        OK(obone_mix_audio(fox, 0.01, &changes, &count));
    }
    CHECK(count == 1 && changes[0].action == OBONE_VOICE_ACTION_START && changes[0].sound == 0);
    CHECK(changes[0].voice == 1 && changes[0].gain > 0 && changes[0].rate == 1 && !changes[0].looping);
    OK(obone_set_muted(fox, "sfx", true));
    OK(obone_mix_audio(fox, 0, &changes, &count));
    CHECK(count == 1 && changes[0].action == OBONE_VOICE_ACTION_GAIN && changes[0].gain == 0);
    OK(obone_mix_audio(fox, 1, &changes, &count));
    CHECK(count == 1 && changes[0].action == OBONE_VOICE_ACTION_STOP && changes[0].voice == 1);
    obone_instance_free(fox);
}

static void saved_and_copied_states_go_on_alike(void) {
    OboneRig *rig;
    OboneInstance *foxes[3];
    OK(obone_rig_open(DEMO, &rig));
    for (int i = 0; i < 3; i++) {
        OK(obone_instance_new(rig, OBONE_INSTANCE_NO_SCRIPTS, &foxes[i]));
    }
    OK(obone_use_state_machine(foxes[0], ""));
    OK(obone_fire(foxes[0], "hop"));
    OK(obone_advance(foxes[0], 0.3));
    CHECK(checksum(foxes[0]) != checksum(foxes[1]));

    OboneBuffer saved;
    OK(obone_save(foxes[0], &saved));
    FAILS(obone_restore(foxes[1], saved.data, saved.size - 1), BAD_SAVED_STATE, "cut short");
    OK(obone_restore(foxes[1], saved.data, saved.size));
    obone_buffer_free(&saved);
    obone_buffer_free(&saved);
    OK(obone_copy(foxes[2], foxes[0]));
    OK(obone_copy(foxes[2], foxes[2]));
    for (int i = 0; i < 3; i++) {
        OK(obone_advance(foxes[i], 0.2));
    }
    CHECK(checksum(foxes[1]) == checksum(foxes[0]) && checksum(foxes[2]) == checksum(foxes[0]));

    int32_t mine;
    int32_t theirs;
    OK(obone_find_overlap(foxes[0], foxes[0], &mine, &theirs));
    CHECK(mine == 0 && theirs == 0);
    for (int i = 0; i < 3; i++) {
        obone_instance_free(foxes[i]);
    }
    obone_rig_free(rig);
}

void test_playing(void) {
    tracks_fade_seek_and_report();
    events_last_while_they_are_answered();
    the_pointer_is_in_world_space();
    bones_are_steered();
    slots_are_dressed();
    a_sound_starts_is_muted_and_stops();
    saved_and_copied_states_go_on_alike();
}
