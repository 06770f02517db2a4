#include "archive/export/zip_writer.hpp"

#include <gtest/gtest.h>

#include "base/text.hpp"

namespace watchword::archive {
namespace {

TEST(ZipWriter, EachFileHasItsOwnChecksums) {
  ZipWriter zip({});
  for (const std::string name : {"a", "b"}) {
    zip.begin_file(name);
    for (const char* piece : {"1234", "", "56789"}) zip.add(piece);
    // CRC-32's well-known check value, and the size twice.
    EXPECT_EQ(zip.end_file(), std::string("PK\x07\x08\x26\x39\xF4\xCB\x09\0\0\0\x09\0\0\0", 16));
    EXPECT_EQ(zip.last_file().sha256, sha256("123456789"));
  }
}

std::string bytes_of_number(std::uint64_t value, std::size_t width = 8) {
  return {reinterpret_cast<const char*>(&value), width};
}

TEST(ZipWriter, SizesAndOffsetsPastFourGigabytesGoInZip64Records) {
  ZipWriter zip({});
  const std::string zeros(1 << 20, '\0');
  const std::uint64_t size = 4097 * zeros.size();
  std::uint64_t written = zip.begin_file("large").size() + size;
  for (std::uint64_t added = 0; added < size; added += zeros.size()) zip.add(zeros);
  const std::string descriptor = zip.end_file();
  EXPECT_EQ(descriptor.substr(8), bytes_of_number(size) + bytes_of_number(size));
  const std::uint64_t later = written += descriptor.size();
  written += zip.begin_file("later").size();
  written += zip.end_file().size();

  const std::string end = zip.finish();
  const std::string zip64_field = bytes_of_number(1, 2);
  EXPECT_TRUE(
      end.contains("large" + zip64_field + bytes_of_number(16, 2) + bytes_of_number(size) + bytes_of_number(size)));
  EXPECT_TRUE(end.contains("later" + zip64_field + bytes_of_number(8, 2) + bytes_of_number(later)));
  const std::size_t record = end.find("PK\x06\x06");
  ASSERT_NE(record, std::string::npos);
  EXPECT_EQ(end.substr(record + 40, 16), bytes_of_number(record) + bytes_of_number(written));
  EXPECT_TRUE(end.contains("PK\x06\x07" + bytes_of_number(0, 4) + bytes_of_number(written + record)));
}

}  // namespace
}  // namespace watchword::archive
