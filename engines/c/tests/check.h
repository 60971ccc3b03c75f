// What the C tests assert with. The first failure ends the program.
#ifndef CHECK_H
#define CHECK_H

#include <math.h>
#include <obone.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void check(bool holds, const char *what, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: %s\nThe last error is: %s\n", file, line, what, obone_last_error());
        abort();
    }
}

static inline bool fails(OboneStatus status, OboneStatus expected, const char *words) {
    return status == expected && strstr(obone_last_error(), words) != NULL;
}

static inline bool same(const char *text, const char *expected) { return text != NULL && strcmp(text, expected) == 0; }

static inline bool near(double value, double expected) { return fabs(value - expected) < 1e-6; }

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define OK(call) check((call) == OBONE_STATUS_OK, #call, __FILE__, __LINE__)
#define FAILS(call, status, words) check(fails(call, OBONE_STATUS_##status, words), #call, __FILE__, __LINE__)

// Paths are from the root of the repository.
#define LAMP "runtime/examples/lamp.obone"
#define DEMO "docs/demo.obone"

// The rig is freed at once, so every test also shows that an instance outlives it.
static inline OboneInstance *instance_of(const char *path, uint32_t flags) {
    OboneRig *rig;
    OboneInstance *instance;
    OK(obone_rig_open(path, &rig));
    OK(obone_instance_new(rig, flags, &instance));
    obone_rig_free(rig);
    return instance;
}

#endif
