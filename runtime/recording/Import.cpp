#include "runtime/recording/Import.h"

#include "runtime/support/Text.h"

#include <set>

namespace pragmatune {

MergeCounts importRecording(Store &Ours, const Recording &Data) {
  MergeCounts Counts;
  if (Data.Points.empty())
    return Counts;
  // With no code to go by, the parameters tell two kernels of one name apart.
  std::set<std::string> Names;
  for (const Parameter &Param : Data.Parameters)
    Names.insert(Param.Name);
  const std::int64_t Id = Ours.open({.Kernel = Data.Kernel,
                                     .Fingerprint = digest(Json(Names).dump()),
                                     .Device = Data.Device,
                                     .Method = std::string(ImportedMethod),
                                     .Size = Data.Size,
                                     .Origin = Data.Origin});
  for (std::size_t I = 0; I < Data.Points.size(); ++I) {
    const Config Values = Data.config(Data.Points[I]);
    const Measurement &M = Data.Results[I];
    if (const std::optional<StoredResult> Own = Ours.find(Id, Values)) {
      ++Counts.Known;
      Counts.Conflicts += !agree(Own->Result, M);
    } else {
      ++Counts.Added;
      Ours.save(Id, {Values, M,
                     M.ok() ? std::optional(M.TimeMs.Median) : std::nullopt});
    }
  }
  if (Counts.Added > 0) {
    Ours.saveNotes(Id, Data.Notes);
    Ours.addOrigin(Id, Data.Origin);
  }
  return Counts;
}

} // namespace pragmatune
