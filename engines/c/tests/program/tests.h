#ifndef TESTS_H
#define TESTS_H

#include "../check.h"

void test_playing(void);
void test_drawing(void);
void test_mistakes(void);

#endif
