#include "config/camera_ids.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "base/format.hpp"
#include "config/client_input.hpp"
#include "config/sources.hpp"

namespace watchword::config {
namespace {

constexpr const char* masks_key = "privacy_masks";

bool is_not_masks(const Overrides::value_type& entry) { return entry.first != masks_key; }

/// Makes them if there are none.
CameraChanges& changes_of(Layers& layers, const Declared& declared) {
  auto& all = layers.changes.cameras;
  const auto found = std::ranges::find(all, declared.id, &CameraChanges::id);
  if (found != all.end()) return *found;
  return all.emplace_back(CameraChanges{
      .id = declared.id, .hosts = hosts_of(declared.settings), .address = declared.address_fingerprint()});
}

/// True if `to` has gained any.
bool add_drawn_masks(CameraChanges& to, const CameraChanges& from) {
  const auto drawn = from.keys.find(masks_key);
  if (drawn == from.keys.end()) return false;
  const auto [own, is_first] = to.keys.insert(*drawn);
  nlohmann::json& all = own->second.patch;
  const std::size_t had = is_first ? 0 : all.size();
  for (const nlohmann::json& mask : drawn->second.patch) {
    if (std::find(all.begin(), all.end(), mask) == all.end()) all.push_back(mask);
  }
  return all.size() > had;
}

/// The old id keeps its masks, since another node's file may still have it.
void move_changes(Layers& layers, const CameraChanges& from, const Declared& declared) {
  CameraChanges& own = changes_of(layers, declared);
  // Masks alone may be what is left after another node has made this move.
  if (!own.is_for(declared) || std::ranges::any_of(from.keys, is_not_masks)) {
    const CameraChanges waiting = std::exchange(own, from);
    own.id = declared.id;
    if (waiting.is_for(declared)) add_drawn_masks(own, waiting);
  } else {
    add_drawn_masks(own, from);
  }
  std::erase_if(std::ranges::find(layers.changes.cameras, from.id, &CameraChanges::id)->keys, is_not_masks);
}

bool holds_its_id(const CameraChanges& changes) { return changes.stands_alone() || !changes.removed.empty(); }

/// False if the id is that of a camera which the API added or removed, or is saved for another host.
bool may_take_id(const Layers& layers, const Declared& source, const std::string& id) {
  const auto saved = std::ranges::find(layers.changes.cameras, id, &CameraChanges::id);
  if (saved == layers.changes.cameras.end()) return true;
  const auto hosts = hosts_of(source.settings);
  return !holds_its_id(*saved) && saved->hosts.empty() == hosts.empty() && std::ranges::includes(saved->hosts, hosts);
}

/// Rights and footage go by the id too, so one that depends on the other sources is saved.
void save_contested_ids(Layers& layers) {
  std::map<std::string, std::vector<const Declared*>> by_name;
  for (const Declared& source : layers.declared_cameras) {
    if (!source.from_command_line) continue;
    by_name[name_source(source.settings.value("url", ""), [](const std::string&) { return false; })].push_back(&source);
  }
  for (const auto& [name, sources] : by_name) {
    for (const Declared* source : sources) {
      if (sources.size() > 1 || source->id != name) changes_of(layers, *source).keeps_id = true;
    }
  }
}

}  // namespace

void follow_file(Layers& layers, const Outline& before, Occasion occasion) {
  for (std::string& warning : check_whole(layers.outline, before, layers.changes, occasion))
    layers.warn(std::move(warning));
  // Copies, since two cameras may have swapped their ids.
  std::vector<CameraChanges> left = layers.changes.cameras;
  std::erase_if(left, [&](const CameraChanges& changed) {
    const Declared* holder = layers.find_declared(changed.id);
    return holds_its_id(changed) || (holder != nullptr && changed.is_for(*holder));
  });
  const auto was_in_file = [&](const std::string& id) { return before.has({"cameras", id}); };
  for (const Declared& declared : layers.declared_cameras) {
    if (declared.from_command_line) continue;
    const auto tell = [&](const CameraChanges& from, std::string_view what) {
      layers.warn(formatted("cameras.{}: has the source that \"{}\" had, and takes over its {} from the API",
                            declared.id, from.id, what));
    };
    const bool is_new = !was_in_file(declared.id);
    const auto renamed = std::ranges::find_if(left, [&](const CameraChanges& changed) {
      return is_new && changed.is_for(declared) && was_in_file(changed.id) &&
             !layers.outline.has({"cameras", changed.id});
    });
    if (renamed != left.end()) {
      tell(*renamed, "changes");
      move_changes(layers, *renamed, declared);
      left.erase(renamed);
      continue;
    }
    // One that left long ago, was on the command line, or has given its id to another, passes on only its masks.
    for (const CameraChanges& changed : left) {
      if (!changed.keys.contains(masks_key) || !changed.is_for(declared)) continue;
      if ((is_new || was_in_file(changed.id)) && add_drawn_masks(changes_of(layers, declared), changed))
        tell(changed, "privacy masks");
    }
  }
}

void follow_sources(Layers& layers) {
  std::set<std::string> given;
  std::vector<Declared*> unnamed;
  for (Declared& declared : layers.declared_cameras) {
    if (declared.from_command_line) {
      unnamed.push_back(&declared);
    } else {
      given.insert(declared.id);
    }
  }
  // Each round names the sources for which `choose` gives an id that is still free.
  const auto name_by = [&](const std::function<std::string(const Declared&)>& choose) {
    for (Declared* source : std::exchange(unnamed, {})) {
      if (std::string id = choose(*source); !id.empty() && given.insert(id).second) {
        source->id = std::move(id);
      } else {
        unnamed.push_back(source);
      }
    }
  };
  for (const bool same_id : {true, false}) {
    name_by([&](const Declared& source) {
      const auto saved = std::ranges::find_if(layers.changes.cameras, [&](const CameraChanges& changed) {
        return (changed.id == source.id) == same_id && !given.contains(changed.id) && !holds_its_id(changed) &&
               changed.is_for(source);
      });
      return saved == layers.changes.cameras.end() ? std::string() : saved->id;
    });
  }
  name_by([&](const Declared& source) { return may_take_id(layers, source, source.id) ? source.id : std::string(); });
  name_by([&](const Declared& source) {
    std::string id = name_source(source.settings.value("url", ""), [&](const std::string& each) {
      return given.contains(each) || !may_take_id(layers, source, each);
    });
    if (!given.contains(source.id)) {
      layers.warn(formatted("cameras.{}: starts with no masks or other changes; those of \"{}\" are another camera's",
                            id, source.id));
    }
    return id;
  });
  save_contested_ids(layers);
}

}  // namespace watchword::config
