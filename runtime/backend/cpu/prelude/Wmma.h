// The fragments of mma.h. Which lane has which element is unspecified, but an
// accumulator is laid out as on sm_80, since kernels count on that.

#pragma once

#include "Matrix.h"

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };
namespace precision {
struct tf32;
} // namespace precision

inline float __float_to_tf32(float X) { return pragmatune::roundToTf32(X); }

template <class Use, int M, int N, int K, class T, class Layout = void>
struct fragment {
  static constexpr bool IsTf32 = std::is_same_v<T, precision::tf32>,
                        IsSum = std::is_same_v<Use, accumulator>;
  static constexpr int Rows = std::is_same_v<Use, matrix_b> ? K : M,
                       Columns = std::is_same_v<Use, matrix_a> ? K : N,
                       Distinct = Rows * Columns / pragmatune::MatrixLanes;

  using element_type = T;
  using storage_element_type = std::conditional_t<IsTf32, float, T>;
  /// An operand of halves has each of its elements more than once.
  static constexpr int num_elements =
      std::is_same_v<T, __half> && !IsSum ? 16 : Distinct;
  static constexpr int num_storage_elements = num_elements;
  alignas(4) storage_element_type x[num_elements];

  __attribute__((always_inline)) static constexpr pragmatune::Position
  position(int Lane, int Index) {
    const int Flat = Lane * Distinct + Index % Distinct;
    return IsSum ? pragmatune::inAccumulator<(Rows < 8 ? 8 : Rows)>(Lane, Index)
                 : pragmatune::Position{Flat / Columns, Flat % Columns};
  }

  static size_t offset(int Index, unsigned Stride, layout_t Order) {
    const pragmatune::Position At = position(pragmatune::matrixLane(), Index);
    return Order == mem_row_major ? size_t(At.Row) * Stride + At.Column
                                  : size_t(At.Column) * Stride + At.Row;
  }

  template <class Sum> Sum operand(int Index) const {
    if constexpr (IsTf32)
      return pragmatune::truncateToTf32(x[Index]);
    else
      return x[Index];
  }
};

template <class T>
inline void meetAtMemory(const T *At, unsigned Stride,
                         pragmatune::CpuSite Site) {
  if (sizeof(T) > 1 && (uintptr_t(At) | Stride * sizeof(T)) % 16)
    pragmatune::stop("misaligned access: each row of a fragment must start at "
                     "a multiple of 16 bytes",
                     Site);
  pragmatune::meetForMatrix(nullptr, Site);
}

template <class Fragment>
inline void fill_fragment(Fragment &Out,
                          typename Fragment::storage_element_type Value) {
  for (auto &Element : Out.x)
    Element = Value;
}

template <class Fragment>
PRAGMATUNE_INLINE void
load_matrix_sync(Fragment &Out,
                 const typename Fragment::storage_element_type *From,
                 unsigned Stride, layout_t Order, PRAGMATUNE_SITE) {
  meetAtMemory(From, Stride, Site);
  for (int I = 0; I < Fragment::num_elements; ++I)
    Out.x[I] = I < Fragment::Distinct ? From[Fragment::offset(I, Stride, Order)]
                                      : Out.x[I % Fragment::Distinct];
  pragmatune::meetForMatrix(nullptr, Site);
}

template <class Use, int M, int N, int K, class T, class Layout, class Element>
PRAGMATUNE_INLINE void load_matrix_sync(fragment<Use, M, N, K, T, Layout> &Out,
                                        const Element *From, unsigned Stride,
                                        PRAGMATUNE_SITE) {
  load_matrix_sync(
      Out, From, Stride,
      std::is_same_v<Layout, row_major> ? mem_row_major : mem_col_major, Site);
}

template <int M, int N, int K, class T>
PRAGMATUNE_INLINE void
store_matrix_sync(T *To, const fragment<accumulator, M, N, K, T> &In,
                  unsigned Stride, layout_t Order, PRAGMATUNE_SITE) {
  meetAtMemory(To, Stride, Site);
  for (int I = 0; I < In.num_elements; ++I)
    To[In.offset(I, Stride, Order)] = In.x[I];
  pragmatune::meetForMatrix(nullptr, Site);
}

template <class Left, class Right> struct FragmentLayout {
  static constexpr int M = Left::Rows, N = Right::Columns, K = Left::Columns;
  __attribute__((always_inline)) static constexpr pragmatune::Position
  inA(int Lane, int Index) {
    return Left::position(Lane, Index);
  }
  __attribute__((always_inline)) static constexpr pragmatune::Position
  inB(int Lane, int Index) {
    return Right::position(Lane, Index);
  }
};

template <int M, int N, int K, class Out, class In, class T, class OrderA,
          class OrderB>
inline void mma_sync(fragment<accumulator, M, N, K, Out> &D,
                     const fragment<matrix_a, M, N, K, T, OrderA> &A,
                     const fragment<matrix_b, M, N, K, T, OrderB> &B,
                     const fragment<accumulator, M, N, K, In> &C,
                     bool Saturates = false, PRAGMATUNE_SITE) {
  using Sum = pragmatune::SumFor<Out>;
  pragmatune::Product<FragmentLayout<fragment<matrix_a, M, N, K, T, OrderA>,
                                     fragment<matrix_b, M, N, K, T, OrderB>>,
                      Sum>
      Own;
  for (int I = 0; I < Own.InA; ++I)
    Own.A[I] = A.template operand<Sum>(I);
  for (int I = 0; I < Own.InB; ++I)
    Own.B[I] = B.template operand<Sum>(I);
  for (int I = 0; I < Own.InC; ++I)
    Own.C[I] = C.x[I];
  Own.compute(Site);
  for (int I = 0; I < Own.InC; ++I)
    D.x[I] = pragmatune::fromSum<Out>(Own.C[I], Saturates);
}

} // namespace nvcuda::wmma
