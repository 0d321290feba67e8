#include "plan/lock_file.hpp"

#include <algorithm>
#include <cctype>

#include "base/hash.hpp"
#include "plan/hash.hpp"
#include "recipe/instructions_json.hpp"

namespace cairn {
namespace {

constexpr int deployment_format = 3;

Json compiler_json(const Compiler& compiler) {
  return {{"name", compiler.name},
          {"version", compiler.version.str()},
          {"cc", compiler.cc.string()},
          {"cxx", compiler.cxx.string()},
          {"fc", compiler.fc.string()},
          {"flags", compiler.flags},
          {"gcc_install_dir", compiler.gcc_install_dir.string()}};
}

Json locked_node_json(const Node& node) {
  Json edges = Json::array();
  for (const Edge& edge : node.edges) {
    edges.push_back({{"name", edge.name}, {"kind", name_of(edge.kind)}, {"virtual", edge.virtual_name}});
  }
  Json json = {{"name", node.name},
               {"version", node.version.str()},
               {"hash", node.hash},
               {"variants", variants_to_json(node.variants, node.list_variants)},
               {"compiler", compiler_json(node.compiler)},
               {"target", node.target},
               {"target_flags", node.target_flags},
               {"flags", node.flags},
               {"amdgpu_target", format_gpu_targets(node.gpu_targets)},
               {"test_target", format_gpu_targets(node.test_targets)},
               {"depends", edges},
               {"untested", node.untested},
               {"instructions", instructions_to_json(node.instructions)}};
  if (node.action == Action::external) json["prefix"] = node.external_prefix.string();
  return json;
}

std::string text_at(const Json& json, const char* key) { return json.at(key).get<std::string>(); }

/// Names and versions become parts of paths.
std::string path_part_at(const Json& json, const char* key) {
  std::string text = text_at(json, key);
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) || c == '_' || c == '-' || c == '.'; };
  if (text.empty() || text[0] == '.' || text[0] == '-' || !std::ranges::all_of(text, is_plain)) {
    throw malformed("'{}' cannot be a package's {}", text, key);
  }
  return text;
}

GpuTargets gpu_targets_at(const Json& json, const char* key) {
  const std::string list = text_at(json, key);
  return list.empty() ? GpuTargets{} : parse_gpu_targets(list);
}

Compiler locked_compiler(const Json& json) {
  Compiler compiler{.name = text_at(json, "name"),
                    .version = Version::parse(text_at(json, "version")),
                    .cc = text_at(json, "cc"),
                    .cxx = text_at(json, "cxx"),
                    .fc = text_at(json, "fc"),
                    .flags = json.at("flags").get<StringMap>()};
  compiler.gcc_install_dir = text_at(json, "gcc_install_dir");
  return compiler;
}

Edge locked_edge(const Json& json) {
  if (const auto kind = enum_named<DependencyKind>(text_at(json, "kind"))) {
    return {text_at(json, "name"), *kind, text_at(json, "virtual")};
  }
  throw malformed("'{}' is no kind of dependency", text_at(json, "kind"));
}

Node locked_node(const Json& json) {
  Node node{.name = path_part_at(json, "name"),
            .version = Version::parse(path_part_at(json, "version")),
            .hash = text_at(json, "hash"),
            .variants = variants_from_json(json.at("variants")),
            .compiler = locked_compiler(json.at("compiler")),
            .target = text_at(json, "target"),
            .flags = json.at("flags").get<StringMap>(),
            .target_flags = text_at(json, "target_flags"),
            .gpu_targets = gpu_targets_at(json, "amdgpu_target"),
            .test_targets = gpu_targets_at(json, "test_target"),
            .instructions = instructions_from_json(json.at("instructions")),
            .untested = json.at("untested").get<bool>()};
  if (!is_hash(node.hash)) throw malformed("'{}' cannot be a package's hash", node.hash);
  if (json.contains("prefix")) {
    node.action = Action::external;
    node.external_prefix = text_at(json, "prefix");
  }
  for (const auto& variant : json.at("variants").items()) {
    if (variant.value().is_array()) node.list_variants.insert(variant.key());
  }
  for (const Json& edge : json.at("depends")) node.edges.push_back(locked_edge(edge));
  return node;
}

void require_whole_graph(const Plan& plan) {
  std::set<std::string> seen;
  for (const Node& node : plan.nodes) {
    for (const Edge& edge : node.edges) {
      if (!seen.contains(edge.name))
        throw malformed("{} needs {}, which is not listed before it", node.name, edge.name);
    }
    if (!seen.insert(node.name).second) throw malformed("{} is listed twice", node.name);
  }
  if (plan.roots.empty()) throw malformed("the plan has no root");
  for (const std::string& root : plan.roots) {
    if (!seen.contains(root)) throw malformed("the root {} is not among the packages", root);
  }
}

