// Enough of cooperative groups to show whether a kernel waits for its grid.

#ifndef PRAGMATUNE_PRELUDE_GROUPS_H
#define PRAGMATUNE_PRELUDE_GROUPS_H

#define PRAGMATUNE_GROUP                                                       \
  __device__ void sync() const;                                                \
  __device__ unsigned long long size() const, num_threads() const,             \
      thread_rank() const;

namespace cooperative_groups {

struct thread_group {
  PRAGMATUNE_GROUP
};

struct thread_block : thread_group {
  __device__ dim3 group_index() const, thread_index() const, group_dim() const,
      dim_threads() const;
};

struct grid_group : thread_group {
  PRAGMATUNE_GROUP
  struct arrival_token {};
  __device__ arrival_token barrier_arrive() const;
  __device__ void barrier_wait(arrival_token &&) const;
  __device__ bool is_valid() const;
  __device__ unsigned long long num_blocks() const, block_rank() const,
      num_clusters() const, cluster_rank() const;
  __device__ dim3 group_dim() const, dim_threads() const, thread_index() const,
      dim_blocks() const, block_index() const, dim_clusters() const,
      cluster_index() const;
};

__device__ thread_block this_thread_block();
__device__ grid_group this_grid();
template <class Group> __device__ void sync(const Group &group) {
  group.sync();
}
template <class Group> __device__ void synchronize(const Group &group) {
  group.sync();
}

} // namespace cooperative_groups

#undef PRAGMATUNE_GROUP

#endif
