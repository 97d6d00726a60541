#include "runtime/plan/ValueJson.h"

#include "runtime/support/Error.h"

namespace pragmatune {

Json toJson(const Value &V) {
  return std::visit([](const auto &X) { return Json(X); }, V);
}

Json toJson(const Bindings &Values) {
  Json Object = Json::object();
  for (const auto &[Name, V] : Values)
    Object[Name] = toJson(V);
  return Object;
}

Json toJson(const std::vector<Parameter> &Parameters, const Config &Values) {
  Json Object = Json::object();
  for (const Parameter &Param : Parameters)
    if (const auto Found = Values.find(Param.Name); Found != Values.end())
      Object[Param.Name] = toJson(Found->second);
  return Object;
}

Value toValue(const Json &Scalar) {
  if (Scalar.is_boolean())
    return Scalar.get<bool>();
  if (Scalar.is_number_integer())
    return Scalar.get<std::int64_t>();
  if (Scalar.is_number())
    return Scalar.get<double>();
  if (!Scalar.is_string())
    fail("expected a number, a bool or a string, not {}", Scalar.type_name());
  return Scalar.get<std::string>();
}

Bindings toBindings(const Json &Object) {
  if (!Object.is_object())
    fail("expected an object, not {}", Object.type_name());
  Bindings Values;
  for (const auto &[Name, Scalar] : Object.items())
    Values[Name] = toValue(Scalar);
  return Values;
}

} // namespace pragmatune
