// The parts of CUB and hipCUB that the cpu device has.

#pragma once

#include "CubBlock.h"
#include "CubDifference.h"
#include "CubMove.h"
#include "Half.h"
