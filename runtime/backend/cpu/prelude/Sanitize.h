// What the compiler's instrumentation calls under `--sanitize`. No sanitizer
// library is linked, so the process that loads a variant needs none.

#pragma once

#define PRAGMATUNE_HOOK                                                        \
  extern "C"                                                                   \
      __attribute__((no_sanitize("kernel-address", "address", "undefined")))

// Constructors of globals run with no block.
PRAGMATUNE_HOOK void pragmatune_access(const void *At, size_t Size,
                                       bool Write) {
  if (pragmatune::State.Block && Size)
    pragmatune::State.Access(pragmatune::State.Block, At, Size, Write);
}

#define PRAGMATUNE_ACCESS(Name, Size, ...)                                     \
  PRAGMATUNE_HOOK void __asan_load##Name##_noabort(__VA_ARGS__) {              \
    pragmatune_access(At, Size, false);                                        \
  }                                                                            \
  PRAGMATUNE_HOOK void __asan_store##Name##_noabort(__VA_ARGS__) {             \
    pragmatune_access(At, Size, true);                                         \
  }
PRAGMATUNE_ACCESS(1, 1, void *At)
PRAGMATUNE_ACCESS(2, 2, void *At)
PRAGMATUNE_ACCESS(4, 4, void *At)
PRAGMATUNE_ACCESS(8, 8, void *At)
PRAGMATUNE_ACCESS(16, 16, void *At)
PRAGMATUNE_ACCESS(N, Size, void *At, long Size)

PRAGMATUNE_HOOK void __asan_handle_no_return() {}

// The linker sends the C library's functions here.
#define PRAGMATUNE_COPY(Name)                                                  \
  extern "C" void *__real_##Name(void *, const void *, size_t);                \
  PRAGMATUNE_HOOK void *__wrap_##Name(void *To, const void *From,              \
                                      size_t Size) {                           \
    pragmatune_access(From, Size, false);                                      \
    pragmatune_access(To, Size, true);                                         \
    return __real_##Name(To, From, Size);                                      \
  }
PRAGMATUNE_COPY(memcpy)
PRAGMATUNE_COPY(memmove)

extern "C" void *__real_memset(void *, int, size_t);
PRAGMATUNE_HOOK void *__wrap_memset(void *To, int Byte, size_t Size) {
  pragmatune_access(To, Size, true);
  return __real_memset(To, Byte, Size);
}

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

PRAGMATUNE_HOOK void __ubsan_handle_type_mismatch_v1(void *Record, void *) {
  auto *Use = (const pragmatune::CheckedUse *)Record;
  pragmatune::stop("misaligned access: the address is no multiple of its "
                   "type's alignment",
                   {Use->File, Use->Line});
}
PRAGMATUNE_HOOK void __ubsan_handle_alignment_assumption(void *, void *, void *,
                                                         void *) {
  pragmatune::stop("a pointer is not aligned as the kernel assumes");
}
