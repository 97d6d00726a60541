// What the compiler's instrumentation calls. That of ThreadSanitizer serves,
// since it tells volatile accesses from others, however they are spelled. No
// sanitizer library is linked, so the process that loads a variant needs none.

#pragma once

#define PRAGMATUNE_HOOK                                                        \
  extern "C" __attribute__((noinline)) PRAGMATUNE_UNCHECKED
#define PRAGMATUNE_PLAIN(Kind, At, Size)                                       \
  if (pragmatune::Hooks.Kind && (Size))                                        \
  pragmatune::Hooks.Kind(At, Size, __builtin_return_address(0))
// Constructors of globals run with no block.
#define PRAGMATUNE_CALL(Name, ...)                                             \
  if (pragmatune::State.Block)                                                 \
  pragmatune::State.Name(pragmatune::State.Block, __VA_ARGS__)
#define PRAGMATUNE_STRONG(Kind, At, Size)                                      \
  PRAGMATUNE_CALL(Access, (const void *)(At), Size,                            \
                  pragmatune::CpuAccess::Kind, __builtin_return_address(0))

#define PRAGMATUNE_ACCESS(Prefix, Size)                                        \
  PRAGMATUNE_HOOK void Prefix##read##Size(void *At) {                          \
    PRAGMATUNE_PLAIN(Read, At, Size);                                          \
  }                                                                            \
  PRAGMATUNE_HOOK void Prefix##write##Size(void *At) {                         \
    PRAGMATUNE_PLAIN(Write, At, Size);                                         \
  }                                                                            \
  PRAGMATUNE_HOOK void Prefix##volatile_read##Size(void *At) {                 \
    PRAGMATUNE_CALL(KeepStep, At, false, __builtin_return_address(0));         \
    PRAGMATUNE_STRONG(Load, At, Size);                                         \
  }                                                                            \
  PRAGMATUNE_HOOK void Prefix##volatile_write##Size(void *At) {                \
    PRAGMATUNE_CALL(KeepStep, At, true, __builtin_return_address(0));          \
    PRAGMATUNE_STRONG(Store, At, Size);                                        \
  }
#define PRAGMATUNE_ACCESSES(Size)                                              \
  PRAGMATUNE_ACCESS(__tsan_, Size) PRAGMATUNE_ACCESS(__tsan_unaligned_, Size)
PRAGMATUNE_ACCESSES(1)
PRAGMATUNE_ACCESSES(2)
PRAGMATUNE_ACCESSES(4)
PRAGMATUNE_ACCESSES(8)
PRAGMATUNE_ACCESSES(16)

PRAGMATUNE_HOOK void __tsan_read_range(void *At, long Size) {
  PRAGMATUNE_PLAIN(Read, At, Size);
}
PRAGMATUNE_HOOK void __tsan_write_range(void *At, long Size) {
  PRAGMATUNE_PLAIN(Write, At, Size);
}
PRAGMATUNE_HOOK void __tsan_init() {}
PRAGMATUNE_HOOK void __tsan_vptr_read(void *) {}
PRAGMATUNE_HOOK void __tsan_vptr_update(void *, void *) {}

// A store that releases is a fence and then a store.
#define PRAGMATUNE_ORDERED(Kind, At, Order)                                    \
  if (Order >= __ATOMIC_RELEASE)                                               \
    PRAGMATUNE_CALL(Fence, true);                                              \
  PRAGMATUNE_STRONG(Kind, At, sizeof *At)
#define PRAGMATUNE_UPDATE(Bits, Name, Kind, Builtin)                           \
  PRAGMATUNE_HOOK uint##Bits##_t __tsan_atomic##Bits##_##Name(                 \
      volatile void *Address, uint##Bits##_t Value, int Order) {               \
    auto *At = (uint##Bits##_t *)Address;                                      \
    PRAGMATUNE_ORDERED(Kind, At, Order);                                       \
    return Builtin(At, Value, __ATOMIC_SEQ_CST);                               \
  }
