// The header compiles as C++, and its functions link with C's names.
#include <memory>

#include "check.h"

int main() {
    const std::unique_ptr<OboneInstance, decltype(&obone_instance_free)> lamp(instance_of(LAMP, 0),
                                                                              obone_instance_free);
    OboneBone head;
    OK(obone_get_bone(lamp.get(), "head", &head));
    CHECK(near(head.world.y, 80));
}
