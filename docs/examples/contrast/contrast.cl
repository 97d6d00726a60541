// Raises the contrast of an image, in place.

#pragma tune param(BY_ROWS: 0, 1) param(GROUP: 16, 64)
#define BY_ROWS 0
#define GROUP 16
// These stand for mistakes that a real space may hide. 1 saves time by giving
// wrong pixels, and 2 crashes.
#pragma tune param(FLAW: 0, 1, 2) restrict(FLAW == 0 || (BY_ROWS && GROUP == 64))
#define FLAW 0

#pragma tune kernel(contrast) problem(side: 1024) block(GROUP) threads(side, side)
#pragma tune args(gain = 3, pixels[side * side])
__kernel void contrast(int side, int gain, __global int *pixels) {
  const int a = get_global_id(0), b = get_global_id(1);
  if (a >= side || (FLAW == 1 && b % 2))
    return;
  const long at = BY_ROWS ? b * side + a : a * side + b;
  pixels[FLAW == 2 ? at + (1L << 44) : at] = clamp((pixels[at] - 128) * gain + 128, 0, 255);
}
