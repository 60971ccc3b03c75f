// Plays a document in a window, with its sound and the mouse:
//
//     cc *.c -o player $(pkg-config --cflags --libs obone sdl2 SDL2_ttf) -lm
//     ./player docs/demo.obone
#include "player.h"

#include <stdio.h>
#include <stdlib.h>

void check(OboneStatus status) {
    if (status != OBONE_STATUS_OK) {
        fprintf(stderr, "%s\n", obone_last_error());
    }
    if (status != OBONE_STATUS_OK && status != OBONE_STATUS_LIMIT) {
        exit(EXIT_FAILURE);
    }
}

void *need(void *made) {
    if (made == NULL) {
        fprintf(stderr, "%s\n", SDL_GetError());
        exit(EXIT_FAILURE);
    }
    return made;
}

// Returns false when it is time to go.
static bool handle_input(OboneInstance *instance) {
    SDL_Event event;
    while (SDL_PollEvent(&event)) {
        if (event.type == SDL_QUIT || (event.type == SDL_KEYDOWN && event.key.keysym.sym == SDLK_ESCAPE)) {
            return false;
        }
        if (event.type == SDL_MOUSEMOTION) {
            check(obone_pointer_move(instance, event.motion.x, event.motion.y));
        } else if (event.type == SDL_MOUSEBUTTONDOWN) {
            check(obone_pointer_down(instance, event.button.x, event.button.y));
        } else if (event.type == SDL_MOUSEBUTTONUP) {
            check(obone_pointer_up(instance, event.button.x, event.button.y));
        }
    }
    return true;
}

static void print_what_happened(OboneInstance *instance) {
    const OboneEvent *events;
    const OboneReport *reports;
    size_t count;
    check(obone_take_events(instance, &events, &count));
    for (size_t i = 0; i < count; i++) {
        printf("event: %s\n", events[i].name);
    }
    check(obone_take_reports(instance, &reports, &count));
    for (size_t i = 0; i < count; i++) {
        if (reports[i].kind == OBONE_REPORT_KIND_STATE) {
            printf("state: %s\n", reports[i].text);
        } else if (reports[i].kind != OBONE_REPORT_KIND_INPUT) {
            fprintf(stderr, "%s\n", reports[i].text);
        }
    }
    fflush(stdout);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: player DOCUMENT\n");
        return EXIT_FAILURE;
    }
    OboneRig *rig;
    OboneRigInfo info;
    OboneInstance *instance;
    OboneScene *scene;
    check(obone_rig_open(argv[1], &rig));
    check(obone_rig_get_info(rig, &info));
    check(obone_instance_new(rig, 0, &instance));
    check(obone_scene_new(0, &scene));
    if (info.machine_count > 0) {
        check(obone_use_state_machine(instance, NULL));
    } else if (info.animation_count > 0) {
        check(obone_play(instance, info.animations[0].name, true));
    }
    // World space becomes the artboard's pixels, with y down, for the vertices and the mouse alike.
    const OboneMatrix to_artboard = {1, 0, 0, -1, info.origin_x, info.origin_y};
    check(obone_set_transform(instance, &to_artboard));

    const int width = (int)SDL_clamp(info.width, 1, 8192);
    const int height = (int)SDL_clamp(info.height, 1, 8192);
    SDL_Window *window = need(SDL_CreateWindow(info.name, SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, width, height,
                                               SDL_WINDOW_RESIZABLE));
    SDL_Renderer *renderer = need(SDL_CreateRenderer(window, -1, SDL_RENDERER_PRESENTVSYNC));
    SDL_RenderSetLogicalSize(renderer, width, height);
    Painter *painter = painter_new(renderer, rig, &info);
    Speaker *speaker = speaker_new(rig, &info);

    for (Uint64 before = SDL_GetTicks64(); handle_input(instance);) {
        const Uint64 now = SDL_GetTicks64();
        const double seconds = SDL_min((double)(now - before) / 1000, 0.1);
        before = now;
        check(obone_advance(instance, seconds));
        print_what_happened(instance);
        speaker_update(speaker, instance, seconds);

        OboneFrame frame;
        check(obone_scene_clear(scene));
        check(obone_scene_add(scene, instance, NULL, NULL));
        check(obone_scene_get_frame(scene, &frame));
        const SDL_Color background = premultiplied(info.background);
        SDL_SetRenderDrawColor(renderer, background.r, background.g, background.b, SDL_ALPHA_OPAQUE);
        SDL_RenderClear(renderer);
        painter_draw(painter, &frame);
        SDL_RenderPresent(renderer);
    }

    speaker_free(speaker);
    painter_free(painter);
    SDL_DestroyRenderer(renderer);
    SDL_DestroyWindow(window);
    SDL_Quit();
    obone_scene_free(scene);
    obone_instance_free(instance);
    obone_rig_free(rig);
    return EXIT_SUCCESS;
}
