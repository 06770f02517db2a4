#include "access/certificate_pins.hpp"

#include <gmock/gmock.h>

#include "base/testing.hpp"
#include "store/database.hpp"

namespace watchword::access {
namespace {

class CertificatePinsTest : public ::testing::Test {
 protected:
  testing::TemporaryFolder folder;
  std::unique_ptr<store::Database> database = store::Database::open(folder.path()).value();
  CertificatePins pins{*database};
  Trust trust = pins.trust();
};

TEST_F(CertificatePinsTest, TheFirstHoldsForOtherProcessesToo) {
  EXPECT_TRUE(trust({"gate:322", "AA:01"}));
  EXPECT_THAT(trust({"gate:322", "BB:02"}).error().message, ::testing::HasSubstr("BB:02"));
  EXPECT_TRUE(trust({"yard:322", "BB:02"}));
  ASSERT_TRUE(pins.refresh());

  CertificatePins other(*database);
  ASSERT_TRUE(other.refresh());
  EXPECT_FALSE(other.trust()({"gate:322", "BB:02"}));
  EXPECT_TRUE(other.trust()({"gate:322", "AA:01"}));
}

TEST_F(CertificatePinsTest, OnlyWhatIsOfferedCanBeAcceptedAndItReplacesTheOld) {
  EXPECT_TRUE(trust({"gate:322", "AA:01"}));
  EXPECT_FALSE(pins.accept("BB:02"));
  EXPECT_FALSE(pins.accept(""));
  EXPECT_FALSE(trust({"gate:322", "BB:02"}));
  EXPECT_TRUE(pins.accept(" bb02\n"));
  EXPECT_TRUE(pins.accept("BB:02"));
  EXPECT_TRUE(trust({"gate:322", "BB:02"}));
  EXPECT_FALSE(trust({"gate:322", "AA:01"}));
}

TEST_F(CertificatePinsTest, AnAuthorityMayRenewButASelfSignedOneMayNotFollow) {
  EXPECT_TRUE(trust({"gate:322", "AA:01", true}));
  EXPECT_TRUE(trust({"gate:322", "BB:02", true}));
  EXPECT_FALSE(trust({"gate:322", "CC:03"}));
}

TEST_F(CertificatePinsTest, OfTwoFirstUsesTheOneThatIsStoredFirstHolds) {
  CertificatePins other(*database);
  EXPECT_TRUE(trust({"gate:322", "AA:01"}));
  ASSERT_TRUE(pins.refresh());
  EXPECT_TRUE(other.trust()({"gate:322", "BB:02"}));
  ASSERT_TRUE(other.refresh());
  EXPECT_FALSE(other.trust()({"gate:322", "BB:02"}));
}

}  // namespace
}  // namespace watchword::access
