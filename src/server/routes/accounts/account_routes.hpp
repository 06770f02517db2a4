#pragma once

#include "access/certificate_pins.hpp"
#include "server/routes/guard.hpp"
#include "server/routes/router.hpp"

namespace watchword::server {

// `passwords` has one thread, which bounds the memory and the processor time that hashing takes.
void add_session_routes(Router& router, const Guard& guard, access::Accounts& accounts, sched::Executor& passwords);
void add_user_routes(Router& router, const Guard& guard, access::Accounts& accounts, sched::Executor& passwords);

void add_certificate_routes(Router& router, access::CertificatePins& certificates, sched::Executor& history);

}  // namespace watchword::server
