#pragma once

#include <nlohmann/json_fwd.hpp>

#include "access/account_list.hpp"

/// Reads and writes the JSON of the routes for sessions, users and tokens.
namespace watchword::server {

/// A JSON object that has no keys but these.
Result<nlohmann::json> object_body(std::string_view body, const std::vector<std::string>& keys);

/// Each of them must be there, and be text.
Result<> require_texts(const nlohmann::json& body, const std::vector<std::string>& keys);

/// `rights`, with the body's "role" and "cameras" where it has them.
Result<access::Rights> read_rights(const nlohmann::json& body, access::Rights rights);

/// From "label", "max_priority" and "requests_per_minute".
Result<access::Token> read_token(const nlohmann::json& body);

nlohmann::json describe_user(const std::string& name, const access::Rights& rights);
nlohmann::json describe_token(const access::User& user, const access::Token& token);

}  // namespace watchword::server
