#include "base/multipart.hpp"

#include <gmock/gmock.h>

#include <random>

namespace watchword {
namespace {

using Form = std::vector<std::pair<std::string, std::string>>;

Result<Form> read_form(std::string_view body, std::size_t step = 1000,
                       std::string_view type = "multipart/form-data; boundary=cut") {
  Form form;
  const auto begin = [&](const std::string& name, const std::string& /*file_name*/) {
    form.emplace_back(name, "");
    return Result<>();
  };
  const auto append = [&](std::string_view bytes) {
    form.back().second += bytes;
    return Result<>();
  };
  auto reader = MultipartReader::create(type, {begin, append});
  if (!reader) return std::unexpected(reader.error());
  for (std::size_t at = 0; at < body.size(); at += step) {
    if (auto fed = reader->feed(body.substr(at, step)); !fed) return std::unexpected(fed.error());
  }
  return reader->finish().transform([&] { return form; });
}

std::string form_part(const std::string& name, const std::string& content) {
  return "--cut\r\nContent-Disposition: form-data; name=\"" + name + "\"\r\n\r\n" + content + "\r\n";
}

TEST(Multipart, AnyCuttingOfTheBodyGivesTheSameParts) {
  std::mt19937 random(1);
  const std::array<std::string, 6> near_boundaries{"\r\n", "--", "\r\n--cu.", "\r", std::string(1, '\0'), "x--cut"};
  for (int round = 0; round < 200; ++round) {
    Form form(1 + random() % 3, {"field", ""});
    std::string body;
    for (auto& [name, content] : form) {
      for (auto count = random() % 8; count > 0; --count) content += near_boundaries.at(random() % 6);
      body += form_part(name, content);
    }
    EXPECT_EQ(read_form(body + "--cut--\r\n", 1 + random() % 40).value(), form);
  }
}

TEST(Multipart, ReadsWhatDifferentClientsWrite) {
  const std::string body =
      "a preamble\r\n--cut \r\nContent-Type: audio/wav\r\n"
      "content-disposition: form-data; filename=\"a; name=b.wav\"; NAME=file\r\n\r\nsound\r\n--cut--an epilogue";
  EXPECT_EQ(read_form(body, 7, "Multipart/Form-Data; charset=utf-8; boundary=\"cut\"").value(),
            (Form{{"file", "sound"}}));
}

TEST(Multipart, NamesWhatIsWrong) {
  using ::testing::HasSubstr;
  EXPECT_THAT(read_form("{}", 1, "application/json").error().message, HasSubstr("must be multipart/form-data"));
  EXPECT_THAT(read_form("", 1, "multipart/form-data").error().message, HasSubstr("boundary"));
  EXPECT_THAT(read_form(form_part("file", "sou")).error().message, HasSubstr("ends before"));
  EXPECT_THAT(read_form("--cut\r\n\r\nsound\r\n--cut--").error().message, HasSubstr("no name"));
  EXPECT_THAT(read_form(form_part(std::string(9000, 'n'), "")).error().message, HasSubstr("8 KiB"));
  std::string many;
  for (int count = 0; count <= MultipartReader::max_parts; ++count) many += form_part("field", "");
  EXPECT_THAT(read_form(many).error().message, HasSubstr("2100 parts"));
}

}  // namespace
}  // namespace watchword
