#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/enum_names.hpp"
#include "base/text.hpp"

namespace cairn {

/// From best to worst.
enum class Verdict { unaffected, loses_feature, breaks };
inline Strings enum_names(Verdict) { return {"unaffected", "loses-feature", "breaks"}; }

struct Evidence {
  enum class Level { build, link, run };

  Level level = Level::build;
  bool measured = false;  ///< Read from installed files or kept logs; otherwise inferred from recipes.
  std::string text;
};

inline Strings enum_names(Evidence::Level) { return {"build", "link", "run"}; }

/// What a change does to one package or file.
struct ImpactItem {
  std::string name;
  Verdict verdict = Verdict::unaffected;
  bool rebuild = false;
  Strings lost;  ///< Capabilities, in their recipes' words.
  std::vector<Evidence> evidence;

  void measured(Evidence::Level level, std::string text) { evidence.push_back({level, true, std::move(text)}); }
  void inferred(Evidence::Level level, std::string text) { evidence.push_back({level, false, std::move(text)}); }
  void worsen(Verdict other) { verdict = std::max(verdict, other); }
};

/// A feature that a build was given or looked for, and does not have.
struct DeadFeature {
  std::string package;
  std::string text;
};

struct Impact {
  std::string target;  ///< The CPU target that was planned for; empty for a tree of files.
  Strings changes;     ///< What is different, in words.
  std::vector<ImpactItem> items;
  std::vector<DeadFeature> dead_features;
};

}  // namespace cairn
