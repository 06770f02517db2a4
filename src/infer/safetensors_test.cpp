#include "infer/safetensors.hpp"

#include <gmock/gmock.h>

#include "base/format.hpp"
#include "base/testing.hpp"
#include "infer/testing.hpp"

namespace watchword::infer {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Result<std::vector<float>> read_stored(const std::string& bytes, const Shape& shape, const std::string& name = "w") {
  const testing::TemporaryFolder folder;
  return Safetensors::open(testing::write_bytes(folder.path() / "model.safetensors", bytes))
      .and_then([&](const Safetensors& weights) { return weights.read(name, shape); });
}

std::string stored_tensor(const std::string& type, const std::string& shape, const std::string& offsets,
                          const std::string& data = std::string(8, '\0')) {
  return testing::safetensors_bytes(
      formatted(R"({{"__metadata__":{{"format":"pt"}},"w":{{"dtype":"{}","shape":{},"data_offsets":{}}}}})", type,
                shape, offsets),
      data);
}

TEST(Safetensors, ReadsEveryFloatTypeAsFloat32AtAnyAlignment) {
  const auto read = [](const char* type, const std::string& data) {
    return read_stored(stored_tensor(type, "[2]", formatted("[1,{}]", data.size() + 1), "-" + data), {2}).value();
  };
  EXPECT_THAT(read("F32", testing::raw_bytes<float>({1.5, -2})), ElementsAre(1.5, -2));
  EXPECT_THAT(read("F16", testing::raw_bytes<std::uint16_t>({0x3E00, 0xC000})), ElementsAre(1.5, -2));
  EXPECT_THAT(read("BF16", testing::raw_bytes<std::uint16_t>({0x3FC0, 0xC000})), ElementsAre(1.5, -2));
}

TEST(Safetensors, TensorThatIsNotAsExpectedIsNamed) {
  const std::string file = stored_tensor("F32", "[2]", "[0,8]");
  EXPECT_THAT(read_stored(file, {2}, "v").error().message, HasSubstr("no tensor v"));
  EXPECT_THAT(read_stored(file, {1, 2}).error().message, HasSubstr("w as [2], not [1, 2]"));
  EXPECT_THAT(read_stored(stored_tensor("I64", "[1]", "[0,8]"), {1}).error().message, HasSubstr("w as I64"));
}

TEST(Safetensors, FileCutAnywhereIsDamaged) {
  const std::string file = stored_tensor("F32", "[2]", "[0,8]");
  for (std::size_t length = 0; length < file.size(); ++length) {
    EXPECT_THAT(read_stored(file.substr(0, length), {2}).error().message, HasSubstr("damaged")) << length;
  }
}

TEST(Safetensors, HeaderThatLiesIsDamaged) {
  for (const char* offsets : {"[0,4]", "[8,0]", "[-8,0]", "[0,18446744073709551615]", "[0]", "\"all\""}) {
    EXPECT_THAT(read_stored(stored_tensor("F32", "[2]", offsets), {2}).error().message, HasSubstr("damaged"))
        << offsets;
  }
  for (const std::string& header : {std::string("[]"), std::string(R"({"w":1})"), std::string(100'000, '[')}) {
    EXPECT_THAT(read_stored(testing::safetensors_bytes(header, ""), {2}).error().message, HasSubstr("damaged"));
  }
  const Shape wraps_to_zero{1LL << 32, 1LL << 32};
  EXPECT_FALSE(read_stored(stored_tensor("F32", "[4294967296,4294967296]", "[0,0]"), wraps_to_zero));
}

}  // namespace
}  // namespace watchword::infer
