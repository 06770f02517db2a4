#pragma once

#include "archive/export/zip_writer.hpp"
#include "base/json_object.hpp"
#include "server/routes/evidence/export_order.hpp"

/// The files of an export that are not video.
namespace watchword::server {

enum class ExportKind { original, masked, timestamped, time_lapse, captions, transcript };

/// A file, as the manifest tells of it.
struct ExportedFile {
  ExportKind kind = ExportKind::original;
  std::size_t camera = 0;  ///< Its place in the order.
  TimeRange range;
  bool masked = false;
  std::optional<UtcTime> lead_in;  ///< Of the first picture that is stored, and not shown.
  archive::ZipWriter::Entry entry;
};

/// A name that every file system takes, and that no other camera of the order has.
std::string export_folder(const ExportOrder& order, std::size_t camera);

/// A line for each time that someone spoke. Empty if nobody did.
Result<std::string> export_transcript(const store::Database& database, const ExportOrder& order, std::size_t camera);

Result<std::string> export_manifest(const store::Database& database, const ExportOrder& order,
                                    std::span<const ExportedFile> files);

}  // namespace watchword::server
