#include "search/describer.hpp"

watchword::search::Describer::Describer(store::Database&, Signal<store::Entry>&, std::shared_ptr<sched::Ledger>) {}
