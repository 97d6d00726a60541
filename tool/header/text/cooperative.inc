#if defined(TUNED_RUNTIME_) && !defined(TUNED_COOPERATIVE_1_)
#define TUNED_COOPERATIVE_1_
namespace {
template <class T> struct tuned_as_given_ { typedef T type; };

/* For a kernel that synchronises its grid. The arguments take its parameters' types. */
template <class Config, class... Parameters>
void tuned_launch_cooperative_(const Config &c, void (*kernel)(Parameters...), tuned_stream_ stream,
                               typename tuned_as_given_<Parameters>::type... arguments) {
  void *addresses[] = {(void *)&arguments..., NULL};
  const dim3 grid((unsigned)c.grid[0], (unsigned)c.grid[1], (unsigned)c.grid[2]);
  const dim3 block((unsigned)c.block[0], (unsigned)c.block[1], (unsigned)c.block[2]);
#ifdef __CUDACC__
  if (!c.shared ||
      cudaFuncSetAttribute((const void *)kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                           (int)c.shared) == cudaSuccess)
    (void)cudaLaunchCooperativeKernel((const void *)kernel, grid, block, addresses, c.shared, stream);
#else
  (void)hipLaunchCooperativeKernel((const void *)kernel, grid, block, addresses, (unsigned)c.shared, stream);
#endif
}
} // namespace
#endif
