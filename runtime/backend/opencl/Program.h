// Programs in a session's context. A failure is thrown as VariantFailure.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_OPENCL_PROGRAM_H
#define PRAGMATUNE_RUNTIME_BACKEND_OPENCL_PROGRAM_H

#include "runtime/backend/opencl/Session.h"

namespace pragmatune {

struct BuiltProgram {
  std::shared_ptr<std::remove_pointer_t<cl_program>> Program;
  std::string Log;
};

/// Drivers split their options at spaces, each in its own way, so macros go
/// into the text.
std::string textOf(const Source &Code);

BuiltProgram buildProgram(const Session &S, const std::string &Text,
                          const std::vector<std::string> &Flags);
/// Saved is the kernel's name, a line feed, and the program's binary.
BuiltProgram loadProgram(const Session &S, const std::string &Saved);

} // namespace pragmatune

#endif
