// What a Python expression in a T1 file means. Nothing is ever run.

#ifndef PRAGMATUNE_TOOL_T1_PYTHONMEANING_H
#define PRAGMATUNE_TOOL_T1_PYTHONMEANING_H

#include "tool/t1/PythonArithmetic.h"

namespace pragmatune {

/// A tunable is both: a value in arithmetic, and its list of values in
/// `max(X)`.
struct PythonMeaning {
  std::optional<Term> Scalar;
  std::shared_ptr<const std::vector<Term>> Items;
};

PythonMeaning listOf(std::vector<Term> Items);

class UnknownName : public Error {
public:
  using Error::Error;
};

class PythonScope {
public:
  void define(const std::string &Name, PythonMeaning Is) {
    Names.insert_or_assign(Name, std::move(Is));
  }

  /// These throw Error or UnknownName, starting with Place and the column.
  Term scalar(const std::string &Text, const std::string &Place) const;
  /// A lone constant counts as a list.
  std::vector<Value> constants(const std::string &Text,
                               const std::string &Place) const;

private:
  std::map<std::string, PythonMeaning> Names;
  /// Of all expressions together.
  mutable std::size_t Steps = 0;
};

} // namespace pragmatune

#endif
