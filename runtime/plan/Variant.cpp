#include "runtime/plan/Variant.h"

#include "runtime/support/Error.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <set>

namespace pragmatune {
namespace {

/// The Parameter::Name that Name stands for.
std::string resolveName(const std::vector<Plan> &Plans,
                        const std::string &Name) {
  std::vector<std::string> All;
  std::set<std::string> Matches;
  for (const Plan &P : Plans)
    for (const Parameter &Param : P.Parameters) {
      const std::string &Qualified =
          Param.QualifiedName.empty() ? Param.Name : Param.QualifiedName;
      if (Param.Name == Name || Qualified == Name || "::" + Qualified == Name)
        return Param.Name;
      if (Qualified.ends_with("::" + Name))
        Matches.insert(Param.Name);
      All.push_back(Param.Name);
    }
  if (Matches.empty())
    fail<UsageError>("--set: there is no tunable '{}'{}", Name,
                     didYouMean(Name, All));
  if (Matches.size() > 1)
    fail<UsageError>("--set: '{}' is ambiguous; write '{}' or '{}'", Name,
                     *Matches.begin(), *Matches.rbegin());
  return *Matches.begin();
}

/// A comma inside a type's brackets separates nothing.
std::vector<std::string> splitValues(const std::string &Text) {
  std::vector<std::string> Items(1);
  int Depth = 0;
  for (const char C : Text) {
    Depth += (C == '<' || C == '(') - (C == '>' || C == ')');
    if (C == ',' && Depth == 0)
      Items.emplace_back();
    else if (C != ' ' || !Items.back().empty())
      Items.back() += C;
  }
  return Items;
}

} // namespace

Config defaultConfig(const Plan &P) {
  Config Values;
  for (const Parameter &Param : P.Parameters)
    Values[Param.Name] = Param.Default;
  return Values;
}

Config writablePart(const Plan &P, Config Values) {
  for (const Parameter &Param : P.Parameters)
    if (Param.Unwritable)
      Values[Param.Name] = Param.Default;
  return Values;
}

std::string spell(const Parameter &Param, const Value &V) {
  return toString(Param.BoolAsNumber ? Value(toInteger(V)) : V);
}

std::string placeholder(std::string_view Name) {
  return fmt::format("@{{{}}}", Name);
}

std::string instantiate(const SourceText &Text,
                        const std::vector<Parameter> &Parameters,
                        const Config &Values) {
  std::string Result;
  std::size_t Copied = 0;
  for (std::size_t At = Text.find("@{"); At != std::string::npos;
       At = Text.find("@{", At + 2)) {
    const std::string_view Rest = std::string_view(Text).substr(At + 2);
    for (const Parameter &Param : Parameters) {
      if (!Rest.starts_with(Param.Name) ||
          !Rest.substr(Param.Name.size()).starts_with('}'))
        continue;
      const auto Found = Values.find(Param.Name);
      Result.append(Text, Copied, At - Copied);
      Result +=
          spell(Param, Found == Values.end() ? Param.Default : Found->second);
      Copied = At + placeholder(Param.Name).size();
      break;
    }
  }
  return Result.append(Text, Copied);
}

std::string describe(const std::vector<Parameter> &Parameters,
                     const Config &Values) {
  std::string Text;
  for (const Parameter &Param : Parameters)
    if (const auto Found = Values.find(Param.Name); Found != Values.end())
      Text += fmt::format("{}{}={}", Text.empty() ? "" : " ", Param.Name,
                          toString(Found->second));
  return Text;
}

std::vector<ValueLists>
parseSettings(const std::vector<Plan> &Plans,
              const std::vector<std::string> &Settings) {
  std::vector<ValueLists> Result(Plans.size());
  for (const std::string &Setting : Settings) {
    const std::size_t Equals = Setting.find('=');
    if (Equals == std::string::npos || Equals + 1 == Setting.size())
      fail<UsageError>("--set needs NAME=VALUE, not '{}'", Setting);
    const std::string Name = resolveName(Plans, Setting.substr(0, Equals));
    const std::string Text = Setting.substr(Equals + 1);
    for (std::size_t I = 0; I < Plans.size(); ++I) {
      const auto Param =
          std::ranges::find(Plans[I].Parameters, Name, &Parameter::Name);
      if (Param == Plans[I].Parameters.end())
        continue;
      std::vector<Value> &Listed = Result[I][Name] = {};
      for (const std::string &Item : splitValues(Text)) {
        const std::optional<Value> V =
            convertLike(parseValue(Item), Param->Default);
        if (!V || Item.empty())
          fail<UsageError>("--set: '{}' takes values such as {}, not '{}'",
                           Name, toString(Param->Default), Item);
        if (std::ranges::count(Listed, *V) == 0)
          Listed.push_back(*V);
      }
    }
  }
  return Result;
}

} // namespace pragmatune
