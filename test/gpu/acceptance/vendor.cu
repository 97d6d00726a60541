// Prints the GB/s of the runtime's own copy, and the GFLOP/s of cuBLAS's FP32
// product of M by K and K by N. cuBLAS uses no tensor cores for it unless asked.
//
// usage: vendor M N K

#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

static void check(int status) {
  if (status != 0) {
    std::fprintf(stderr, "a call fails with status %d\n", status);
    std::exit(1);
  }
}

template <class Work> static double median_ms(Work work) {
  cudaEvent_t start, stop;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  std::vector<float> times(31);
  for (float &ms : times) {
    // The first keeps the device busy while the second is sent.
    work();
    check(cudaEventRecord(start));
    work();
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    check(cudaEventElapsedTime(&ms, start, stop));
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

int main(int argc, char **argv) {
  check(argc != 4);
  const int m = std::atoi(argv[1]), n = std::atoi(argv[2]), k = std::atoi(argv[3]);
  const size_t count = 1 << 26, bytes = count * sizeof(float);
  std::vector<float> values(count);
  for (float &value : values)
    value = 2.0f * std::rand() / RAND_MAX - 1;
  float *a, *b, *c;
  for (float **buffer : {&a, &b, &c}) {
    check(cudaMalloc(buffer, bytes));
    check(cudaMemcpy(*buffer, values.data(), bytes, cudaMemcpyHostToDevice));
  }

  cublasHandle_t blas;
  check(cublasCreate(&blas));
  const float one = 1, zero = 0;
  const double copy_ms = median_ms(
      [&] { check(cudaMemcpyAsync(c, a, bytes, cudaMemcpyDeviceToDevice)); });
  const double gemm_ms = median_ms([&] {
    check(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b, n, a, k,
                      &zero, c, n));
  });
  std::printf("%g %g\n", 2 * bytes / copy_ms / 1e6, 2.0 * m * n * k / gemm_ms / 1e6);
}
