#include "plan/hash.hpp"

#include <algorithm>

#include "base/hash.hpp"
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

void record_merged_rules(Strings& record, const Plan& plan, const Node& node) {
  Nodes merged = plan.runtime_dependencies(node);
  merged.push_back(&node);
  std::ranges::sort(merged, {}, &Node::name);
  for (const Node* part : merged) {
    record_members(record, instructions_to_json({.stack = part->instructions.stack}), "merges." + part->name + ".");
  }
}

}  // namespace

Strings hash_record(const Plan& plan, const Node& node) {
  Strings record = {"cairn-package 1"};
  record_fact(record, "package", node.label());
  record_members(record, Json(node.variants), "variant.");
  if (node.action == Action::external) {
    record_fact(record, "external", node.external_prefix.string());
    return record;
  }

  record_toolchain(record, node);
  record_members(record, hashed_instructions(node.instructions));
  record_members(record, audit_terms_of(node.instructions));
  if (node.instructions.build.system == "merge") record_merged_rules(record, plan, node);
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
