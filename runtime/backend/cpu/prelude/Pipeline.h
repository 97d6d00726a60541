// Asynchronous copies: the pipeline primitives, and libcu++'s `cuda::pipeline`
// for a thread or for a block in which all threads both produce and consume.

#pragma once

PRAGMATUNE_INLINE void __pipeline_memcpy_async(void *To, const void *From,
                                               size_t Size, size_t Zeros = 0,
                                               PRAGMATUNE_SITE) {
  if ((Size != 4 && Size != 8 && Size != 16) || Zeros > Size)
    pragmatune::stop("an asynchronous copy has 4, 8 or 16 bytes", Site);
  if ((uintptr_t(To) | (Zeros < Size ? uintptr_t(From) : 0)) % Size)
    pragmatune::stop("misaligned access: the addresses of an asynchronous copy "
                     "must be multiples of its size",
                     Site);
  pragmatune::State.StartCopy(pragmatune::State.Block, To, From, Size,
                              Size - Zeros);
}
inline void __pipeline_commit() {
  pragmatune::State.EndCopies(pragmatune::State.Block, true, ~0U);
}
inline void __pipeline_wait_prior(size_t Pending) {
  pragmatune::State.EndCopies(pragmatune::State.Block, false, Pending);
}

namespace pragmatune {

struct LoneThread {
  static unsigned size() { return 1; }
  static unsigned thread_rank() { return 0; }
};

template <class Group>
PRAGMATUNE_INLINE void copyTogether(const Group &All, void *To,
                                    const void *From, size_t Bytes) {
  size_t Bits = uintptr_t(To) | uintptr_t(From) | Bytes | CpuMaxCopy,
         Piece = Bits & -Bits;
  for (size_t At = All.thread_rank() * Piece; At < Bytes;
       At += All.size() * Piece)
    State.StartCopy(State.Block, (char *)To + At, (const char *)From + At,
                    Piece, Piece);
}

} // namespace pragmatune

namespace cuda {

enum thread_scope {
  thread_scope_system,
  thread_scope_device,
  thread_scope_block,
  thread_scope_thread
};

template <size_t Alignment> struct aligned_size_t {
  size_t value;
  explicit constexpr aligned_size_t(size_t Bytes) : value(Bytes) {}
  constexpr operator size_t() const { return value; }
};

template <thread_scope, unsigned char Stages> struct pipeline_shared_state {};

template <thread_scope Scope> class pipeline {
public:
  /// A stage is free once all threads have released it.
  void producer_acquire(PRAGMATUNE_SITE) {
    if (HasReleased)
      sync(Site);
    HasReleased = false;
  }
  void producer_commit() {
    __pipeline_commit();
    ++Committed;
  }
  void consumer_wait(PRAGMATUNE_SITE) {
    __pipeline_wait_prior(Committed - 1);
    sync(Site);
  }
  void consumer_release() {
    --Committed;
    HasReleased = true;
  }
  bool quit() { return true; }

private:
  void sync(pragmatune::CpuSite Site) {
    if (Scope != thread_scope_thread)
      pragmatune::barrier(0, false, Site);
  }

  /// The stages that have been committed and not released.
  unsigned Committed = 0;
  bool HasReleased = false;
};

inline pipeline<thread_scope_thread> make_pipeline() { return {}; }

template <class Group, thread_scope Scope, unsigned char Stages>
inline pipeline<Scope> make_pipeline(const Group &All,
                                     pipeline_shared_state<Scope, Stages> *,
                                     PRAGMATUNE_SITE) {
  All.sync(Site);
  return {};
}

template <unsigned char Pending>
inline void pipeline_consumer_wait_prior(pipeline<thread_scope_thread> &) {
  __pipeline_wait_prior(Pending);
}

template <class Group, thread_scope Scope>
PRAGMATUNE_INLINE void memcpy_async(const Group &All, void *To,
                                    const void *From, size_t Bytes,
                                    pipeline<Scope> &) {
  pragmatune::copyTogether(All, To, From, Bytes);
}
template <thread_scope Scope>
PRAGMATUNE_INLINE void memcpy_async(void *To, const void *From, size_t Bytes,
                                    pipeline<Scope> &) {
  pragmatune::copyTogether(pragmatune::LoneThread(), To, From, Bytes);
}

} // namespace cuda
