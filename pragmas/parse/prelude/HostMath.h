// The toolkits' additions to <math.h> that a reference may call on the host.

inline float rsqrtf(float x) { return 1 / sqrtf(x); }
inline double rsqrt(double x) { return 1 / sqrt(x); }

// These libraries would otherwise look for the rest of a toolkit.
#define EIGEN_NO_CUDA
#define EIGEN_NO_HIP
#define GLM_FORCE_COMPILER_UNKNOWN
