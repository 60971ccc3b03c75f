#include "tests.h"

// One bone with a point, and an image that lies beside the document.
static const char OUTSIDE[] =
    "{\"format\":\"openbone\",\"version\":1,\"images\":[{\"id\":\"i\",\"name\":\"i\",\"src\":\"../art/i.png\","
    "\"width\":1,\"height\":1}],\"skeleton\":{\"bones\":[{\"id\":\"b\",\"name\":\"a\\u0000b\",\"parent\":null,"
    "\"length\":0,\"x\":1,\"y\":2,\"rotation\":0,\"scaleX\":1,\"scaleY\":1,\"shearX\":0,\"shearY\":0}],"
    "\"slots\":[{\"id\":\"s\",\"name\":\"tip\",\"bone\":\"b\",\"color\":\"#ffffff\",\"attachment\":\"p\"}],"
    "\"skins\":[{\"id\":\"k\",\"name\":\"default\",\"attachments\":{\"s\":{\"p\":"
    "{\"type\":\"point\",\"name\":\"p\",\"x\":10,\"y\":20,\"rotation\":0}}}}]},\"events\":[],\"animations\":[]}";

static void a_rig_describes_itself_and_gives_its_assets(void) {
    OboneRig *rig;
    OboneRigInfo info;
    OK(obone_rig_open(DEMO, &rig));
    OK(obone_rig_get_info(rig, &info));
    CHECK(same(info.name, "Lantern fox") && info.width == 960 && info.origin_y == 600 && info.background.a == 1);
    CHECK(info.bones[0].parent == -1 && same(info.bones[1].name, "moon") && info.bones[1].parent == 0);
    CHECK(info.slots[0].attachment_count == 1 && same(info.slots[0].attachments[0], "sky"));
    CHECK(info.skin_count == 2 && same(info.skins[1], "rose") && same(info.constraints[0], "leg-l"));
    CHECK(info.animation_count == 3 && same(info.animations[2].name, "hop") && info.animations[2].duration == 1);
    CHECK(info.machines[0].input_count == 4 && info.machines[0].inputs[0].kind == OBONE_TYPE_TRIGGER);
    CHECK(info.bus_count == 2 && info.buses[0].id == NULL && same(info.buses[1].id, "sfx") && info.has_scripts);
    CHECK(info.textures[0].is_used && info.textures[0].path == NULL);

    OboneBuffer file;
    OK(obone_rig_read_asset(rig, info.sounds[1].asset, &file));
    CHECK(memcmp(file.data, "RIFF", 4) == 0);
    obone_buffer_free(&file);
    OK(obone_rig_read_asset(rig, info.fonts[0].asset, &file));
    CHECK(same(info.fonts[0].family, "Fredoka") && memcmp(file.data, "\0\1\0\0", 4) == 0);
    obone_buffer_free(&file);

    // The last is the dot of particles, which has no file.
    OboneImage dot;
    OK(obone_rig_decode_texture(rig, (int32_t)info.texture_count - 1, NULL, 0, &dot));
    CHECK(dot.width == 64 && dot.rgba.size == (size_t)64 * 64 * 4 && dot.rgba.data[3] == 0);
    obone_buffer_free(&dot.rgba);

    OboneRig *bare;
    OboneImage sky;
    OK(obone_rig_read_asset(rig, info.textures[0].asset, &file));
    OK(obone_rig_load(OUTSIDE, strlen(OUTSIDE), &bare));
    OK(obone_rig_get_info(bare, &info));
    CHECK(same(info.textures[0].path, "../art/i.png") && info.fonts == NULL);
    FAILS(obone_rig_decode_texture(bare, 0, NULL, 0, &sky), BAD_FILE, "has no folder");
    FAILS(obone_rig_decode_texture(bare, 0, "text", 4, &sky), BAD_FILE, "not a PNG");
    OK(obone_rig_decode_texture(bare, 0, file.data, file.size, &sky));
    CHECK(sky.width == 1 && sky.height == 96);
    obone_buffer_free(&sky.rgba);
    obone_buffer_free(&file);
    obone_rig_free(bare);
    obone_rig_free(rig);
}

static void a_name_with_a_zero_goes_both_ways(void) {
    OboneRig *rig;
    OboneRigInfo info;
    OboneInstance *instance;
    OboneBone bone;
    OboneMatrix tip;
    OboneRect bounds;
    OK(obone_rig_load(OUTSIDE, strlen(OUTSIDE), &rig));
    OK(obone_rig_get_info(rig, &info));
    OK(obone_instance_new(rig, 0, &instance));
    CHECK(same(info.bones[0].name, "a\300\200b"));
    OK(obone_get_bone(instance, info.bones[0].name, &bone));
    OK(obone_get_point(instance, "tip", &tip));
    CHECK(bone.y == 2 && near(tip.x, 11) && near(tip.y, 22));
    OK(obone_get_bounds(instance, &bounds));
    CHECK(bounds.min_x > bounds.max_x);
    obone_instance_free(instance);
    obone_rig_free(rig);
}

