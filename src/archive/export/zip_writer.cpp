#include "archive/export/zip_writer.hpp"

#include <openssl/evp.h>
#include <zlib.h>

#include <array>

#include "base/format.hpp"

namespace watchword::archive {
namespace {

/// A field that holds this, or would hold more, is in the ZIP64 records instead.
constexpr std::uint64_t full_word = 0xFFFFFFFF;
constexpr std::uint64_t full_count = 0xFFFF;
constexpr std::uint64_t plain_version = 20;
constexpr std::uint64_t zip64_version = 45;

std::string little_endian(std::uint64_t value, std::size_t width) {
  std::string bytes;
  for (; bytes.size() < width; value >>= 8) bytes += static_cast<char>(value);
  return bytes;
}

std::string capped_word(std::uint64_t value) { return little_endian(std::min(value, full_word), 4); }

/// The version that is needed, the flags and the method.
std::string stored_file(std::uint64_t version) {
  constexpr std::uint64_t utf8_name_and_sizes_after = 0x0808;
  return little_endian(version, 2) + little_endian(utf8_name_and_sizes_after, 2) + little_endian(0, 2);
}

std::string dos_time(std::chrono::local_seconds time) {
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  const std::chrono::hh_mm_ss clock(time - day);
  const unsigned year = std::clamp(static_cast<int>(date.year()) - 1980, 0, 127);
  return little_endian(clock.hours().count() << 11 | clock.minutes().count() << 5 | clock.seconds().count() / 2, 2) +
         little_endian(year << 9 | static_cast<unsigned>(date.month()) << 5 | static_cast<unsigned>(date.day()), 2);
}

}  // namespace

ZipWriter::ZipWriter(std::chrono::local_seconds modified)
    : digest_(EVP_MD_CTX_new(), EVP_MD_CTX_free), modified_(dos_time(modified)) {}

std::string ZipWriter::begin_file(const std::string& name) {
  EVP_DigestInit_ex(digest_.get(), EVP_sha256(), nullptr);
  file_ = {name};
  checksum_ = 0;
  file_offset_ = offset_;
  std::string header = "PK\x03\x04" + stored_file(plain_version) + modified_ + std::string(12, '\0') +
                       little_endian(name.size(), 2) + little_endian(0, 2) + name;
  offset_ += header.size();
  return header;
}

void ZipWriter::add(std::string_view content) {
  if (content.empty()) return;
  EVP_DigestUpdate(digest_.get(), content.data(), content.size());
  checksum_ = crc32_z(checksum_, reinterpret_cast<const Bytef*>(std::to_address(content.begin())), content.size());
  file_.bytes += content.size();
  offset_ += content.size();
}

std::string ZipWriter::end_file() {
  std::array<unsigned char, 32> sum{};
  EVP_DigestFinal_ex(digest_.get(), sum.data(), nullptr);
  for (const unsigned byte : sum) file_.sha256 += formatted("{:02x}", byte);

  constexpr std::uint64_t made_on_unix = 3 << 8;
  constexpr std::uint64_t ordinary_file = std::uint64_t{0100644} << 16;
  std::string wide;
  for (const std::uint64_t value : {file_.bytes, file_.bytes, file_offset_}) {
    if (value >= full_word) wide += little_endian(value, 8);
  }
  const std::string extra = wide.empty() ? "" : little_endian(1, 2) + little_endian(wide.size(), 2) + wide;
  directory_ += "PK\x01\x02" + little_endian(made_on_unix | zip64_version, 2) +
                stored_file(wide.empty() ? plain_version : zip64_version) + modified_ + little_endian(checksum_, 4) +
                capped_word(file_.bytes) + capped_word(file_.bytes) + little_endian(file_.name.size(), 2) +
                little_endian(extra.size(), 2) + std::string(6, '\0') + little_endian(ordinary_file, 4) +
                capped_word(file_offset_) + file_.name + extra;
  ++files_;

  const std::string size = little_endian(file_.bytes, file_.bytes >= full_word ? 8 : 4);
  std::string descriptor = "PK\x07\x08" + little_endian(checksum_, 4) + size + size;
  offset_ += descriptor.size();
  return descriptor;
}

std::string ZipWriter::finish() const {
  constexpr std::uint64_t zip64_record_bytes = 44;
  std::string end = directory_;
  if (offset_ >= full_word || files_ >= full_count) {
    end += "PK\x06\x06" + little_endian(zip64_record_bytes, 8) + little_endian(zip64_version, 2) +
           little_endian(zip64_version, 2) + std::string(8, '\0') + little_endian(files_, 8) +
           little_endian(files_, 8) + little_endian(directory_.size(), 8) + little_endian(offset_, 8);
    end += "PK\x06\x07" + little_endian(0, 4) + little_endian(offset_ + directory_.size(), 8) + little_endian(1, 4);
  }
  const std::string count = little_endian(std::min(files_, full_count), 2);
  return end + "PK\x05\x06" + std::string(4, '\0') + count + count + capped_word(directory_.size()) +
         capped_word(offset_) + little_endian(0, 2);
}

}  // namespace watchword::archive
