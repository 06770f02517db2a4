#pragma once

#include "server/http/replies.hpp"
#include "server/routes/input.hpp"

namespace watchword::server {

/// Who may call a route. One that gives several cameras' data leaves out those that the caller lacks, by itself.
enum class Right {
  anyone,
  login,
  camera_viewer,  ///< The path's {id} is one of the caller's cameras.
  admin,          ///< Of any cameras.
  camera_admin,
  owner,  ///< An admin of all cameras.
};

/// The pool on which a handler runs.
enum class On {
  changes,       ///< What alters the settings.
  database,      ///< What waits on the database.
  disk,          ///< What waits on the data folder's disk.
  node_footage,  ///< The same for another node. Apart, or two nodes could each wait for the other.
  queries,       ///< Other work that is too slow for the network thread.
  passwords,     ///< One thread, which bounds the memory and the processor time that hashing takes.
  network,       ///< It must not wait.
};

struct Route {
  std::string method;
  std::string path;  ///< Such as /api/v1/cameras/{id}.
  Right right = Right::owner;
  On on = On::network;
  std::string id;  ///< OpenAPI's operationId. Empty keeps it out of the description.
  std::string summary;
  std::vector<int> statuses{200};  ///< Of its successes. A typed answer gets the first.
  bool live = false;               ///< It needs the connection of camera {id}, and so goes to that camera's node.

  /// For an upload, whose handler reads the body through the exchange: the form's fields.
  std::function<void(Input&)> form;
};

inline Route live(Route route) {
  route.live = true;
  return route;
}

/// A request that matched a route.
struct Call {
  std::shared_ptr<Exchange> exchange;
  Fields names;  ///< What stood for each "{name}" in the path.
  std::string body;

  const Request& request() const { return exchange->request(); }
  const access::Rights& rights() const { return request().caller.rights; }
  const std::string& id() const { return names.at("id"); }
};

/// One kind of answer that a route gives.
struct Content {
  std::string type;
  std::function<Json(Json& schemas)> schema;
};

struct Replies {
  std::vector<Content> contents;  ///< None for a 204.
  std::string about = "Success";
  Fields headers;  ///< What each holds.
};

inline const Replies no_content;

inline Replies bytes_of(std::string type) { return {{{std::move(type)}}}; }

template <class T>
Content json_content(Describe<T> describe) {
  return {"application/json", std::bind_front(schema_of<T>, describe)};
}

/// JSON that the settings write, by the named schema.
inline Replies settings_reply(const char* schema) {
  return {{{"application/json", [schema](Json&) { return JsonObject::reference(schema); }}}};
}

/// A WebSocket's text messages, as one named schema.
template <class... T>
Replies messages(const char* name, Describe<T>... describe) {
  const auto schema = [=](Json& schemas) {
    const Json kinds = Json::array({schema_of(describe, schemas)...});
    schemas[name]["oneOf"] = kinds;
    return JsonObject::reference(name);
  };
  return {{{"application/json", schema}}, "Each text message is one of these"};
}

template <class T>
Route upload(Route route, Read<T> read) {
  route.form = [read](Input& in) {
    T fields{};
    std::string file;
    in.read(Place::form, "file", file, {.required = true});
    read(in, fields);
  };
  return route;
}

inline std::unexpected<Error> not_your_camera() {
  return fail(Fault::forbidden, "this account is limited to other cameras");
}

}  // namespace watchword::server
