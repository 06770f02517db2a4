#pragma once

#include "access/certificate_pins.hpp"
#include "api/guard.hpp"
#include "api/router.hpp"

namespace watchword::api {

// `passwords` has one thread, which bounds the memory and the processor time that hashing takes.
void add_session_routes(Router& router, const Guard& guard, access::Accounts& accounts, sched::Executor& passwords);
void add_user_routes(Router& router, const Guard& guard, access::Accounts& accounts, sched::Executor& passwords);

void add_certificate_routes(Router& router, access::CertificatePins& certificates, sched::Executor& history);

}  // namespace watchword::api
