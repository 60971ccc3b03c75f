// What the port in ../../port does not reach: the calls beyond the specification, scenes, assets and mistakes.
#include "tests.h"

int main(void) {
    CHECK(obone_abi() == OBONE_ABI && strchr(obone_version(), '.') != NULL);
    CHECK(same(obone_last_error(), ""));
    test_playing();
    test_drawing();
    test_mistakes();
    return 0;
}
