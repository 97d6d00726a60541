#include <algorithm>

void dedispersion_reference(long samples, long trials, long channels,
                            long pitch, const unsigned char *signal,
                            const int *slopes, int *sums) {
  std::fill_n(sums, trials * samples, 0);
  for (long trial = 0; trial < trials; ++trial)
    for (long channel = 0; channel < channels; ++channel) {
      const long delay = trial * slopes[channel] / 256;
      for (long i = 0; i < samples; ++i)
        sums[trial * samples + i] += signal[channel * pitch + delay + i];
    }
}
