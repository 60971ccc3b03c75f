// SDL has no shaders, so this leaves out the dark colour and the window of a vertex. It has no mipmaps or wrapping
// either.
#include "player.h"

struct Painter {
    SDL_Renderer *renderer;
    Letters *letters;
    // The first is the white texel that steps call -1.
    SDL_Texture **textures;
    size_t texture_count;
};

static SDL_Texture *upload(SDL_Renderer *renderer, const void *rgba, int width, int height) {
    SDL_Texture *texture =
        need(SDL_CreateTexture(renderer, SDL_PIXELFORMAT_RGBA32, SDL_TEXTUREACCESS_STATIC, width, height));
    SDL_UpdateTexture(texture, NULL, rgba, 4 * width);
    return texture;
}

Painter *painter_new(SDL_Renderer *renderer, const OboneRig *rig, const OboneRigInfo *info) {
    Painter *painter = need(SDL_malloc(sizeof *painter));
    const size_t count = 1 + info->texture_count;
    *painter = (Painter){renderer, letters_new(rig, info), need(SDL_calloc(count, sizeof(SDL_Texture *))), count};
    painter->textures[0] = upload(renderer, "\xff\xff\xff\xff", 1, 1);
    SDL_SetHint(SDL_HINT_RENDER_SCALE_QUALITY, "linear");
    for (size_t i = 0; i < info->texture_count; i++) {
        if (info->textures[i].is_used) {
            OboneImage image;
            check(obone_rig_decode_texture(rig, (int32_t)i, NULL, 0, &image));
            SDL_Texture *texture = upload(renderer, image.rgba.data, image.width, image.height);
            obone_buffer_free(&image.rgba);
            if (info->textures[i].mag_filter == OBONE_FILTER_NEAREST) {
                SDL_SetTextureScaleMode(texture, SDL_ScaleModeNearest);
            }
            painter->textures[1 + i] = texture;
        }
    }
    return painter;
}

void set_blend(SDL_Texture *texture, OboneBlend blend) {
    static const SDL_BlendFactor factors[][2] = {
        [OBONE_BLEND_NORMAL] = {SDL_BLENDFACTOR_ONE, SDL_BLENDFACTOR_ONE_MINUS_SRC_ALPHA},
        [OBONE_BLEND_ADDITIVE] = {SDL_BLENDFACTOR_ONE, SDL_BLENDFACTOR_ONE},
        [OBONE_BLEND_MULTIPLY] = {SDL_BLENDFACTOR_DST_COLOR, SDL_BLENDFACTOR_ONE_MINUS_SRC_ALPHA},
        [OBONE_BLEND_SCREEN] = {SDL_BLENDFACTOR_ONE, SDL_BLENDFACTOR_ONE_MINUS_SRC_COLOR},
    };
    const SDL_BlendMode mode =
        SDL_ComposeCustomBlendMode(factors[blend][0], factors[blend][1], SDL_BLENDOPERATION_ADD, SDL_BLENDFACTOR_ONE,
                                   SDL_BLENDFACTOR_ONE_MINUS_SRC_ALPHA, SDL_BLENDOPERATION_ADD);
    // SDL's software renderer cannot blend premultiplied colours. With its own modes, what is translucent comes out
    // dark.
    if (SDL_SetTextureBlendMode(texture, mode) != 0) {
        SDL_SetTextureBlendMode(texture, blend == OBONE_BLEND_ADDITIVE ? SDL_BLENDMODE_ADD : SDL_BLENDMODE_BLEND);
    }
}

static Uint8 byte(double value) { return value > 0 ? (Uint8)SDL_round(255 * SDL_min(value, 1)) : 0; }

SDL_Color premultiplied(OboneColor color) {
    return (SDL_Color){byte(color.r * color.a), byte(color.g * color.a), byte(color.b * color.a), byte(color.a)};
}

// A GPU takes the frame's buffers as they are. SDL copies them anyway, and draws nothing if any uv is beyond the
// texture.
static void draw_triangles(SDL_Renderer *renderer, SDL_Texture *texture, const OboneFrame *frame,
                           const OboneStep *step) {
    SDL_Vertex corners[3 * 256];
    size_t count = 0;
    for (uint32_t i = 0; i < step->index_count; i++) {
        const OboneVertex *v = &frame->vertices[frame->indices[step->first_index + i]];
        const SDL_Color light = {v->light[0], v->light[1], v->light[2], v->light[3]};
        corners[count++] = (SDL_Vertex){{v->x, v->y}, light, {SDL_clamp(v->u, 0.F, 1.F), SDL_clamp(v->v, 0.F, 1.F)}};
        if (count == SDL_arraysize(corners) || i + 1 == step->index_count) {
            SDL_RenderGeometry(renderer, texture, corners, (int)count, NULL, 0);
            count = 0;
        }
    }
}

void painter_draw(Painter *painter, const OboneFrame *frame) {
    for (size_t i = 0; i < frame->step_count; i++) {
        const OboneStep *step = &frame->steps[i];
        if (step->kind == OBONE_STEP_KIND_TEXT) {
            letters_draw(painter->letters, painter->renderer, step->text, step->blend);
        } else {
            SDL_Texture *texture = painter->textures[1 + step->texture];
            set_blend(texture, step->blend);
            draw_triangles(painter->renderer, texture, frame, step);
        }
    }
}

void painter_free(Painter *painter) {
    for (size_t i = 0; i < painter->texture_count; i++) {
        if (painter->textures[i] != NULL) {
            SDL_DestroyTexture(painter->textures[i]);
        }
    }
    letters_free(painter->letters);
    SDL_free(painter->textures);
    SDL_free(painter);
}
