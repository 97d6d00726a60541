// Sums a radio signal over its frequency channels, once for each trial
// dispersion measure. Low frequencies arrive late, so each channel is read
// `trial * slopes[channel] / 256` samples further on.
//
// A channel of `signal` has `pitch` samples, enough for the longest delay.

#pragma tune param(THREADS_X: pow2(4, 256)) param(THREADS_Y: pow2(1, 64))
constexpr int THREADS_X = 32;
constexpr int THREADS_Y = 4;
#pragma tune restrict(THREADS_X * THREADS_Y >= 32)
// A thread's samples and trials. Close trials read the same cache lines.
#pragma tune param(SAMPLES: 1 to 4, 8) param(TRIALS: 1 to 8)
constexpr int SAMPLES = 1;
constexpr int TRIALS = 1;
// Whether those are a block's width apart, or adjacent.
#pragma tune param(STRIDE_X: false, true) restrict(SAMPLES > 1 || !STRIDE_X)
constexpr bool STRIDE_X = false;
#pragma tune param(STRIDE_Y: false, true) restrict(TRIALS > 1 || !STRIDE_Y)
constexpr bool STRIDE_Y = false;
#pragma tune param(UNROLL: pow2(1, 8))
constexpr int UNROLL = 1;

// The delay goes by the inverse square of the frequency, which halves over the
// band. The last channel is three samples later for each trial.
#pragma tune kernel(dedispersion) \
    problem(samples, trials, channels: (device.is_cpu ? 1001 : 25001, \
                                        device.is_cpu ? 70 : 501, \
                                        device.is_cpu ? 61 : 509))
#pragma tune let(frequency = 2 * channels - i)
#pragma tune block(THREADS_X, THREADS_Y)
#pragma tune threads(ceil_div(samples, SAMPLES), ceil_div(trials, TRIALS))
#pragma tune args(pitch = samples + 3 * trials, signal[channels * pitch])
#pragma tune args(slopes[channels] = 1024 * channels * channels / (frequency * frequency) - 256)
#pragma tune args(sums[trials * samples]) out(sums) flops(samples * trials * channels)
#pragma tune reference(dedispersion_reference, "reference.cpp")
__global__ void __launch_bounds__(THREADS_X * THREADS_Y)
    dedispersion(int samples, int trials, int channels, int pitch,
                 const unsigned char *__restrict__ signal,
                 const int *__restrict__ slopes, int *__restrict__ sums) {
  const auto sample = [](int j) -> int {
    return blockIdx.x * THREADS_X * SAMPLES +
           (STRIDE_X ? j * THREADS_X + threadIdx.x : threadIdx.x * SAMPLES + j);
  };
  const auto trial = [](int i) -> int {
    return blockIdx.y * THREADS_Y * TRIALS +
           (STRIDE_Y ? i * THREADS_Y + threadIdx.y : threadIdx.y * TRIALS + i);
  };

  // What lies past the end repeats the last one, and is never stored.
  int own[TRIALS][SAMPLES] = {};
#pragma unroll UNROLL
  for (int channel = 0; channel < channels; ++channel) {
    const int slope = slopes[channel];
#pragma unroll
    for (int i = 0; i < TRIALS; ++i) {
      const unsigned char *delayed = signal + (size_t)channel * pitch +
                                     (min(trial(i), trials - 1) * slope >> 8);
#pragma unroll
      for (int j = 0; j < SAMPLES; ++j)
        own[i][j] += delayed[min(sample(j), samples - 1)];
    }
  }

#pragma unroll
  for (int i = 0; i < TRIALS; ++i)
#pragma unroll
    for (int j = 0; j < SAMPLES; ++j)
      if (trial(i) < trials && sample(j) < samples)
        sums[(size_t)trial(i) * samples + sample(j)] = own[i][j];
}
