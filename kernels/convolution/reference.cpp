#include "shape.h"

void convolution_reference(long width, long height, const float *in,
                           const float *filter, float *out) {
  for (long y = 0; y < height; ++y)
    for (long x = 0; x < width; ++x) {
      double sum = 0;
      for (int dy = 0; dy < TAPS; ++dy)
        for (int dx = 0; dx < TAPS; ++dx)
          sum += double(filter[dy * TAPS + dx]) *
                 in[(y + dy) * (width + BORDER) + x + dx];
      out[y * width + x] = float(sum);
    }
}