static size_t count_of(const OboneFrame *frame, OboneStepKind kind) {
    size_t count = 0;
    for (size_t i = 0; i < frame->step_count; i++) {
        count += frame->steps[i].kind == kind;
    }
    return count;
}

static bool is_lit(const OboneColor *tint, const OboneColor *flash, const char *light) {
    OboneScene *scene;
    OboneFrame frame;
    OboneInstance *lamp = instance_of(LAMP, 0);
    OK(obone_scene_new(0, &scene));
    OK(obone_scene_add(scene, lamp, tint, flash));
    OK(obone_scene_get_frame(scene, &frame));
    const bool is_same = memcmp(frame.vertices->light, light, 4) == 0;
    obone_scene_free(scene);
    obone_instance_free(lamp);
    return is_same;
}

static void a_tint_and_a_flash_work_alone_and_together(void) {
    const OboneColor red = {7, 0, -1, 1};
    const OboneColor half_white = {1, 1, 1, 0.5};
    CHECK(is_lit(&red, NULL, "\x87\0\0\xff"));
    CHECK(is_lit(NULL, &half_white, "\xc3\xc9\xd4\xff"));
    CHECK(is_lit(&red, &half_white, "\xc3\x80\x80\xff"));
}

static void a_scene_batches_tints_and_outlives_its_instances(void) {
    OboneScene *scene;
    OboneFrame frame;
    OboneRect bounds;
    OboneInstance *lamp = instance_of(LAMP, 0);
    const OboneMatrix moved = {1, 0, 0, 1, 1000, 0};
    const OboneColor flash = {0, 1, 0, 1};
    OK(obone_scene_new(0, &scene));
    OK(obone_scene_add(scene, lamp, NULL, NULL));
    OK(obone_set_transform(lamp, &moved));
    OK(obone_scene_add(scene, lamp, NULL, &flash));
    OK(obone_get_bounds(lamp, &bounds));
    CHECK(near(bounds.min_y, 0) && bounds.min_x > 900);
    obone_instance_free(lamp);

    OK(obone_scene_get_frame(scene, &frame));
    CHECK(frame.step_count == 1 && frame.steps[0].index_count == frame.index_count && frame.steps[0].texture == -1);
    const OboneVertex *first = frame.vertices;
    const OboneVertex *second = first + frame.vertex_count / 2;
    CHECK(memcmp(first->light, "\x87\x92\xa8\xff", 4) == 0 && memcmp(second->light, "\0\xff\0\xff", 4) == 0);
    CHECK(second->x == first->x + 1000 && second->y == first->y);
    OboneRigInfo info;
    OK(obone_rig_get_info(frame.steps[0].rig, &info));
    CHECK(same(info.name, "lamp"));

    OK(obone_scene_clear(scene));
    OK(obone_scene_get_frame(scene, &frame));
    CHECK(frame.step_count == 0 && frame.vertex_count == 0 && frame.vertices == NULL);
    obone_scene_free(scene);
}

static void steps_name_their_rigs_masks_and_texts(uint32_t flags) {
    OboneScene *scene;
    OboneFrame frame;
    OboneRigInfo info;
    OboneInstance *masked = instance_of("conformance/pictures/mask-text.obone", 0);
    OboneInstance *fox = instance_of(DEMO, 0);
    OK(obone_set_text(fox, "hint", "one\ntwo"));
    OK(obone_scene_new(flags, &scene));
    OK(obone_scene_add(scene, masked, NULL, NULL));
    OK(obone_scene_get_frame(scene, &frame));
    const size_t own = frame.step_count;
    const OboneTextLayer *text = frame.steps[flags].text;
    CHECK(count_of(&frame, OBONE_STEP_KIND_MASK) == flags && count_of(&frame, OBONE_STEP_KIND_UNMASK) == flags);
    CHECK(text != NULL && (flags ? text->clip_count == 0 : text->clips[0].count >= 3));

    OK(obone_scene_add(scene, fox, NULL, NULL));
    OK(obone_scene_get_frame(scene, &frame));
    for (size_t i = 0; i < frame.step_count; i++) {
        const OboneStep *step = &frame.steps[i];
        OK(obone_rig_get_info(step->rig, &info));
        CHECK(same(info.name, "Lantern fox") == (i >= own));
        CHECK(step->first_index + step->index_count <= frame.index_count);
        CHECK(step->texture == -1 || info.textures[step->texture].is_used);
    }
    text = frame.steps[frame.step_count - 1].text;
    CHECK(text != NULL && text->line_count == 2 && same(text->lines[1].text, "two") && text->outline_width == 0);
    CHECK(near(text->lines[0].y - text->lines[1].y, 1.2 * text->style.size));
    obone_scene_free(scene);
    obone_instance_free(fox);
    obone_instance_free(masked);
}

void test_drawing(void) {
    a_rig_describes_itself_and_gives_its_assets();
    a_name_with_a_zero_goes_both_ways();
    a_tint_and_a_flash_work_alone_and_together();
    a_scene_batches_tints_and_outlives_its_instances();
    steps_name_their_rigs_masks_and_texts(0);
    steps_name_their_rigs_masks_and_texts(OBONE_SCENE_STENCIL);
}
