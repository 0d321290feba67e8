#include "audit/bill_of_materials.hpp"

#include <algorithm>
#include <cctype>

#include "base/embedded.hpp"
#include "plan/bundled.hpp"
#include "source/url.hpp"

namespace cairn {
namespace {

std::string package_url(const std::string& label) { return replace_all("pkg:generic/" + label, "+", "%2B"); }

/// Nothing for a source that a package client finds by name.
std::string download_location(const Source& source) {
  if (source.kind == Source::Kind::git) return "git+" + redact_urls(source.location) + "@" + source.commit;
  return redact_urls(source.kind == Source::Kind::url ? source.location : source.address);
}

/// The main source or, for a package without one, nothing. Alternatives with other checksums leave it open which
/// archive was built, so none of them is claimed.
const Source* certain_source(const Node& node) {
  const std::vector<Source>& sources = node.instructions.sources;
  const auto same = [&](const Source& source) { return source.sha256 == sources.front().sha256; };
  return !sources.empty() && std::ranges::all_of(sources, same) ? &sources.front() : nullptr;
}

StringMap build_facts(const Node& node) {
  if (node.action == Action::external) return {{"external", node.external_prefix}};
  StringMap facts = {{"hash", node.hash}, {"compiler", node.compiler.str()}, {"target", node.target}};
  if (!node.gpu_targets.empty()) facts["amdgpu_target"] = format_gpu_targets(node.gpu_targets);
  for (const auto& [name, values] : node.variants) facts["variant:" + name] = join(values, ",");
  if (!node.instructions.build.patches.empty()) facts["patches"] = join(node.instructions.build.patches, ",");
  const auto add_sources = [&](const std::string& name, const std::vector<Source>& sources) {
    Strings alternatives;
    for (const Source& source : sources) {
      alternatives.push_back(redact_urls(source.location) + " " +
                             (source.sha256.empty() ? source.commit : source.sha256));
    }
    if (!sources.empty()) facts[name] = join(alternatives, " or ");
  };
  add_sources("source", node.instructions.sources);
  for (const Resource& resource : node.instructions.resources)
    add_sources("resource:" + resource.name, resource.sources);
  return facts;
}

/// Identifiers joined by AND, OR and WITH. Other words would make the document invalid.
bool is_licence_expression(const std::string& text) {
  const Strings words = split(text, " ()");
  const auto fits = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '.' || c == '+'; };
  for (size_t i = 0; i < words.size(); ++i) {
    const bool joins = words[i] == "AND" || words[i] == "OR" || words[i] == "WITH";
    if (joins != (i % 2 == 1) || !std::ranges::all_of(words[i], fits)) return false;
  }
  return words.size() % 2 == 1 && !contains(text, "LicenseRef-");
}

Json cyclonedx_component(const Plan& plan, const Node& node) {
  Json component = {{"type", "library"},
                    {"bom-ref", node.hash},
                    {"name", node.name},
                    {"version", node.version.str()},
                    {"description", node.instructions.summary},
                    {"purl", package_url(node.label())}};
  if (const std::string& licence = node.instructions.license; is_licence_expression(licence)) {
    component["licenses"].push_back({{"expression", licence}});
  } else if (!licence.empty()) {
    component["licenses"].push_back({{"license", {{"name", licence}}}});
  }
  if (const Source* source = certain_source(node); source != nullptr && !download_location(*source).empty()) {
    Json reference = {{"type", "distribution"}, {"url", download_location(*source)}};
    if (!source->sha256.empty()) reference["hashes"].push_back({{"alg", "SHA-256"}, {"content", source->sha256}});
    component["externalReferences"].push_back(reference);
  }
  for (const auto& [name, value] : build_facts(node)) {
    component["properties"].push_back({{"name", "cairn:" + name}, {"value", value}});
  }
  for (const BundledLibrary& library : bundled_in(plan, node)) {
    Json inner = {{"type", "library"},
                  {"bom-ref", node.hash + "/" + library.name},
                  {"name", library.name},
                  {"purl", package_url(library.str())}};
    if (!library.version.empty()) inner["version"] = library.version;
    component["components"].push_back(inner);
  }
  return component;
}

std::string spdx_id(const Node& node) { return "SPDXRef-" + node.hash; }

Json spdx_references(const std::string& label) {
  return Json::array({{{"referenceCategory", "PACKAGE-MANAGER"},
                       {"referenceType", "purl"},
                       {"referenceLocator", package_url(label)}}});
}

Json spdx_package(const Node& node) {
  const Source* source = certain_source(node);
  const std::string location = source != nullptr ? download_location(*source) : "";
  const std::string& licence = node.instructions.license;
  Strings facts;
  for (const auto& [name, value] : build_facts(node)) facts.push_back(fmt::format("{}={}", name, value));
  Json package = {{"SPDXID", spdx_id(node)},
                  {"name", node.name},
                  {"versionInfo", node.version.str()},
                  {"summary", node.instructions.summary},
                  {"downloadLocation", location.empty() ? "NOASSERTION" : location},
                  {"filesAnalyzed", false},
                  {"licenseDeclared", is_licence_expression(licence) ? licence : "NOASSERTION"},
                  {"sourceInfo", join(facts, "; ")}};
  if (!licence.empty() && !is_licence_expression(licence)) package["licenseComments"] = licence;
  if (source != nullptr && !source->sha256.empty()) {
    package["checksums"].push_back({{"algorithm", "SHA256"}, {"checksumValue", source->sha256}});
  }
  package["externalRefs"] = spdx_references(node.label());
  return package;
}

Json spdx_bundled(const std::string& id, const BundledLibrary& library) {
  Json package = {{"SPDXID", id},
                  {"name", library.name},
                  {"downloadLocation", "NOASSERTION"},
                  {"filesAnalyzed", false},
                  {"externalRefs", spdx_references(library.str())}};
  if (!library.version.empty()) package["versionInfo"] = library.version;
  return package;
}

Json spdx_relationship(const std::string& from, const char* type, const std::string& to) {
  return {{"spdxElementId", from}, {"relationshipType", type}, {"relatedSpdxElement", to}};
}

}  // namespace

