// The space of BAT's hotspot benchmark, with one more parameter of ten values.
// It is only ever counted, so the kernel does no more than use every tunable.

#pragma tune param(BLOCK_X: pow2(1, 16), 32 to 1024 by 32) param(BLOCK_Y: pow2(1, 32))
#define BLOCK_X 32
#define BLOCK_Y 1
#pragma tune param(TILE_X: 1 to 10) param(TILE_Y: 1 to 10)
#define TILE_X 1
#define TILE_Y 1
#pragma tune param(STEPS: 1 to 10) param(UNROLL: 1 to 10)
#define STEPS 1
#define UNROLL 1
#pragma tune param(SHARED_POWER: 0, 1) param(EXTRA: 1 to 10)
#define SHARED_POWER 1
#define EXTRA 1

#pragma tune restrict(BLOCK_X * BLOCK_Y >= 32) restrict(BLOCK_X * BLOCK_Y <= 1024)
#pragma tune restrict(STEPS % UNROLL == 0)
#pragma tune restrict((BLOCK_X * TILE_X + STEPS * 2) * (BLOCK_Y * TILE_Y + STEPS * 2) \
                      * (2 + SHARED_POWER) * 4 <= 49152)

#pragma tune kernel(hotspot) block(BLOCK_X, BLOCK_Y) grid(1) args(a[1024])
__kernel void hotspot(__global int *a) {
  a[get_local_id(1) * BLOCK_X + get_local_id(0)] =
      TILE_X + TILE_Y + STEPS + UNROLL + SHARED_POWER + EXTRA;
}
