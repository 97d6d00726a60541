// The complex numbers of cuComplex.h and hip_complex.h.

#pragma once

#define PRAGMATUNE_COMPLEX(Lib, Kind, T, F)                                    \
  using Lib##Kind##Complex = T##2;                                             \
  inline T##2 make_##Lib##Kind##Complex(T X, T Y) { return {X, Y}; }           \
  inline T Lib##Creal##F(T##2 A) { return A.x; }                               \
  inline T Lib##Cimag##F(T##2 A) { return A.y; }                               \
  inline T Lib##Cabs##F(T##2 A) { return hypot(A.x, A.y); }                    \
  inline T##2 Lib##Conj##F(T##2 A) { return {A.x, -A.y}; }                     \
  inline T##2 Lib##Cadd##F(T##2 A, T##2 B) { return {A.x + B.x, A.y + B.y}; }  \
  inline T##2 Lib##Csub##F(T##2 A, T##2 B) { return {A.x - B.x, A.y - B.y}; }  \
  inline T##2 Lib##Cmul##F(T##2 A, T##2 B) {                                   \
    return {A.x * B.x - A.y * B.y, A.x * B.y + A.y * B.x};                     \
  }                                                                            \
  inline T##2 Lib##Cdiv##F(T##2 A, T##2 B) {                                   \
    T Size = hypot(B.x, B.y);                                                  \
    T##2 Turned = Lib##Cmul##F(A, {B.x / Size, -B.y / Size});                  \
    return {Turned.x / Size, Turned.y / Size};                                 \
  }                                                                            \
  inline T##2 Lib##Cfma##F(T##2 A, T##2 B, T##2 C) {                           \
    return Lib##Cadd##F(Lib##Cmul##F(A, B), C);                                \
  }

#define PRAGMATUNE_COMPLEX_LIBRARY(Lib)                                        \
  PRAGMATUNE_COMPLEX(Lib, Float, float, f)                                     \
  PRAGMATUNE_COMPLEX(Lib, Double, double, )                                    \
  using Lib##Complex = float2;                                                 \
  inline float2 make_##Lib##Complex(float X, float Y) { return {X, Y}; }       \
  inline double2 Lib##ComplexFloatToDouble(float2 A) { return {A.x, A.y}; }    \
  inline float2 Lib##ComplexDoubleToFloat(double2 A) {                         \
    return {float(A.x), float(A.y)};                                           \
  }

#ifdef __HIPCC__
PRAGMATUNE_COMPLEX_LIBRARY(hip)
#else
PRAGMATUNE_COMPLEX_LIBRARY(cu)
#endif
