#include "runtime/store/SpaceNotes.h"

#include "runtime/support/Error.h"

namespace pragmatune {

Json toJson(const SpaceNotes &Notes) {
  Json Object{{"parameters", Json::array()}};
  for (const Parameter &Param : Notes.Parameters) {
    Json &Entry = Object["parameters"].emplace_back(
        Json{{"name", Param.Name}, {"values", Json::array()}});
    for (const Value &V : Param.Values)
      Entry["values"].push_back(toJson(V));
    if (Notes.HasDefault)
      Entry["default"] = toJson(Param.Default);
  }
  if (Notes.Valid)
    Object["valid"] = *Notes.Valid;
  if (Notes.Whole)
    Object["whole"] = *Notes.Whole;
  if (!Notes.Objective.empty())
    Object["objective"] = Notes.Objective;
  return Object;
}

SpaceNotes toSpaceNotes(const Json &Object) try {
  SpaceNotes Notes{.HasDefault = true,
                   .Objective = Object.value("objective", "")};
  for (const Json &Entry : Object.at("parameters")) {
    Parameter &Param = Notes.Parameters.emplace_back(
        Parameter{.Name = Entry.at("name").get<std::string>()});
    for (const Json &V : Entry.at("values"))
      Param.Values.push_back(toValue(V));
    Notes.HasDefault &= Entry.contains("default");
    Param.Default = toValue(Entry.value("default", Json(0)));
  }
  if (Object.contains("valid"))
    Notes.Valid = Object["valid"].get<double>();
  if (Object.contains("whole"))
    Notes.Whole = Object["whole"].get<bool>();
  return Notes;
} catch (const Json::exception &) {
  fail("the description of its space is damaged");
}

} // namespace pragmatune
