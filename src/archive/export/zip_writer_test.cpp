#include "archive/export/zip_writer.hpp"

#include <gtest/gtest.h>

#include <fstream>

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

/// It takes some seconds, so it runs only on request. It leaves large.zip, which is sparse, for other readers to test.
TEST(ZipWriter, DISABLED_PastFourGigabytes) {
  ZipWriter zip({});
  std::ofstream file("large.zip", std::ios::binary);
  const std::string zeros(1 << 20, '\0');
  file << zip.begin_file("large");
  for (int count = 0; count < 4100; ++count) zip.add(zeros);
  file.seekp(static_cast<std::streamoff>(4100 * zeros.size()), std::ios::cur);
  file << zip.end_file() << zip.begin_file("later") << "text";
  zip.add("text");
  file << zip.end_file() << zip.finish();
  EXPECT_TRUE(zip.finish().contains("PK\x06\x06"));
}

}  // namespace
}  // namespace watchword::archive
