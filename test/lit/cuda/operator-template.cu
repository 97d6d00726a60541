// An operator's template parameter has the name of a type that the kernel does not use.
// RUN: pragmatune check %s --device cpu | grep '1 ok'
typedef double T;
template <class T> struct Box { T value; };
template <class T> __device__ T square(Box<T> box) { return box * box; }
template <class T> __device__ T operator*(Box<T> const &a, Box<T> const &b) { return a.value * b.value; }

#pragma tune kernel(k<float>) block(32) grid(1) args(x[32])
template <class U> __global__ void k(U *x) { x[threadIdx.x] = square(Box<U>{x[threadIdx.x]}); }
