#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace watchword::infer {

enum class Task { detector, speech, speakers };

/// Models of one family are loaded and decoded by the same code.
enum class Family { yolo, detr, whisper, campplus };

/// What the name "auto" tries.
enum class Automatic { never, first_choice, second_choice };

struct ModelFile {
  std::string name;
  std::string sha256;  ///< Empty when it is not pinned.
  std::uint64_t max_bytes = 0;
};

/// A model from Hugging Face is kept as a folder with the model's name; any other is one file.
struct Model {
  std::string name;
  Task task = Task::detector;
  Family family = Family::yolo;
  std::string licence;
  Automatic automatic = Automatic::never;
  bool coco_labels = false;  ///< Then a camera's labels can be checked without loading it.

  std::string address;     ///< Of the folder on the web that holds the file,
  std::string repository;  ///< or else a Hugging Face repository, as "owner/name".
  std::string revision = "main";
  std::vector<ModelFile> files;  ///< The weights come last.
};

/// The models that are known by name.
std::span<const Model> registry();

/// Null for any other name.
const Model* find_model(std::string_view name);

std::vector<std::string> model_names(Task task);

std::string_view task_name(Task task);

}  // namespace watchword::infer
