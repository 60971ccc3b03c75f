#ifndef PLAYER_H
#define PLAYER_H

#include <SDL.h>
#include <obone.h>

// These two end the program with the library's message, or with SDL's. A limit is only told of.
void check(OboneStatus status);
void *need(void *made);

// painter.c draws the frames of one rig.
typedef struct Painter Painter;
Painter *painter_new(SDL_Renderer *renderer, const OboneRig *rig, const OboneRigInfo *info);
void painter_draw(Painter *painter, const OboneFrame *frame);
void painter_free(Painter *painter);
void set_blend(SDL_Texture *texture, OboneBlend blend);
SDL_Color premultiplied(OboneColor color);

// letters.c draws texts in the rig's own fonts.
typedef struct Letters Letters;
Letters *letters_new(const OboneRig *rig, const OboneRigInfo *info);
void letters_draw(Letters *letters, SDL_Renderer *renderer, const OboneTextLayer *text, OboneBlend blend);
void letters_free(Letters *letters);

// speaker.c plays the rig's WAV files.
typedef struct Speaker Speaker;
Speaker *speaker_new(const OboneRig *rig, const OboneRigInfo *info);
void speaker_update(Speaker *speaker, OboneInstance *instance, double seconds);
void speaker_free(Speaker *speaker);

#endif
