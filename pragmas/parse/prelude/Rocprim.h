// The choices of rocPRIM that a tunable may hold. A variant gets their names,
// and never these numbers.

#ifndef PRAGMATUNE_PRELUDE_ROCPRIM_H
#define PRAGMATUNE_PRELUDE_ROCPRIM_H

namespace rocprim {
enum class block_reduce_algorithm {
  using_warp_reduce,
  raking_reduce,
  raking_reduce_commutative_only,
  default_algorithm = using_warp_reduce
};
enum class block_scan_algorithm {
  using_warp_scan,
  reduce_then_scan,
  default_algorithm = using_warp_scan
};
enum class block_load_method {
  block_load_direct,
  block_load_striped,
  block_load_vectorize,
  block_load_transpose,
  block_load_warp_transpose,
  default_method = block_load_direct
};
enum class block_store_method {
  block_store_direct,
  block_store_striped,
  block_store_vectorize,
  block_store_transpose,
  block_store_warp_transpose,
  default_method = block_store_direct
};
enum class block_histogram_algorithm {
  using_atomic,
  using_sort,
  default_algorithm = using_atomic
};
} // namespace rocprim

#endif
