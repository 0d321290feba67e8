#pragma once

#include <set>
#include <string>
#include <string_view>

#include "base/json.hpp"
#include "plan/deployment.hpp"

namespace cairn {

/// A document that holds all that building needs.
Json plan_to_json(const Plan& plan);
/// Refuses names, versions and hashes that are unfit for a path, and a graph that is not whole and in order.
Plan plan_from_json(const Json& document);

Json publication_to_json(const Publication& publication);
Publication publication_from_json(const Json& json);

/// The text of a lock file.
std::string lock_text(const Plan& plan);
/// A plain deployment is written as its plan. Any other has format 3, which lists plans and their publications.
std::string lock_text(const Deployment& deployment);
/// Also refuses a node whose hash no longer fits its content. `origin` names the file in errors.
Deployment parse_deployment(std::string_view text, const std::string& origin);
/// Likewise, for a file that has to hold one plan.
Plan parse_lock(std::string_view text, const std::string& origin);

/// Booleans as true and false, and other variants as a list if `lists` names them, else as a string.
Json variants_to_json(const Variants& variants, const std::set<std::string>& lists);
Variants variants_from_json(const Json& json);

}  // namespace cairn
