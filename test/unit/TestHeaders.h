// The precompiled header of the unit tests. Files still include what they use.

#ifndef PRAGMATUNE_TEST_UNIT_TESTHEADERS_H
#define PRAGMATUNE_TEST_UNIT_TESTHEADERS_H

#include "runtime/support/CommonHeaders.h"

#include <gmock/gmock.h>

#endif
