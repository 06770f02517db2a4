#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace pugi {
struct xml_node_struct;
}

namespace watchword::onvif {

/// An element of a parsed document, which it keeps alive. Names are matched without their prefix, since cameras are
/// careless with namespaces. An element that is absent is false, and empty in every way.
class Xml {
 public:
  Xml() = default;

  /// The parent of the root element. False for what is not XML.
  static Xml parse(std::string_view text);

  explicit operator bool() const { return node_ != nullptr; }

  Xml operator[](std::string_view name) const;
  std::vector<Xml> all(std::string_view name) const;

  std::string text() const;
  /// Its children, written out.
  std::string inner_xml() const;
  std::string attribute(const char* name) const;
  std::optional<double> number() const;
  std::optional<double> number(const char* attribute_name) const;

 private:
  Xml(std::shared_ptr<const void> document, pugi::xml_node_struct* node)
      : document_(std::move(document)), node_(node) {}

  std::shared_ptr<const void> document_;
  pugi::xml_node_struct* node_ = nullptr;
};

/// <name>text</name>, with the text escaped.
std::string text_element(std::string_view name, std::string_view text);

/// True for UTF-8 that holds no control character, nor another that XML forbids.
bool is_plain_text(std::string_view text);

}  // namespace watchword::onvif
