#include "recipe/instruction_tables.hpp"

#include <algorithm>
#include <cmath>

#include "recipe/source_table.hpp"
#include "recipe/tool.hpp"

namespace cairn {
namespace {

void merge_build_system(const TomlValue& value, Build& build) {
  const std::string name = lower(trim(value.string()));
  build.system = enum_named<BuildSystem>(name).value_or(BuildSystem::none);
  if (build.system != BuildSystem::none) return;
  Strings systems = enum_names(build.system);
  std::erase(systems, "");
  const std::string nearest = suggestion(name, systems);
  throw malformed("unknown build system '{}'", value.string())
      .at(value.place())
      .with_hint(nearest.empty() ? "the systems are " + join(systems, ", ") : nearest);
}

PrecompileRule read_precompile_table(const TomlValue& table) {
  table.allow_only({"sources", "headers"});
  return {table.at("sources").strings(), table.at("headers").strings()};
}

std::string read_tool(const TomlValue& value) try {
  return Tool::parse(value.string()).str();
} catch (const Error& error) {
  throw error.at(value.place());
}

void merge_build_table(const TomlValue& table, Build& build) {
  table.allow_only({"system", "args", "subdir", "in_source", "fortran", "tools", "patches", "env", "prepare", "finish",
                    "copy", "precompile"});
  if (const TomlValue* system = table.find("system")) merge_build_system(*system, build);
  if (const TomlValue* subdir = table.find("subdir")) build.subdir = read_inner_path(*subdir);
  table.read("args", build.args);
  table.read("in_source", build.in_source);
  table.read("fortran", build.fortran);
  for (const TomlValue& tool : table.list_at("tools")) build.tools.push_back(read_tool(tool));
  table.read("patches", build.patches);
  table.read("env", build.env);
  table.read("copy", build.copy);
  read_steps(table, "prepare", build.prepare);
  read_steps(table, "finish", build.finish);
  for (const TomlValue& rule : table.list_at("precompile")) build.precompile.push_back(read_precompile_table(rule));
}

void merge_resource_table(const TomlValue& table, std::vector<Resource>& resources) {
  table.allow_only({"name", "sources"});
  const TomlValue& name = table.at("name");
  Resource resource{read_inner_path(name), read_sources(table.at("sources"))};
  if (resource.name.empty() || contains(resource.name, "/")) {
    throw malformed("a resource's name must be one word, but is '{}'", name.string()).at(name.place());
  }
  if (resource.sources.empty()) throw malformed("the resource '{}' has no source", resource.name).at(table.place());
  std::erase_if(resources, [&](const Resource& earlier) { return earlier.name == resource.name; });
  resources.push_back(std::move(resource));
}

Proof read_proof_table(const TomlValue& table) {
  table.allow_only(
      {"file", "contains", "symbol", "needs", "command", "prints", "load", "absent", "exclusive", "means"});
  Proof proof;
  table.read("file", proof.file);
  table.read("contains", proof.contains);
  table.read("symbol", proof.symbol);
  table.read("needs", proof.needs);
  table.read("command", proof.command);
  table.read("prints", proof.prints);
  table.read("load", proof.load);
  table.read("absent", proof.absent);
  table.read("exclusive", proof.exclusive);
  table.read("means", proof.means);
  if (int{!proof.file.empty()} + int{!proof.command.empty()} + int{!proof.load.empty()} != 1) {
    throw malformed("a proof needs exactly one of file, command and load").at(table.place());
  }
  for (const char* key : {"contains", "symbol", "needs"}) {
    if (table.find(key) && proof.file.empty()) throw malformed("'{}' goes with 'file'", key).at(table.place());
  }
  if (table.find("prints") && proof.command.empty()) throw malformed("'prints' goes with 'command'").at(table.place());
  return proof;
}

Waiver read_waiver_table(const TomlValue& table) {
  table.allow_only({"check", "match", "reason"});
  Waiver waiver{.check = table.at("check").string(), .reason = table.at("reason").string()};
  table.read("match", waiver.match);
  return waiver;
}

void merge_stack_table(const TomlValue& table, StackRules& stack) {
  table.allow_only({"into", "only", "omit", "copy", "whole", "links", "files", "scripts"});
  if (const TomlValue* into = table.find("into")) stack.into = read_inner_path(*into);
  table.read("only", stack.only);
  table.read("omit", stack.omit);
  table.read("copy", stack.copy);
  table.read("whole", stack.whole);
  table.read("links", stack.links);
  table.read("files", stack.files);
  table.read("scripts", stack.scripts);
}

void merge_module_table(const TomlValue& table, ModuleRules& rules) {
  table.allow_only({"set", "prepend", "loads", "family"});
  table.read("set", rules.set);
  table.read("prepend", rules.prepend);
  table.read("loads", rules.loads);
  table.read("family", rules.family);
}

SelfCheck read_self_check_table(const TomlValue& table) {
  table.allow_only({"name", "files", "build", "run"});
  SelfCheck check{.name = table.at("name").string()};
  table.read("files", check.files);
  read_steps(table, "build", check.build);
  table.read("run", check.run);
  if (check.build.empty() && check.run.empty()) {
    throw malformed("the check '{}' needs 'build' or 'run'", check.name).at(table.place());
  }
  return check;
}

void merge_gpu_table(const TomlValue& table, GpuSupport& gpu) {
  table.allow_only({"llvm", "supported", "unsupported", "upstream", "features", "generic", "tests"});
  if (table.find("llvm")) table.read("llvm", gpu.llvm.emplace());
  table.read("supported", gpu.supported);
  table.read("unsupported", gpu.unsupported);
  if (const TomlValue* upstream = table.find("upstream")) {
    gpu.upstream = upstream->is_list() ? join(upstream->strings(), ",") : upstream->string();
  }
  table.read("features", gpu.features);
  table.read("generic", gpu.generic);
  table.read("tests", gpu.tests);
}

void merge_cost_table(const TomlValue& table, Cost& cost) {
  table.allow_only({"cpu_seconds", "serial_seconds", "compile_mb", "link_mb", "stage_mb", "install_mb", "inodes",
                    "target_cpu_seconds", "target_link_mb", "target_code_mb"});
  for (const TomlValue& figure : table.entries()) {
    if (std::isfinite(figure.number()) && figure.number() >= 0) continue;
    throw malformed("'{}' must be a finite number, zero or above", figure.key()).at(figure.place());
  }
  table.read("cpu_seconds", cost.cpu_seconds);
  table.read("serial_seconds", cost.serial_seconds);
  table.read("compile_mb", cost.compile_mb);
  table.read("link_mb", cost.link_mb);
  table.read("stage_mb", cost.stage_mb);
  table.read("install_mb", cost.install_mb);
  table.read("inodes", cost.inodes);
  table.read("target_cpu_seconds", cost.target_cpu_seconds);
  table.read("target_link_mb", cost.target_link_mb);
  table.read("target_code_mb", cost.target_code_mb);
}

}  // namespace

void merge_instructions(const TomlValue& table, Instructions& into) {
  table.read("notice", into.notice);
  table.read("device_code", into.device_code);
  if (const TomlValue* sources = table.find("sources")) into.sources = read_sources(*sources);
  for (const TomlValue& resource : table.list_at("resources")) merge_resource_table(resource, into.resources);
  if (const TomlValue* build = table.find("build")) merge_build_table(*build, into.build);
  read_proofs(table, into.proofs);
  for (const TomlValue& waiver : table.list_at("waive")) into.waivers.push_back(read_waiver_table(waiver));
  if (const TomlValue* stack = table.find("stack")) merge_stack_table(*stack, into.stack);
  if (const TomlValue* rules = table.find("module")) merge_module_table(*rules, into.module);
  for (const TomlValue& check : table.list_at("checks")) into.checks.push_back(read_self_check_table(check));
  if (const TomlValue* gpu = table.find("gpu")) merge_gpu_table(*gpu, into.gpu);
  if (const TomlValue* cost = table.find("cost")) merge_cost_table(*cost, into.cost);
}

void read_proofs(const TomlValue& table, std::vector<Proof>& into) {
  for (const TomlValue& proof : table.list_at("proof")) into.push_back(read_proof_table(proof));
}

ExternalRules read_external_rules(const TomlValue& table) {
  table.allow_only({"expect", "prefixes", "version_command", "version_file", "version_pattern"});
  ExternalRules rules;
  table.read("expect", rules.expect);
  table.read("prefixes", rules.prefixes);
  table.read("version_command", rules.version_command);
  table.read("version_file", rules.version_file);
  table.read("version_pattern", rules.version_pattern);
  return rules;
}

}  // namespace cairn