void keep_sources_used(Node& node, const Json& checksums) {
  const auto narrow = [&](const std::string& name, std::vector<Source>& sources) {
    const std::string used = checksums.value(name, "");
    if (used.empty() || std::ranges::count(sources, used, &Source::sha256) == 0) return;
    std::erase_if(sources, [&](const Source& source) { return source.sha256 != used; });
  };
  narrow("source", node.instructions.sources);
  for (Resource& resource : node.instructions.resources) narrow(resource.name, resource.sources);
}

Json cyclonedx_bill(const Plan& plan, const Node& root, const std::string& time) {
  const Nodes needed = plan.runtime_dependencies(root);
  Json components = Json::array();
  Json dependencies = Json::array();
  const auto add_edges = [&](const Node& node) {
    std::set<std::string> hashes;
    for (const Edge& edge : node.edges) hashes.insert(plan.at(edge.name).hash);
    dependencies.push_back({{"ref", node.hash}, {"dependsOn", hashes}});
  };
  add_edges(root);
  for (const Node* node : plan.all_dependencies(root)) {
    components.push_back(cyclonedx_component(plan, *node));
    components.back()["scope"] = std::ranges::count(needed, node) > 0 ? "required" : "excluded";
    add_edges(*node);
  }
  const Json tool = {{"type", "application"}, {"name", "cairn"}, {"version", cairn_version()}};
  return {{"bomFormat", "CycloneDX"},
          {"specVersion", "1.5"},
          {"version", 1},
          {"metadata",
           {{"timestamp", time},
            {"tools", {{"components", Json::array({tool})}}},
            {"component", cyclonedx_component(plan, root)}}},
          {"components", components},
          {"dependencies", dependencies}};
}

Json spdx_bill(const Plan& plan, const Node& root, const std::string& time) {
  Nodes nodes = plan.all_dependencies(root);
  nodes.insert(nodes.begin(), &root);
  Json packages = Json::array();
  Json relationships = Json::array({spdx_relationship("SPDXRef-DOCUMENT", "DESCRIBES", spdx_id(root))});
  for (const Node* node : nodes) {
    packages.push_back(spdx_package(*node));
    for (const BundledLibrary& library : bundled_in(plan, *node)) {
      // A library's name may hold characters that an identifier must not.
      const std::string id = fmt::format("{}-{}", spdx_id(*node), packages.size());
      packages.push_back(spdx_bundled(id, library));
      relationships.push_back(spdx_relationship(spdx_id(*node), "CONTAINS", id));
    }
    for (const Edge& edge : node->edges) {
      const std::string needed = spdx_id(plan.at(edge.name));
      relationships.push_back(edge.kind == Edge::Kind::build
                                  ? spdx_relationship(needed, "BUILD_DEPENDENCY_OF", spdx_id(*node))
                                  : spdx_relationship(spdx_id(*node), "DEPENDS_ON", needed));
    }
  }
  return {{"spdxVersion", "SPDX-2.3"},
          {"dataLicense", "CC0-1.0"},
          {"SPDXID", "SPDXRef-DOCUMENT"},
          {"name", root.label()},
          {"documentNamespace", fmt::format("https://spdx.org/spdxdocs/{}-{}", root.directory_name(), time)},
          {"creationInfo", {{"created", time}, {"creators", Strings{fmt::format("Tool: cairn-{}", cairn_version())}}}},
          {"packages", packages},
          {"relationships", relationships}};
}

}  // namespace cairn
