#pragma once

#include <gtest/gtest.h>

#include "plan/description.hpp"
#include "recipe/catalog.hpp"
#include "solve/solve.hpp"
#include "support/catalog.hpp"
#include "support/workspace.hpp"

namespace cairn {

/// A zen3 host with gcc 12, no GPU and an empty store, on which tests plan from recipes that they write.
class Planning : public testing::Test {
 protected:
  Planning() {
    site.host.cpu_target = "zen3";
    add_compiler("gcc", "12.2.0");
  }

  /// `body` starts on line 1. A version may be followed by further keys, as in `2.0\nuntested = true`.
  void recipe(const std::string& name, const std::string& body = "", const Strings& versions = {"1.0"}) {
    // Top-level keys have to come before the first table.
    const size_t tables = body.starts_with('[') ? 0 : std::min(body.find("\n["), body.size());
    std::string text =
        body.substr(0, tables) + "\nsummary = \"A package\"" + (tables == 0 ? "\n" : "") + body.substr(tables);
    if (!contains(body, "[build]")) text += "\n[build]\nsystem = \"make\"";
    for (const std::string& version : versions) {
      const size_t end = std::min(version.find('\n'), version.size());
      text +=
          fmt::format("\n[[versions]]\nversion = \"{}\"{}\nsources = [{{ url = \"file:///{}.tar\", sha256 = \"{}\" }}]",
                      version.substr(0, end), version.substr(end), name, std::string(64, 'a'));
    }
    texts[name] = text + "\n";
  }

  void add_compiler(const std::string& name, const std::string& version) {
    const fs::path bin = "/opt/" + name + "-" + version;
    site.compilers.push_back({.name = name, .version = Version::parse(version), .cc = bin / "cc", .cxx = bin / "c++"});
  }

  static Spec site_spec(const std::string& text, int line = 1) { return parse_spec(text, {"site.toml", line}); }

  void external(const std::string& text, const std::string& prefix) {
    const Spec spec = site_spec(text);
    site.packages[spec.root.name].externals.push_back({spec, prefix});
  }

  std::variant<Plan, Conflict> attempt(const std::string& specs) {
    request.specs = parse_specs(specs, {"command line"});
    return solve(request, catalog_from(texts), site);
  }

  Plan plan(const std::string& specs) {
    auto result = attempt(specs);
    if (const Conflict* conflict = std::get_if<Conflict>(&result)) throw conflict->error();
    return std::get<Plan>(std::move(result));
  }

  /// Every node with its version and variants, dependencies first.
  std::string chosen(const std::string& specs) {
    return each_node(specs, [](const Node& node) { return spec_text_of(node); });
  }

  /// Every node with its compiler and CPU target.
  std::string toolchains(const std::string& specs) {
    return each_node(specs, [](const Node& node) { return node.name + "%" + node.compiler.str() + " " + node.target; });
  }

  template <typename Describe>
  std::string each_node(const std::string& specs, Describe describe) {
    Strings parts;
    for (const Node& node : plan(specs).nodes) parts.push_back(describe(node));
    return join(parts, ", ");
  }

  std::string refusal(const std::string& specs) {
    return error_from([&] { plan(specs); });
  }

  StringMap texts;
  Site site;
  Request request;
};

}  // namespace cairn
