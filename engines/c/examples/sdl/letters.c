// The least that shows a text: each line is set anew in every frame, where a game would keep its textures. A text under
// a mask is not clipped, and one in a font that the document lacks is left out.
#include "player.h"

#include <SDL_ttf.h>

// The em that lines are set at, in pixels. Their quads are scaled from there.
#define EM 64

typedef struct {
    const char *family;
    OboneBuffer file;
    TTF_Font *font;
} Face;

struct Letters {
    size_t count;
    Face faces[];
};

Letters *letters_new(const OboneRig *rig, const OboneRigInfo *info) {
    TTF_Init();
    Letters *letters = need(SDL_malloc(sizeof *letters + info->font_count * sizeof(Face)));
    letters->count = info->font_count;
    for (size_t i = 0; i < info->font_count; i++) {
        Face *face = &letters->faces[i];
        face->family = info->fonts[i].family;
        check(obone_rig_read_asset(rig, info->fonts[i].asset, &face->file));
        face->font = need(TTF_OpenFontRW(SDL_RWFromConstMem(face->file.data, (int)face->file.size), 1, EM));
    }
    return letters;
}

static void draw_line(SDL_Renderer *renderer, SDL_Surface *ink, const OboneTextLayer *text, const OboneLine *line,
                      int outline, OboneBlend blend) {
    SDL_PremultiplyAlpha(ink->w, ink->h, ink->format->format, ink->pixels, ink->pitch, ink->format->format, ink->pixels,
                         ink->pitch);
    SDL_Texture *texture = need(SDL_CreateTextureFromSurface(renderer, ink));
    set_blend(texture, blend);

    const OboneMatrix m = text->matrix;
    const double scale = text->style.size / EM;
    const double anchor = outline + (ink->w - 2 * outline) * text->style.anchor;
    const SDL_FPoint uvs[] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
    SDL_Vertex corners[4];
    for (int i = 0; i < 4; i++) {
        const double x = line->x + ((double)uvs[i].x * ink->w - anchor) * scale;
        const double y = line->y + (0.5 - uvs[i].y) * ink->h * scale;
        const SDL_FPoint position = {(float)(m.a * x + m.b * y + m.x), (float)(m.c * x + m.d * y + m.y)};
        corners[i] = (SDL_Vertex){position, premultiplied(text->color), uvs[i]};
    }
    SDL_RenderGeometry(renderer, texture, corners, 4, (const int[]){0, 1, 2, 0, 2, 3}, 6);
    SDL_DestroyTexture(texture);
}

void letters_draw(Letters *letters, SDL_Renderer *renderer, const OboneTextLayer *text, OboneBlend blend) {
    TTF_Font *font = NULL;
    for (size_t i = 0; i < letters->count && font == NULL; i++) {
        font = SDL_strstr(text->style.font, letters->faces[i].family) ? letters->faces[i].font : NULL;
    }
    if (font == NULL) {
        return;
    }
    const int outline = (int)SDL_round(SDL_min(text->outline_width / text->style.size, 1) * EM);
    TTF_SetFontOutline(font, outline);
    for (size_t i = 0; i < text->line_count; i++) {
        // An empty line gives no surface.
        SDL_Surface *ink = TTF_RenderUTF8_Blended(font, text->lines[i].text, (SDL_Color){255, 255, 255, 255});
        if (ink != NULL) {
            draw_line(renderer, ink, text, &text->lines[i], outline, blend);
            SDL_FreeSurface(ink);
        }
    }
}

void letters_free(Letters *letters) {
    for (size_t i = 0; i < letters->count; i++) {
        TTF_CloseFont(letters->faces[i].font);
        obone_buffer_free(&letters->faces[i].file);
    }
    SDL_free(letters);
    TTF_Quit();
}
