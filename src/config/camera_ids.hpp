#pragma once

#include "config/layers.hpp"

namespace watchword::config {

/// Checks the file against its outline `before`, and gives a renamed camera its changes. Throws a Refusal.
void follow_file(Layers& layers, const Outline& before, Occasion occasion);

/// Gives each source on the command line the id that it had, and none an id that is saved for another host.
void follow_sources(Layers& layers);

}  // namespace watchword::config