#define PRAGMATUNE_SWAP(Bits, Name)                                            \
  PRAGMATUNE_HOOK bool __tsan_atomic##Bits##_compare_exchange_##Name(          \
      volatile void *Address, void *Old, uint##Bits##_t New, int Order, int) { \
    auto *At = (uint##Bits##_t *)Address;                                      \
    PRAGMATUNE_ORDERED(Update, At, Order);                                     \
    return __atomic_compare_exchange_n(At, (uint##Bits##_t *)Old, New, false,  \
                                       __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);    \
  }
#define PRAGMATUNE_ATOMICS(Bits)                                               \
  PRAGMATUNE_HOOK uint##Bits##_t __tsan_atomic##Bits##_load(                   \
      const volatile void *At, int) {                                          \
    PRAGMATUNE_STRONG(Load, At, Bits / 8);                                     \
    return __atomic_load_n((uint##Bits##_t *)At, __ATOMIC_SEQ_CST);            \
  }                                                                            \
  PRAGMATUNE_HOOK void __tsan_atomic##Bits##_store(                            \
      volatile void *Address, uint##Bits##_t Value, int Order) {               \
    auto *At = (uint##Bits##_t *)Address;                                      \
    PRAGMATUNE_ORDERED(Store, At, Order);                                      \
    __atomic_store_n(At, Value, __ATOMIC_SEQ_CST);                             \
  }                                                                            \
  PRAGMATUNE_HOOK uint##Bits##_t __tsan_atomic##Bits##_compare_exchange_val(   \
      volatile void *Address, uint##Bits##_t Old, uint##Bits##_t New,          \
      int Order, int) {                                                        \
    auto *At = (uint##Bits##_t *)Address;                                      \
    PRAGMATUNE_ORDERED(Update, At, Order);                                     \
    return __sync_val_compare_and_swap(At, Old, New);                          \
  }                                                                            \
  PRAGMATUNE_SWAP(Bits, weak)                                                  \
  PRAGMATUNE_SWAP(Bits, strong)                                                \
  PRAGMATUNE_UPDATE(Bits, exchange, Exchange, __atomic_exchange_n)             \
  PRAGMATUNE_UPDATE(Bits, fetch_add, Update, __atomic_fetch_add)               \
  PRAGMATUNE_UPDATE(Bits, fetch_sub, Update, __atomic_fetch_sub)               \
  PRAGMATUNE_UPDATE(Bits, fetch_and, Update, __atomic_fetch_and)               \
  PRAGMATUNE_UPDATE(Bits, fetch_or, Update, __atomic_fetch_or)                 \
  PRAGMATUNE_UPDATE(Bits, fetch_xor, Update, __atomic_fetch_xor)
PRAGMATUNE_ATOMICS(8)
PRAGMATUNE_ATOMICS(16)
PRAGMATUNE_ATOMICS(32)
PRAGMATUNE_ATOMICS(64)

PRAGMATUNE_HOOK void __tsan_atomic_thread_fence(int) {
  PRAGMATUNE_CALL(Fence, true);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}
PRAGMATUNE_HOOK void __tsan_atomic_signal_fence(int) {
  PRAGMATUNE_CALL(Fence, false);
}

// The linker sends the C library's functions to the first of each pair, and
// Clang calls the second.
#define PRAGMATUNE_BYTES(Name, Source, ...)                                    \
  extern "C" void *__real_##Name(void *, Source, size_t);                      \
  PRAGMATUNE_HOOK void *__wrap_##Name(void *To, Source From, size_t Size) {    \
    __VA_ARGS__;                                                               \
    PRAGMATUNE_PLAIN(Write, To, Size);                                         \
    return __real_##Name(To, From, Size);                                      \
  }                                                                            \
  extern "C" void *__tsan_##Name(void *, Source, size_t)                       \
      __attribute__((alias("__wrap_" #Name)));
PRAGMATUNE_BYTES(memcpy, const void *, PRAGMATUNE_PLAIN(Read, From, Size))
PRAGMATUNE_BYTES(memmove, const void *, PRAGMATUNE_PLAIN(Read, From, Size))
PRAGMATUNE_BYTES(memset, int, )

namespace pragmatune {

/// The records that the compilers pass to UBSan's handlers.
struct CheckedType {
  uint16_t Kind, Info;
  char Name[1];
};
struct CheckedUse {
  const char *File;
  uint32_t Line, Column;
  const CheckedType *Type;
};
struct CheckedIndex : CheckedUse {
  const CheckedType *IndexType;
};
struct CheckedPointer : CheckedUse {
  unsigned char AlignmentBits;
};

} // namespace pragmatune

PRAGMATUNE_HOOK void __ubsan_handle_out_of_bounds(void *Record, void *Index) {
  auto *Use = (const pragmatune::CheckedIndex *)Record;
  // Info is the logarithm of the index's width, and then whether it is signed.
  int Spare = 64 - min(64, 1 << (Use->IndexType->Info >> 1));
  long Value =
      Use->IndexType->Info & 1 ? long(Index) << Spare >> Spare : long(Index);
  char Message[512];
  snprintf(Message, sizeof Message, "out-of-bounds index %ld into an array %s",
           Value, Use->Type->Name);
  pragmatune::stop(Message, {Use->File, Use->Line});
}

PRAGMATUNE_HOOK void __ubsan_handle_type_mismatch_v1(void *Record, void *At) {
  auto *Use = (const pragmatune::CheckedPointer *)Record;
  if (uintptr_t(At) % (1UL << Use->AlignmentBits))
    pragmatune::stop("misaligned access: the address is no multiple of its "
                     "type's alignment",
                     {Use->File, Use->Line});
  // Off the stack, the access itself is checked next, with a better message.
  if (labs((char *)At - (char *)__builtin_frame_address(0)) < 1 << 20)
    pragmatune::stop("out-of-bounds access beside a local variable",
                     {Use->File, Use->Line});
}
PRAGMATUNE_HOOK void __ubsan_handle_alignment_assumption(void *, void *, void *,
                                                         void *) {
  pragmatune::stop("a pointer is not aligned as the kernel assumes");
}
