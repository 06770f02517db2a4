#include "server/routes/evidence/share_links.hpp"

#include "base/text.hpp"

namespace watchword::server {

Result<store::Share> ShareLinks::find(const std::string& secret) const {
  auto share = table_.find(sha256(secret));
  if (share ? has_ended(*share) : share.error().fault == Fault::not_found)
    return fail(Fault::not_found, "this link has expired, was revoked, or is not whole");
  // The cause may name the database, which is no stranger's business.
  if (!share) return fail(Fault::unavailable, "this video cannot be shown just now; try again in a few minutes");
  return share;
}

Result<std::vector<store::Share>> ShareLinks::in_force() const {
  return table_.all().transform([&](std::vector<store::Share> shares) {
    std::erase_if(shares, std::bind_front(&ShareLinks::has_ended, this));
    return shares;
  });
}

bool ShareLinks::has_ended(const store::Share& share) const {
  if (share.expires <= utc_now()) return true;
  if (share.maker.empty()) return false;
  const auto accounts = accounts_.snapshot();
  const access::User* user = accounts->list.find(share.maker);
  return user == nullptr || user->id != share.account || !user->rights.is_admin() || !user->rights.sees(share.camera);
}

void ShareLinks::sweep() const {
  for (const store::Share& share : table_.all().value_or(std::vector<store::Share>())) {
    // Its maker's account may be newer than this node's copy of the accounts.
    if (has_ended(share) && accounts_.refresh() && has_ended(share)) std::ignore = table_.remove(share.id);
  }
}

}  // namespace watchword::server
