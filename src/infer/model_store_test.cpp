#include "infer/model_store.hpp"

#include <gmock/gmock.h>

#include "base/test_server.hpp"
#include "base/testing.hpp"
#include "base/text.hpp"
#include "infer/testing.hpp"

namespace watchword::infer {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using testing::TestServer;

class ModelStoreTest : public ::testing::Test {
 protected:
  ModelStoreTest() {
    for (const char* name : {"http_proxy", "all_proxy", "ALL_PROXY", "no_proxy", "NO_PROXY", "HF_TOKEN"}) set(name, "");
  }
  ~ModelStoreTest() override {
    for (const auto& [name, value] : saved_) value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
  }

  void set(const std::string& name, const std::string& value) {
    const char* const old = std::getenv(name.c_str());
    saved_.emplace(name, old == nullptr ? std::nullopt : std::optional<std::string>(old));
    setenv(name.c_str(), value.c_str(), 1);
  }

  Model served_by(const TestServer& server) const {
    return {.name = "toy", .address = server.url(), .files = {{"toy.onnx", sha256(content), content.size()}}};
  }

  Model on_hub(const std::string& endpoint) {
    set("HF_ENDPOINT", endpoint);
    return {.name = "owner/toy", .repository = "owner/toy", .files = {{"config.json", "", content.size()}}};
  }

  /// Fetches, and expects that nothing of the download is left.
  Error failure(const Model& source, const ProgressCallback& progress = {}, std::stop_token stop = {}) const {
    const auto fetched = store.fetch(source, progress, stop);
    for (const auto& entry : std::filesystem::recursive_directory_iterator(root.path())) {
      if (entry.is_regular_file()) {
        EXPECT_EQ(entry.path().extension(), ".lock");
      }
    }
    return fetched ? Error{Fault::internal, "it succeeded"} : fetched.error();
  }

