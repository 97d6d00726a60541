#include "reference.h"

#include <pragmatune/Driver.h>

#include <algorithm>
#include <random>

void simulate(pragmatune::Driver &run) {
  const long width = run.value("width"), height = run.value("height");
  const int duration = run.value("duration"), stride = run.value("STEPS");
  std::minstd_rand random;
  std::vector<float> power(width * height), heat(width * height);
  std::ranges::generate(power, [&] { return random() % 1024 / 1024.0f; });
  std::ranges::generate(heat, [&] { return random() % 1024 / 32.0f; });

  auto sources = run.buffer(power), before = run.buffer(heat),
       after = run.buffer<float>(heat.size());
  for (int done = 0; done < duration; done += stride) {
    run.launch("hotspot", width, height, std::min(stride, duration - done),
               sources, before, after);
    std::swap(before, after);
  }
  run.compare(before, [&] {
    return hotspot_reference(width, height, duration, power, heat);
  });
}
