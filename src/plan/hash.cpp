#include "plan/hash.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "plan/placeholders.hpp"
#include "recipe/instructions_json.hpp"

namespace cairn {
namespace {

constexpr std::string_view base32_digits = "abcdefghijklmnopqrstuvwxyz234567";

std::string one_line(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

/// Values are written as JSON, so that no text can pass for another line.
void record_fact(Strings& record, const std::string& key, const Json& value) {
  record.push_back(key + " " + one_line(value));
}

void record_members(Strings& record, const Json& object, const std::string& prefix = "") {
  for (const auto& member : object.items()) {
    if (!member.value().is_object()) {
      record_fact(record, prefix + member.key(), member.value());
    } else {
      record_members(record, member.value(), prefix + member.key() + ".");
    }
  }
}

void record_toolchain(Strings& record, const Node& node) {
  const Compiler& compiler = node.compiler;
  record_fact(record, "compiler", {compiler.str(), compiler.cc.string(), compiler.cxx.string()});
  if (node.instructions.build.fortran) record_fact(record, "compiler.fc", compiler.fc.string());
  record_members(record, Json(compiler.flags), "compiler.");
  record_fact(record, "target", {node.target, node.target_flags});
  record_members(record, Json(node.flags), "flags.");
  if (!node.gpu_targets.empty()) record_fact(record, "amdgpu_target", format_gpu_targets(node.gpu_targets));
  if (!node.test_targets.empty()) record_fact(record, "test_target", format_gpu_targets(node.test_targets));
}

/// A package in the store has passed its proofs, so other proofs make another package. Their prose does not.
Json audit_terms_of(const Instructions& instructions) {
  if (instructions.proofs.empty() && instructions.waivers.empty()) return Json::object();
  Instructions terms{.proofs = instructions.proofs, .waivers = instructions.waivers};
  for (Proof& proof : terms.proofs) proof.means.clear();
  for (Waiver& waiver : terms.waivers) waiver.reason.clear();
  return instructions_to_json(terms);
}

/// Whether a line that every record has already decides this placeholder's value. Any other gets a line of its own, so
/// a new placeholder cannot be forgotten. Paths in the store and in the stage have no value here.
bool is_covered(const std::string& name, const Node& node) {
  if (name.starts_with("version") || name.starts_with("variant:")) return true;
  if (node.action == Action::external) return false;
  return name == "cc" || name == "cxx" || (name == "fc" && node.instructions.build.fortran) ||
         name.starts_with("test_target") || (name.starts_with("amdgpu_target") && node.instructions.device_code);
}

void record_merged_rules(Strings& record, const Plan& plan, const Node& node) {
  Nodes merged = plan.runtime_closure(node);
  std::ranges::sort(merged, {}, &Node::name);
  for (const Node* part : merged) {
    record_members(record, instructions_to_json({.stack = part->instructions.stack}), "merges." + part->name + ".");
    // A merged prefix is laid out for its own GPU targets, not for the plan's.
    for (const auto& [name, value] : uncovered_placeholders(plan, *part, {.stack = part->instructions.stack})) {
      if (!name.starts_with("amdgpu_target"))
        record_fact(record, fmt::format("merges.{}.{{{}}}", part->name, name), value);
    }
  }
}

}  // namespace

StringMap uncovered_placeholders(const Plan& plan, const Node& node, const Instructions& part) {
  std::set<std::string> names = placeholders_used_by(part);
  std::erase_if(names, [&](const std::string& name) { return is_covered(name, node); });
  StringMap values;
  if (names.empty() || plan.format == 1) return values;
  const Placeholders placeholders(plan, node, {});
  for (const std::string& name : names) {
    if (const auto value = placeholders.value(name)) values[name] = *value;
  }
  return values;
}

Strings hash_record(const Plan& plan, const Node& node) {
  Strings record = {"cairn-package 1"};
  record_fact(record, "package", node.label());
  record_members(record, Json(node.variants), "variant.");
  if (node.action == Action::external) {
    record_fact(record, "external", node.external_prefix.string());
    record_members(record, Json(node.instructions.exports), "exports.");
    record_members(record, Json(node.instructions.environment), "environment.");
    return record;
  }

  record_toolchain(record, node);
  record_members(record, hashed_instructions(node.instructions));
  record_members(record, audit_terms_of(node.instructions));
  const Instructions& all = node.instructions;
  const Instructions used{.sources = all.sources, .resources = all.resources, .build = all.build, .proofs = all.proofs};
  for (const auto& [name, value] : uncovered_placeholders(plan, node, used))
    record_fact(record, "{" + name + "}", value);
  if (node.instructions.build.system == BuildSystem::merge) record_merged_rules(record, plan, node);
  std::vector<Edge> edges = node.edges;
  std::ranges::sort(edges, {}, &Edge::name);
  for (const Edge& edge : edges) {
    record_fact(record, "depends." + edge.name, {name_of(edge.kind), plan.at(edge.name).hash});
  }
  return record;
}

std::string hash_of(const Strings& record) {
  const std::string hexadecimal = sha256_of_text(join(record, "\n"));
  std::string hash;
  // Five hexadecimal digits are four of base 32.
  for (size_t start = 0; hash.size() < hash_length; start += 5) {
    const unsigned long bits = std::stoul(hexadecimal.substr(start, 5), nullptr, 16);
    for (const unsigned shift : {15U, 10U, 5U, 0U}) hash += base32_digits[(bits >> shift) & 31U];
  }
  return hash;
}

bool is_hash(std::string_view text) {
  return text.size() == hash_length && text.find_first_not_of(base32_digits) == std::string_view::npos;
}

void assign_hashes(Plan& plan) {
  for (Node& node : plan.nodes) node.hash = hash_of(hash_record(plan, node));
}

}  // namespace cairn
