#include "camera/onvif/xml.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <pugixml.hpp>
#include <sstream>

#include "base/format.hpp"
#include "base/text.hpp"

namespace watchword::onvif {
namespace {

bool is_named(const pugi::xml_node& node, std::string_view name) {
  const std::string_view whole = node.name();
  return whole.substr(whole.find(':') + 1) == name;
}

std::optional<double> finite_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const char* end = std::to_address(text.end());
  const auto parsed = std::from_chars(std::to_address(text.begin()), end, value);
  return parsed.ec == std::errc() && parsed.ptr == end && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

}  // namespace

Xml Xml::parse(std::string_view text) {
  const auto document = std::make_shared<pugi::xml_document>();
  // Some cameras declare UTF-16 and send UTF-8. pugixml expands no entity that a document defines.
  if (!document->load_buffer(std::to_address(text.begin()), text.size(), pugi::parse_default, pugi::encoding_utf8)) {
    return {};
  }
  return {document, document->internal_object()};
}

Xml Xml::operator[](std::string_view name) const {
  const auto found = pugi::xml_node(node_).find_child([name](const auto& child) { return is_named(child, name); });
  return {document_, found.internal_object()};
}

std::vector<Xml> Xml::all(std::string_view name) const {
  std::vector<Xml> found;
  for (const pugi::xml_node& child : pugi::xml_node(node_).children()) {
    if (is_named(child, name)) found.push_back({document_, child.internal_object()});
  }
  return found;
}

std::string Xml::text() const { return std::string(trim(pugi::xml_node(node_).child_value())); }

std::string Xml::inner_xml() const {
  std::ostringstream written;
  for (const pugi::xml_node& child : pugi::xml_node(node_).children()) {
    pugi::xml_document alone;
    pugi::xml_node copy = alone.append_copy(child);
    // Its prefixes may be declared further up.
    for (pugi::xml_node above(node_); !above.empty(); above = above.parent()) {
      for (const pugi::xml_attribute& each : above.attributes()) {
        if (std::string_view(each.name()).starts_with("xmlns:") && copy.attribute(each.name()).empty())
          copy.append_copy(each);
      }
    }
    copy.print(written, "", pugi::format_raw);
  }
  return written.str();
}

std::string Xml::attribute(const char* name) const { return pugi::xml_node(node_).attribute(name).value(); }

std::optional<double> Xml::number() const { return finite_number(text()); }

std::optional<double> Xml::number(const char* attribute_name) const {
  return finite_number(trim(attribute(attribute_name)));
}

std::string text_element(std::string_view name, std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    escaped += letter == '&' ? "&amp;" : letter == '<' ? "&lt;" : letter == '>' ? "&gt;" : std::string(1, letter);
  }
  return formatted("<{0}>{1}</{0}>", name, escaped);
}

bool is_plain_text(std::string_view text) {
  return is_utf8(text) && std::ranges::none_of(text, [](unsigned char letter) { return letter < ' '; }) &&
         !text.contains("\uFFFE") && !text.contains("\uFFFF");
}

}  // namespace watchword::onvif
