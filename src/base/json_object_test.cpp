#include "base/json_object.hpp"

#include <gmock/gmock.h>

namespace watchword {
namespace {

struct Parcel {
  int weight = 0;
  std::string note;
};

struct Pile {
  std::vector<Parcel> parcels;
  std::optional<Parcel> newest;
};

void describe_parcel(JsonObject& out, const Parcel& parcel) {
  out.name("Parcel");
  out.add("weight", parcel.weight, "Grams");
  out.add_if(!parcel.note.empty(), "note", parcel.note);
}

void describe_pile(JsonObject& out, const Pile& pile) {
  out.add("parcels", pile.parcels, describe_parcel);
  out.add("newest", pile.newest, describe_parcel);
}

TEST(JsonObject, WritesAValue) {
  EXPECT_EQ(json_text(to_json(Pile{{{5, "\xFF"}, {7}}}, describe_pile)),
            "{\"newest\":null,\"parcels\":[{\"note\":\"\uFFFD\",\"weight\":5},{\"weight\":7}]}");
}

TEST(JsonObject, TheSchemaNamesWhatAnEmptyValueLacks) {
  Json schemas;
  EXPECT_EQ(schema_of(describe_pile, schemas), Json::parse(R"({
    "type": "object", "required": ["parcels", "newest"],
    "properties": {"parcels": {"type": "array", "items": {"$ref": "#/components/schemas/Parcel"}},
                   "newest": {"oneOf": [{"$ref": "#/components/schemas/Parcel"}, {"type": "null"}]}}})"));
  EXPECT_EQ(schemas["Parcel"], Json::parse(R"({
    "type": "object", "required": ["weight"],
    "properties": {"weight": {"type": "integer", "description": "Grams"}, "note": {"type": "string"}}})"));
}

}  // namespace
}  // namespace watchword
