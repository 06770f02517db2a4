#pragma once

// For alerts/service_test.cpp alone.
#include "base/test_server.hpp"
