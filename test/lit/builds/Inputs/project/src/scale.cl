#include "group.inc"
#pragma tune kernel(scale) block(GROUP) threads(64) args(x[64]) maximize(GROUP)
__kernel void scale(__global float *x) { x[get_group_id(0) * GROUP + get_local_id(0)] *= FACTOR; }
