// CLI11 is slow to compile, so only this file and completions.cpp include it.
#include "app/command_line.hpp"

#include <CLI/CLI.hpp>
#include <iostream>

#include "access/account_list.hpp"
#include "app/commands.hpp"
#include "app/completions.hpp"
#include "base/format.hpp"
#include "base/log.hpp"
#include "base/url.hpp"
#include "base/version.hpp"
#include "config/configuration.hpp"
#include "config/lists.hpp"
#include "media/libraries.hpp"

namespace watchword::app {
namespace {

/// The libraries look for certificates where they were built, and an archive has left that place behind.
void use_system_certificates() {
  for (const char* file : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (std::error_code absent; std::filesystem::exists(file, absent)) setenv("SSL_CERT_FILE", file, 0);
  }
}

class CommandLine {
 public:
  CommandLine() {
    program_.set_version_flag("--version", formatted("watchword {}", version));
    program_.require_subcommand(1);
    program_.failure_message([](const CLI::App*, const CLI::Error& error) {
      return formatted("watchword: {}\nRun with --help for the usage.\n", hide_passwords(error.what()));
    });
    add_serve();
    add_analyze();
    add_detect();
    add_transcribe();

    CLI::App& probing = add_command(program_, "probe", "Connect to a source and describe it", probe);
    probing.add_option("SOURCE", options_.inputs, "A camera's URL, or a video file")->required()->expected(1);
    add_config(probing);
    add_data(probing);

    add_check();
    add_command(program_, "schema", "Print the configuration file's JSON Schema, for editors", print_schema)
        .add_option("--format", options_.schema_format, "Default: json; markdown gives tables of all keys")
        ->check(CLI::IsMember({"json", "markdown"}));
    add_users();
    add_backup("backup", "Copy the database and the settings into a new folder, even while the server runs", back_up);
    add_backup("restore", "Put a backup in the database's place, while the server is stopped", restore);
    CLI::App& importing =
        *program_.add_subcommand("import", "Translate another program's configuration")->require_subcommand(1);
    add_shared(importing);
    add_command(importing, "frigate", "Print a Frigate configuration as ours, and list what is left out",
                import_frigate)
        .add_option("FILE", options_.inputs)
        ->required()
        ->expected(1);

    CLI::App& copying = add_command(program_, "copy-database",
                                    "Copy the SQLite store into an empty PostgreSQL database", copy_database);
    copying.add_option("URL", options_.inputs, "Default: the configuration's database")->expected(0, 1);
    add_config(copying);
    add_data(copying);

    CLI::App& models = *program_.add_subcommand("models", "List or download models")->require_subcommand(1);
    add_shared(models);
    add_command(models, "list", "List the known models, and where they are", list_models);
    add_command(models, "pull", "Download models ahead of use", pull_models)
        .add_option("NAME", options_.inputs,
                    "Detectors, Whisper models or campplus; default: the best detector that can be had");
  }

  int run(int count, char** arguments) {
    if (count > 1 && std::string_view(arguments[1]) == "__complete") {
      print_completions(program_, {arguments + 2, arguments + count});
      return 0;
    }
    try {
      program_.parse(count, arguments);
      check_subtitle_output();
    } catch (const CLI::ParseError& error) {
      return program_.exit(error) == 0 ? 0 : 2;
    }
    options_.labels = config::parse_labels(options_.labels);
    if (verbose_) log::set_level(log::Level::debug);
    use_system_certificates();
    media::prepare_libraries();
    const Result<> outcome = command_(options_);
    if (!outcome) std::cerr << "watchword: " << hide_passwords(outcome.error().message) << '\n';
    return outcome ? 0 : 1;
  }

 private:
  using Command = Result<> (*)(const Options&);

  CLI::App& add_command(CLI::App& parent, const std::string& name, const std::string& purpose, Command command) {
    CLI::App& added = *parent.add_subcommand(name, purpose)->callback([this, command] { command_ = command; });
    add_shared(added);
    return added;
  }

  void add_shared(CLI::App& command) {
    command.add_option("--models", options_.models, "Look here first for models (or set WATCHWORD_MODELS)")
        ->type_name("DIR");
    command.add_flag("-v,--verbose", verbose_, "Log details, FFmpeg's warnings among them");
  }

  void add_config(CLI::App& command) {
    command.add_option("--config", options_.config, "Default: watchword.yml, if there is one")->type_name("FILE");
  }

