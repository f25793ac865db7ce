#pragma once

#include "support/test.h"

/* The JSON that a page holds for its scripts. */
const char *data_of(const char *page);
