#pragma once

#include "physics.h"

#include <vector>

inline std::vector<float> hotspot_reference(long width, long height, int steps,
                                            const std::vector<float> &power,
                                            std::vector<float> heat) {
  std::vector<float> next(heat.size());
  for (; steps > 0; --steps, heat.swap(next))
    for (long y = 0, i = 0; y < height; ++y)
      for (long x = 0; x < width; ++x, ++i) {
        const double own = heat[i];
        double gain = power[i] - FLOW_AIR * own;
        if (x > 0)
          gain += FLOW_X * (heat[i - 1] - own);
        if (x + 1 < width)
          gain += FLOW_X * (heat[i + 1] - own);
        if (y > 0)
          gain += FLOW_Y * (heat[i - width] - own);
        if (y + 1 < height)
          gain += FLOW_Y * (heat[i + width] - own);
        next[i] = float(own + gain);
      }
  return heat;
}