  void add_data(CLI::App& command) {
    command.add_option("--data", options_.data, "Where footage, events and changed settings are kept")
        ->type_name("DIR");
  }

  void add_threads(CLI::App& command, const std::string& usual) {
    command.add_option("--threads", options_.threads, "Cores to use; default: " + usual)->check(CLI::Range(1, 1024));
  }

  void add_model(CLI::App& command) {
    command.add_option("--model", options_.model, "The detector")->type_name("NAME|FILE");
  }

  void add_check() {
    CLI::App& command = add_command(program_, "check", "Check the configuration, the data and the models", check);
    add_config(command);
    add_data(command);
    command.add_flag("--deep", options_.deep, "Read all footage, and test its checksums");
    command.add_flag("--repair", options_.repair, "Rebuild the index of recordings from the files");
  }

  void add_backup(const std::string& name, const std::string& purpose, Command run) {
    CLI::App& command = add_command(program_, name, purpose, run);
    command.add_option("FOLDER", options_.inputs)->required()->expected(1);
    add_config(command);
    add_data(command);
  }

  void add_users() {
    CLI::App& users =
        *program_.add_subcommand("user", "Manage accounts, even while the server runs")->require_subcommand(1);
    add_shared(users);
    const auto add = [&](const std::string& name, const std::string& purpose, Command run) -> CLI::App& {
      CLI::App& command = add_command(users, name, purpose, run);
      if (run != list_users) command.add_option("NAME", options_.inputs)->required()->expected(1);
      if (run == add_user || run == set_user_password) {
        command.add_flag("--password-stdin", options_.password_stdin, "Read the password from standard input");
      }
      add_config(command);
      add_data(command);
      return command;
    };
    CLI::App& adding = add("add", "Add an account", add_user);
    adding.add_option("--role", options_.role)->required()->check(CLI::IsMember({"admin", "viewer"}));
    adding.add_option("--cameras,--camera", options_.cameras, "Limit it to these, as in gate,yard")
        ->delimiter(',')
        ->allow_extra_args(false);
    add("remove", "Remove an account and its tokens", remove_user);
    add("password", "Set an account's password, and end its sessions", set_user_password);
    add("list", "List the accounts and their tokens", list_users);

    CLI::App& token = add("token", "Print a new API token that has an account's rights", manage_token);
    token.add_option("--label", options_.label, "What it is for");
    token.add_option("--max-priority", options_.max_priority, "The highest that its speech gets; default: normal")
        ->check(CLI::IsMember({"low", "normal", "high", "critical"}));
    token.add_option("--requests-per-minute", options_.requests_per_minute, "Default: no limit")
        ->check(CLI::Range(1, access::Token::most_requests_per_minute));
    token.add_option("--minutes-per-month", options_.minutes_per_month, "Of sound to transcribe; default: no limit")
        ->check(CLI::Range(1, access::Token::most_minutes_per_month));
    token.add_option("--revoke", options_.revoke, "End the token with this id instead")->type_name("ID");
  }

  void add_serve() {
    CLI::App& command = add_command(program_, "serve", "Watch cameras, and serve the viewer and the API", serve);
    command.add_option("SOURCE", options_.inputs, "Cameras' URLs, or video files to loop");
    add_config(command);
    command.add_option("--listen", options_.listen, "Default: 127.0.0.1:8420")
        ->type_name("HOST:PORT")
        ->check([](const std::string& text) { return config::parse_address(text).error_or(Error()).message; });
    add_data(command);
    add_threads(command, "all");
  }

  void add_analyze() {
    CLI::App& command = add_command(program_, "analyze", "Print the events or tracks in a video file", analyze);
    command.add_option("VIDEO", options_.inputs)->required()->expected(1);
    add_config(command);
    command.add_option("--camera", options_.camera, "Use this camera's zones, lines and settings")->type_name("ID");
    command.add_option("--labels", options_.labels, "Track only these, as in person,car")
        ->allow_extra_args(false)
        ->check(
            [](const std::string& text) { return config::parse_labels({text}).empty() ? "it names no label" : ""; });
    command.add_option("--format", options_.format, "Events as JSON lines, or tracks as MOT rows")
        ->check(CLI::IsMember({"jsonl", "mot"}));
    command.add_option("--draw", options_.draw, "Also write the video with its tracks drawn")->type_name("OUT.mp4");
    add_model(command);
    add_threads(command, "1");
  }