  const std::string content = std::string(100'000, 'w');
  const TestServer::Reply half_then_silence{TestServer::ok(content).bytes.substr(0, 50'000), true};
  const testing::TemporaryFolder root;
  const std::filesystem::path folder = root.path() / "mine";
  const std::filesystem::path cache = root.path() / "cache";
  const ModelStore store{folder, cache};

 private:
  std::map<std::string, std::optional<std::string>> saved_;
};

TEST_F(ModelStoreTest, UsersFolderComesBeforeTheCacheWhateverTheChecksum) {
  EXPECT_EQ(store.find(*find_model("yolox-nano")), "");
  const auto cached = testing::write_bytes(cache / "yolox_nano.onnx", "cached");
  EXPECT_EQ(store.fetch("yolox-nano"), cached);
  const auto own = testing::write_bytes(folder / "yolox_nano.onnx", "own");
  EXPECT_EQ(store.fetch("yolox-nano"), own);
  EXPECT_EQ(store.find(*find_model("yolox-nano")), own);
}

TEST_F(ModelStoreTest, CacheFollowsXdgCacheHome) {
  set("XDG_CACHE_HOME", root.path());
  const auto cached = testing::write_bytes(root.path() / "watchword/models/yolox_s.onnx", "cached");
  EXPECT_EQ(ModelStore({}).fetch("yolox-s"), cached);
}

TEST_F(ModelStoreTest, OwnModelIsFoundByNameFileNameOrPath) {
  const auto own = testing::write_bytes(folder / "my birds.onnx", "own");
  EXPECT_EQ(store.fetch("my birds"), own);
  EXPECT_EQ(store.fetch("my birds.onnx"), own);
  EXPECT_EQ(store.fetch(own.string()), own);
  EXPECT_EQ(store.fetch(own.string() + "x").error().fault, Fault::not_found);
}

TEST_F(ModelStoreTest, UnknownNameSuggestsTheNearest) {
  EXPECT_THAT(store.fetch("yolox_nano").error().message, HasSubstr("did you mean yolox-nano?"));
}

TEST(PlainModelName, HasNoPathInIt) {
  for (const char* name : {"auto", "yolox-nano", "my birds.v2.onnx"}) EXPECT_TRUE(is_plain_model_name(name)) << name;
  for (const char* name : {"", ".", "..", "../a", "/a", "a/b", "a\\b", "a\nb"})
    EXPECT_FALSE(is_plain_model_name(name)) << name;
  EXPECT_FALSE(is_plain_model_name(std::string_view("a\0.onnx", 7)));
}

TEST_F(ModelStoreTest, DownloadsOnceAndReportsProgress) {
  const TestServer server(TestServer::ok(content));
  DownloadProgress last;
  EXPECT_EQ(store.fetch(served_by(server), [&](const DownloadProgress& now) { last = now; }), cache / "toy.onnx");
  EXPECT_EQ(testing::read_bytes(cache / "toy.onnx"), content);
  EXPECT_EQ(last.file, "toy.onnx");
  EXPECT_EQ(last.bytes, content.size());
  EXPECT_EQ(last.total, content.size());
  EXPECT_EQ(store.fetch(served_by(server)), cache / "toy.onnx");
  EXPECT_EQ(server.requests().size(), 1);
}

TEST_F(ModelStoreTest, ManyFetchersShareOneDownload) {
  const TestServer server(TestServer::ok(content));
  std::vector<std::jthread> fetchers(4);
  for (std::jthread& fetcher : fetchers) {
    fetcher = std::jthread([&] { EXPECT_EQ(testing::read_bytes(store.fetch(served_by(server)).value()), content); });
  }
  fetchers.clear();
  EXPECT_EQ(server.requests().size(), 1);
}

TEST_F(ModelStoreTest, RemainsOfACrashedDownloadAreReplaced) {
  testing::write_bytes(cache / ".toy.onnx.part", content + content);
  const TestServer server(TestServer::ok(content));
  EXPECT_EQ(testing::read_bytes(store.fetch(served_by(server)).value()), content);
}

TEST_F(ModelStoreTest, FailureNamesTheCauseTheAddressAndTheFolder) {
  const TestServer server({"HTTP/1.1 403 Forbidden\r\n\r\n"});
  EXPECT_THAT(failure(served_by(server)).message,
              AllOf(HasSubstr("403"), HasSubstr(server.url() + "/toy.onnx"), HasSubstr(folder.string())));
}

TEST_F(ModelStoreTest, WrongContentIsNotKept) {
  const TestServer server(TestServer::ok("<html>Please sign in</html>"));
  EXPECT_THAT(failure(served_by(server)).message, HasSubstr("checksum"));
}

TEST_F(ModelStoreTest, CutDownloadIsNotKeptEvenWithoutAChecksum) {
  const TestServer server({half_then_silence.bytes});
  EXPECT_EQ(failure(on_hub(server.url())).fault, Fault::unavailable);
}

TEST_F(ModelStoreTest, OversizeFileIsRefusedWhetherOrNotItsLengthIsDeclared) {
  for (const auto& reply : {TestServer::ok(content + "w"), {"HTTP/1.1 200 OK\r\n\r\n" + content + "w"}}) {
    const TestServer server(reply);
    EXPECT_EQ(failure(served_by(server)).fault, Fault::too_large);
  }
}

TEST_F(ModelStoreTest, SilentServerIsGivenUp) {
  const TestServer server(half_then_silence);
  set("HF_HUB_DOWNLOAD_TIMEOUT", "1");
  EXPECT_THAT(failure(on_hub(server.url())).message, HasSubstr("sent nothing for 1 s"));
}

TEST_F(ModelStoreTest, StopEndsADownloadAndTheWaitForAnothers) {
  const TestServer server(half_then_silence);
  std::stop_source stop;
  const auto stop_and_join_the_queue = [&](const DownloadProgress&) {
    stop.request_stop();
    EXPECT_EQ(store.fetch(served_by(server), {}, stop.get_token()).error().fault, Fault::cancelled);
  };
  EXPECT_EQ(failure(served_by(server), stop_and_join_the_queue, stop.get_token()).fault, Fault::cancelled);
  EXPECT_EQ(server.requests().size(), 1);
}

TEST_F(ModelStoreTest, HubModelIsAFolderOfItsFiles) {
  const TestServer hub(TestServer::ok(content));
  Model source = on_hub(hub.url() + "/");
  source.files.push_back({"model.safetensors", "", content.size()});
  EXPECT_EQ(store.fetch(source), cache / "owner/toy");
  EXPECT_EQ(testing::read_bytes(cache / "owner/toy/model.safetensors"), content);
  EXPECT_THAT(hub.requests(), ElementsAre(HasSubstr("GET /owner/toy/resolve/main/config.json "),
                                          HasSubstr("GET /owner/toy/resolve/main/model.safetensors ")));
}

TEST_F(ModelStoreTest, RepositoryNameCannotLeaveTheCache) {
  const TestServer hub(TestServer::ok(content));
  Model source = on_hub(hub.url());
  source.name = source.repository = "../toy";
  EXPECT_EQ(failure(source).fault, Fault::invalid);
}

TEST_F(ModelStoreTest, TokenGoesToTheHubAlone) {
  set("HF_TOKEN", "hf_secret\n");
  const TestServer elsewhere(TestServer::ok(content));
  const TestServer hub(TestServer::redirect(elsewhere.url() + "/blob"));
  EXPECT_TRUE(store.fetch(on_hub(hub.url())));
  EXPECT_TRUE(store.fetch(served_by(elsewhere)));
  EXPECT_THAT(hub.requests(), ElementsAre(HasSubstr("Authorization: Bearer hf_secret\r\n")));
  EXPECT_THAT(elsewhere.requests(), ElementsAre(Not(HasSubstr("hf_secret")), Not(HasSubstr("hf_secret"))));
}

TEST_F(ModelStoreTest, HubsRefusalPointsAtTheNameAndTheToken) {
  const TestServer hub({"HTTP/1.1 401 Unauthorized\r\nX-Error-Code: RepoNotFound\r\n\r\n"});
  EXPECT_THAT(failure(on_hub(hub.url())).message, HasSubstr("401; check the model's name, and set HF_TOKEN"));
  EXPECT_THAT(failure(served_by(hub)).message, Not(HasSubstr("HF_TOKEN")));
  set("HF_TOKEN", "hf_secret");
  EXPECT_THAT(failure(on_hub(hub.url())).message, AllOf(HasSubstr("HF_TOKEN is valid"), Not(HasSubstr("hf_secret"))));
}

TEST_F(ModelStoreTest, MirrorsPasswordStaysOutOfMessages) {
  const TestServer hub({"HTTP/1.1 401 Unauthorized\r\n\r\n"});
  const std::string endpoint = std::string(hub.url()).insert(7, "me:sesame@");
  EXPECT_THAT(failure(on_hub(endpoint)).message, AllOf(HasSubstr("401"), Not(HasSubstr("sesame"))));
}

TEST_F(ModelStoreTest, ProxyVariableIsHonoured) {
  const TestServer origin({});
  const TestServer proxy(TestServer::ok(content));
  set("http_proxy", proxy.url());
  EXPECT_TRUE(store.fetch(served_by(origin)));
  EXPECT_THAT(proxy.requests(), ElementsAre(HasSubstr("GET " + origin.url() + "/toy.onnx ")));
}

}  // namespace
}  // namespace watchword::infer
