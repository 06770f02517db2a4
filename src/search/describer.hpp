#pragma once

#include "base/signal.hpp"
#include "sched/ledger.hpp"
#include "store/database.hpp"

namespace watchword::search {

class Describer {
 public:
  Describer(store::Database& database, Signal<store::Entry>& stored, std::shared_ptr<sched::Ledger> ledger);
};

}  // namespace watchword::search
