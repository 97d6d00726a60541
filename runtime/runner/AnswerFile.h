// The file through which one worker gives the right answer to the others. They
// map it read-only, so that no faulty kernel can change it.

#ifndef PRAGMATUNE_RUNTIME_RUNNER_ANSWERFILE_H
#define PRAGMATUNE_RUNTIME_RUNNER_ANSWERFILE_H

#include "runtime/measure/Elements.h"

#include <fstream>
#include <memory>

namespace pragmatune {

/// The parts of one workload's answer.
using AnswerParts = std::vector<std::span<const std::byte>>;

class AnswerWriter {
public:
  explicit AnswerWriter(const std::string &Path)
      : File(Path, std::ios::binary) {}

  /// Appends the answer of the next workload.
  void add(const std::vector<Bytes> &Parts);

private:
  std::ofstream File;
};

class AnswerReader {
public:
  explicit AnswerReader(const std::string &Path);

  const AnswerParts &partsOf(std::size_t Workload) const;

private:
  std::shared_ptr<void> Mapping;
  std::vector<AnswerParts> Answers;
};

} // namespace pragmatune

#endif
