// Passes something wrong for each parameter in turn. c.rs writes the calls, and names their file as CALLS.
#include "check.h"

#define REFUSES(call, words) (memset(room, 0, sizeof room), FAILS(call, BAD_ARGUMENT, words))

int main(void) {
    // It stands for any structure, array or output.
    static double room[128];
    OboneRig *rig;
    OboneInstance *instance;
    OboneInstance *other;
    OboneScene *scene;
    OK(obone_rig_open(DEMO, &rig));
    OK(obone_instance_new(rig, 0, &instance));
    OK(obone_instance_new(rig, 0, &other));
    OK(obone_scene_new(0, &scene));
    OK(obone_play(instance, "wave", true));

#ifdef CALLS
#include CALLS
#endif
    REFUSES(obone_set_skins(instance, (const char *const *)room, 1), "`skins[i]` is null");

    obone_buffer_free(NULL);
    obone_scene_free(NULL);
    obone_instance_free(NULL);
    obone_rig_free(NULL);

    OK(obone_advance(instance, 0.1));
    obone_scene_free(scene);
    obone_instance_free(other);
    obone_instance_free(instance);
    obone_rig_free(rig);
    return 0;
}
