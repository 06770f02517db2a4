#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace watchword::config {

/// `text` as an absolute path, from `folder` or from "~/".
std::filesystem::path resolve_path(const std::string& text, const std::filesystem::path& folder);

/// Why `url` cannot be a camera's network address, if it cannot.
std::optional<std::string> url_fault(const std::string& url);

/// A source as the user typed it becomes a camera's URL or an absolute path, which FFmpeg cannot take for a protocol.
/// Throws a Refusal with no place.
std::string resolve_source(const std::string& text, const std::filesystem::path& folder);

/// True when a resolved source is a path with no file.
bool is_missing_file(const std::string& source);

/// A valid id for a resolved source, for which `taken` is false.
std::string name_source(const std::string& source, const std::function<bool(const std::string&)>& taken);

}  // namespace watchword::config
