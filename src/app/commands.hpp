#pragma once

#include <string>
#include <vector>

#include "base/error.hpp"
#include "speech/transcript.hpp"

namespace watchword::app {

/// What the command line said. An empty field was not given.
struct Options {
  std::vector<std::string> inputs;  ///< Sources, files or model names.
  std::string config;
  std::string models;
  int threads = 0;

  std::string listen;
  std::string data;
  bool deep = false;
  bool repair = false;

  std::string camera;
  std::vector<std::string> labels;
  std::string format = "jsonl";
  std::string draw;

  std::string model;
  float min_score = 0.25F;

  speech::Request request;
  std::string precision;
  std::vector<std::string> transcript_formats{"text"};
  std::string output_dir;
  bool overwrite = false;
  std::string speakers;
  std::vector<std::string> voices;  ///< Each is NAME=FILE.
  std::string keywords_file;
  std::optional<int> line_length;
  std::optional<int> lines;
  std::optional<int> characters_per_second;

  std::string schema_format = "json";

  std::string role;
  std::vector<std::string> cameras;
  bool password_stdin = false;
  std::string label;
  std::string max_priority = "normal";
  int requests_per_minute = 0;
  int minutes_per_month = 0;
  std::string revoke;
};

// One file for each. Results go to standard output, all else to standard error.
Result<> serve(const Options& options);
Result<> analyze(const Options& options);
Result<> detect(const Options& options);
Result<> transcribe(const Options& options);
Result<> probe(const Options& options);
Result<> check(const Options& options);
Result<> print_schema(const Options& options);
Result<> copy_database(const Options& options);
Result<> back_up(const Options& options);
Result<> restore(const Options& options);
Result<> import_frigate(const Options& options);
Result<> list_models(const Options& options);
Result<> pull_models(const Options& options);
Result<> add_user(const Options& options);
Result<> remove_user(const Options& options);
Result<> set_user_password(const Options& options);
Result<> manage_token(const Options& options);
Result<> list_users(const Options& options);

}  // namespace watchword::app
