#pragma once

/// Where a block's spans start, in a range that the grid shares.
struct Share {
  int first, end, step;
};

/// The blocks take spans of [0, count) in turn, or one chunk of them each.
__device__ inline Share block_share(int count, int span, bool chunked) {
  const int block = blockIdx.x, blocks = gridDim.x;
  if (!chunked)
    return {block * span, count, blocks * span};
  const int chunk = ((count - 1) / (blocks * span) + 1) * span;
  return {block * chunk, min(count, (block + 1) * chunk), span};
}
