// The layouts of WMMA, which a tunable may hold.

#ifndef PRAGMATUNE_PRELUDE_WMMA_H
#define PRAGMATUNE_PRELUDE_WMMA_H

namespace nvcuda {
namespace wmma {
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };
} // namespace wmma
} // namespace nvcuda

#endif
