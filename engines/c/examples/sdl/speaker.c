// The library works out every gain, so this only has to add up the voices. It plays WAV files, in mono.
#include "player.h"

#include <stdio.h>

#define RATE 48000
#define VOICES 32

typedef struct {
    float *samples;
    size_t count;
} Sound;

// One with a number of 0 is free.
typedef struct {
    OboneVoiceChange playing;
    double position;
} Voice;

struct Speaker {
    SDL_AudioDeviceID device;
    Voice voices[VOICES];
    size_t sound_count;
    Sound sounds[];
};

// Gives a sound without samples if SDL cannot read the file.
static Sound decode(OboneBuffer file) {
    SDL_AudioSpec spec;
    Uint8 *bytes;
    Uint32 size;
    if (SDL_LoadWAV_RW(SDL_RWFromConstMem(file.data, (int)file.size), 1, &spec, &bytes, &size) == NULL) {
        fprintf(stderr, "a sound is left out: %s\n", SDL_GetError());
        return (Sound){NULL, 0};
    }
    SDL_AudioStream *stream = need(SDL_NewAudioStream(spec.format, spec.channels, spec.freq, AUDIO_F32SYS, 1, RATE));
    SDL_AudioStreamPut(stream, bytes, (int)size);
    SDL_AudioStreamFlush(stream);
    const int length = SDL_AudioStreamAvailable(stream);
    const Sound sound = {need(SDL_malloc(length)), length / sizeof(float)};
    SDL_AudioStreamGet(stream, sound.samples, length);
    SDL_FreeAudioStream(stream);
    SDL_FreeWAV(bytes);
    return sound;
}

// Runs on SDL's audio thread.
static void fill(void *data, Uint8 *bytes, int size) {
    Speaker *speaker = data;
    float *mixed = SDL_memset(bytes, 0, size);
    for (Voice *voice = speaker->voices; voice < speaker->voices + VOICES; voice++) {
        for (size_t i = 0; voice->playing.voice != 0 && i < size / sizeof(float); i++) {
            const Sound sound = speaker->sounds[voice->playing.sound];
            if (voice->playing.looping && sound.count > 0) {
                voice->position = SDL_fmod(voice->position, (double)sound.count);
            }
            if (voice->position >= 0 && voice->position < (double)sound.count) {
                mixed[i] += (float)voice->playing.gain * sound.samples[(size_t)voice->position];
                voice->position += voice->playing.rate;
            }
        }
    }
}

Speaker *speaker_new(const OboneRig *rig, const OboneRigInfo *info) {
    Speaker *speaker = need(SDL_calloc(1, sizeof *speaker + info->sound_count * sizeof(Sound)));
    speaker->sound_count = info->sound_count;
    for (size_t i = 0; i < info->sound_count; i++) {
        OboneBuffer file;
        check(obone_rig_read_asset(rig, info->sounds[i].asset, &file));
        speaker->sounds[i] = decode(file);
        obone_buffer_free(&file);
    }
    const SDL_AudioSpec spec = {
        .freq = RATE, .format = AUDIO_F32SYS, .channels = 1, .samples = 512, .callback = fill, .userdata = speaker};
    if (SDL_InitSubSystem(SDL_INIT_AUDIO) == 0) {
        speaker->device = SDL_OpenAudioDevice(NULL, 0, &spec, NULL, 0);
    }
    if (speaker->device == 0) {
        fprintf(stderr, "there is no sound: %s\n", SDL_GetError());
    }
    SDL_PauseAudioDevice(speaker->device, 0);
    return speaker;
}

static Voice *find(Speaker *speaker, uint64_t number) {
    for (Voice *voice = speaker->voices; voice < speaker->voices + VOICES; voice++) {
        if (voice->playing.voice == number) {
            return voice;
        }
    }
    return NULL;
}

void speaker_update(Speaker *speaker, OboneInstance *instance, double seconds) {
    const OboneVoiceChange *changes;
    size_t count;
    check(obone_mix_audio(instance, seconds, &changes, &count));
    SDL_LockAudioDevice(speaker->device);
    for (size_t i = 0; i < count; i++) {
        const OboneVoiceChange change = changes[i];
        Voice *voice = find(speaker, change.action == OBONE_VOICE_ACTION_START ? 0 : change.voice);
        if (voice == NULL || change.sound < 0) {
            continue;
        }
        if (change.action == OBONE_VOICE_ACTION_START) {
            *voice = (Voice){change, 0};
        } else if (change.action == OBONE_VOICE_ACTION_GAIN) {
            voice->playing.gain = change.gain;
        } else {
            voice->playing.voice = 0;
        }
    }
    SDL_UnlockAudioDevice(speaker->device);
}

void speaker_free(Speaker *speaker) {
    SDL_CloseAudioDevice(speaker->device);
    for (size_t i = 0; i < speaker->sound_count; i++) {
        SDL_free(speaker->sounds[i].samples);
    }
    SDL_free(speaker);
}