  void add_detect() {
    CLI::App& command = add_command(program_, "detect", "Print the objects in pictures", detect);
    command.add_option("IMAGE", options_.inputs)->required();
    add_model(command);
    command.add_option("--config", options_.config, "Take the device from its detector settings")->type_name("FILE");
    command.add_option("--min-score", options_.min_score, "Default: 0.25")->check(CLI::Range(0.0F, 1.0F));
    add_threads(command, "1");
  }

  void add_transcribe() {
    CLI::App& command = add_command(program_, "transcribe", "Print the words in audio or video files", transcribe);
    command.add_option("FILE", options_.inputs, "Or a folder, or a stream's URL; - is standard input")->required();
    command.add_option("--model", options_.model, "A Whisper from Hugging Face, or its folder")->type_name("NAME|DIR");
    command.add_option("--language", options_.request.language, "Such as en; default: detect it")->type_name("xx");
    command.add_option("--languages", options_.request.languages, "Detect only among these")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("xx,yy");
    command.add_option("--format", options_.transcript_formats, "Default: text; several need files to write")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::IsMember({"text", "tsv", "json", "srt", "vtt", "rttm"}));
    command.add_option("--output-dir", options_.output_dir, "Write a file for each input here")->type_name("DIR");
    command.add_flag("--overwrite", options_.overwrite, "Replace transcripts that are there already");
    command.add_option("--speakers", options_.speakers, "Tell who speaks, and how many do")
        ->type_name("auto|N")
        ->check(CLI::IsMember({"auto"}) | CLI::Range(1, speech::Request::most_speakers));
    command.add_option("--voice", options_.voices, "Call the voice in this short sample by that name")
        ->allow_extra_args(false)
        ->type_name("NAME=FILE");
    command.add_option("--track", options_.request.track, "Which sound track; default: the file's own")
        ->type_name("N|LANGUAGE");
    command.add_option("--keywords", options_.keywords_file, "Names and terms to favour, one on each line")
        ->type_name("FILE");
    command.add_option("--beam-size", options_.request.beams, "Default: 1")
        ->check(CLI::Range(1, speech::Request::most_beams));
    command
        .add_option("--voice-threshold", options_.request.voice_threshold, "Default: 0.3; 0 turns voice detection off")
        ->check(CLI::Range(0.0F, 1.0F));
    command.add_option("--line-length", options_.line_length, "Of subtitles; default: 42")->check(CLI::Range(10, 1000));
    command.add_option("--lines", options_.lines, "Of a subtitle; default: 2")->check(CLI::Range(1, 4));
    command.add_option("--characters-per-second", options_.characters_per_second, "Of subtitles; default: 20")
        ->check(CLI::Range(5, 1000));
    command.add_option("--prompt", options_.request.prompt, "Names, spellings or a style to follow");
    command.add_flag("--translate", options_.request.translate, "Translate into English");
    command.add_flag("--words", options_.request.words, "Add each word's time to the JSON");
    command.add_option("--precision", options_.precision, "Default: int8")
        ->check(CLI::IsMember({"int8", "float", "half"}));
    command.add_option("--config", options_.config, "Take defaults from its speech settings")->type_name("FILE");
    add_threads(command, "all");
  }

  void check_subtitle_output() const {
    const auto printed = std::ranges::count_if(options_.inputs, [&](const std::string& input) {
      std::error_code absent;
      return options_.output_dir.empty() && !std::filesystem::is_directory(input, absent);
    });
    if (printed > 0 && options_.transcript_formats.size() > 1)
      throw CLI::ValidationError("several formats need --output-dir");
    if (printed > 1 && (options_.transcript_formats.front() == "srt" || options_.transcript_formats.front() == "vtt")) {
      throw CLI::ValidationError("subtitles for several files need --output-dir, since each is a file of its own");
    }
  }

  CLI::App program_{"Watchword watches cameras and transcribes speech.", "watchword"};
  Options options_;
  bool verbose_ = false;
  Command command_ = nullptr;
};

}  // namespace

int run_command_line(int count, char** arguments) try {
  return CommandLine().run(count, arguments);
} catch (const std::exception& exception) {
  log::error("{}", exception.what());
  return 1;
}

}  // namespace watchword::app