/// Covers what no package's hash does, such as module rules. It does not change with line ends or the order of keys.
std::string checksum_of(const Json& document) {
  nlohmann::json sorted = nlohmann::json::parse(json_text(document));
  sorted.erase("checksum");
  return sha256_of_text(sorted.dump());
}

Error edited(const std::string& finding) {
  return malformed("{}, so it has been edited", finding)
      .with_hint("change the request or the recipe, and write the lock file again with 'cairn plan SPEC --lock FILE'");
}

std::string text_with_checksum(Json document) {
  document["checksum"] = checksum_of(document);
  return json_text(document);
}

Plan verified_plan(const Json& document) {
  Plan plan = plan_from_json(document);
  if (plan.format > newest_plan_format) throw malformed("a plan cannot have format {}", plan.format);
  for (const Node& node : plan.nodes) {
    if (hash_of(hash_record(plan, node)) != node.hash)
      throw edited("the entry for " + node.label() + " does not match its hash");
  }
  return plan;
}

Deployment verified_deployment(const Json& document) {
  const int format = document.at("format").get<int>();
  Deployment deployment;
  if (format < deployment_format) {
    deployment.push_back({verified_plan(document)});
  } else {
    for (const Json& part : document.at("plans"))
      deployment.push_back({verified_plan(part.at("plan")), publication_from_json(part)});
  }
  if (deployment.empty()) throw malformed("the file holds no plan");
  const bool has_checksum = format > 1 || document.contains("checksum");
  if (has_checksum && document.at("checksum") != checksum_of(document))
    throw edited("the file does not match its checksum");
  return deployment;
}

}  // namespace

Json variants_to_json(const Variants& variants, const std::set<std::string>& lists) {
  Json json = Json::object();
  for (const auto& [name, values] : variants) {
    if (lists.contains(name) || values.size() != 1) {
      json[name] = values;
    } else if (values.contains("true") || values.contains("false")) {
      json[name] = values.contains("true");
    } else {
      json[name] = *values.begin();
    }
  }
  return json;
}

Variants variants_from_json(const Json& json) {
  Variants variants;
  for (const auto& variant : json.items()) {
    const Json& value = variant.value();
    variants[variant.key()] =
        value.is_array() ? value.get<Values>() : Values{value.is_boolean() ? value.dump() : value.get<std::string>()};
  }
  return variants;
}

Json plan_to_json(const Plan& plan) {
  Json nodes = Json::array();
  for (const Node& node : plan.nodes) nodes.push_back(locked_node_json(node));
  return {{"format", plan.format},
          {"roots", plan.roots},
          {"amdgpu_target", format_gpu_targets(plan.gpu_targets)},
          {"notes", plan.notes},
          {"nodes", std::move(nodes)}};
}

Plan plan_from_json(const Json& document) {
  Plan plan{.roots = document.at("roots").get<Strings>(),
            .gpu_targets = gpu_targets_at(document, "amdgpu_target"),
            .format = document.at("format").get<int>(),
            .notes = document.at("notes").get<Strings>()};
  for (const Json& node : document.at("nodes")) plan.nodes.push_back(locked_node(node));
  require_whole_graph(plan);
  return plan;
}

Json publication_to_json(const Publication& publication) {
  return {{"partition", publication.partition.name},
          {"spec", publication.partition.spec.str()},
          {"suffixes", publication.suffixes},
          {"alternatives", publication.alternatives}};
}

Publication publication_from_json(const Json& json) {
  Publication publication{.suffixes = json.at("suffixes").get<StringMap>(),
                          .alternatives = json.at("alternatives").get<Strings>()};
  if (const std::string name = text_at(json, "partition"); !name.empty())
    publication.partition = Partition::parse(name, text_at(json, "spec"), {});
  for (auto& [root, suffix] : publication.suffixes) suffix = checked_suffix(suffix);
  return publication;
}

std::string lock_text(const Plan& plan) { return text_with_checksum(plan_to_json(plan)); }

std::string lock_text(const Deployment& deployment) {
  if (is_plain(deployment)) return lock_text(deployment.front().plan);
  Json parts = Json::array();
  for (const auto& [plan, publication] : deployment) {
    parts.push_back(publication_to_json(publication));
    parts.back()["plan"] = plan_to_json(plan);
  }
  return text_with_checksum({{"format", deployment_format}, {"plans", std::move(parts)}});
}

Deployment parse_deployment(std::string_view text, const std::string& origin) {
  return decode_document(text, origin, verified_deployment, deployment_format);
}

Plan parse_lock(std::string_view text, const std::string& origin) {
  return only_plan_of(parse_deployment(text, origin));
}

}  // namespace cairn
