#include "audit/proof_check.hpp"

#include <algorithm>
#include <fstream>
#include <regex>
#include <sstream>

#include "binary/elf_file.hpp"
#include "binary/file_walk.hpp"

namespace cairn {
namespace {

bool has_matching_line(std::istream&& text, const std::string& pattern) {
  // std::regex recurses once per character, so a long line is searched in overlapping parts.
  constexpr size_t part = 2048;
  std::regex expression;
  try {
    expression = pattern;
  } catch (const std::regex_error& error) {
    throw malformed("'{}' in a proof is not a regular expression: {}", pattern, error.what());
  }
  for (std::string line; std::getline(text, line);) {
    for (size_t start = 0; start == 0 || start + part < line.size(); start += part) {
      const size_t end = std::min(line.size(), start + 2 * part);
      auto flags = start > 0 ? std::regex_constants::match_not_bol : std::regex_constants::match_default;
      if (end < line.size()) flags |= std::regex_constants::match_not_eol;
      if (std::regex_search(line.c_str() + start, line.c_str() + end, expression, flags)) return true;
    }
  }
  return false;
}

bool has_dynamic_symbol(const fs::path& file, const std::string& name) {
  bool found = false;
  if (!linkage_of(file)) return false;
  ElfFile::open(file).value().for_each_symbol([&](const DynamicSymbol& symbol) { found |= symbol.name == name; });
  return found;
}

bool needs_library(const fs::path& file, const std::string& glob) {
  const auto linkage = linkage_of(file);
  return linkage && std::ranges::any_of(linkage->needed, [&](const auto& name) { return glob_matches(glob, name); });
}

std::string last_line_of(const std::string& output) {
  const Strings lines = split(output, "\r\n");
  return lines.empty() ? "" : ": " + lines.back();
}

std::string expectation_of(const Proof& proof, const std::string& fact) {
  const std::string reason = proof.means.empty() ? "" : " (" + proof.means + ")";
  const std::string condition = proof.feature.empty() ? "" : "with " + proof.feature + ", ";
  return condition + (proof.absent ? "it is not so that " : "") + fact + reason;
}

}  // namespace

ProofCheck::ProofCheck(const AuditRequest& request, const Provenance& provenance, LoadTrial& loads)
    : request_(request),
      provenance_(provenance),
      loads_(loads),
      placeholders_(request.plan, request.node, request.prefixes) {
  placeholders_.set("prefix", provenance.prefix());
}

Json ProofCheck::inspect(const Proof& proof, Findings& findings) {
  const Observation observed = !proof.command.empty() ? observe_command(proof)
                               : !proof.load.empty()  ? observe_load(proof)
                                                      : observe_file(proof);
  if (proof.absent && observed.broke) {
    findings.push_back({Check::absence, observed.subject, observed.seen + ", which proves no absence",
                        expectation_of(proof, observed.fact),
                        "find out why it breaks, and correct the recipe's arguments or dependencies"});
  } else if (observed.holds == proof.absent) {
    findings.push_back({proof.absent ? Check::absence : Check::proof, observed.subject, observed.seen,
                        expectation_of(proof, observed.fact),
                        proof.absent ? "pass the option that turns this off, so that the build does not detect it"
                                     : "look in the build's log for why it left this out, and correct the recipe's "
                                       "arguments or dependencies"});
  }
  return {{"feature", proof.feature}, {"fact", observed.fact}, {"holds", observed.holds}, {"means", proof.means}};
}

ProofCheck::Observation ProofCheck::observe_file(const Proof& proof) const {
  Paths files = files_matching(provenance_.prefix(), placeholders_.expand(proof.file));
  Observation observed{.subject = proof.file, .seen = files.empty() ? "it does not exist" : ""};
  Strings qualities;
  const auto narrow = [&](const std::string& quality, const std::function<bool(const fs::path&)>& test) {
    qualities.push_back(quality);
    std::erase_if(files, [&](const fs::path& file) { return !fs::is_regular_file(file) || !test(file); });
    if (files.empty() && observed.seen.empty()) observed.seen = "it lacks " + quality;
  };
  if (!proof.contains.empty()) {
    const std::string pattern = placeholders_.expand(proof.contains);
    narrow("a line that matches '" + pattern + "'",
           [&](const fs::path& file) { return has_matching_line(std::ifstream(file), pattern); });
  }
  if (!proof.symbol.empty()) {
    narrow("the symbol " + proof.symbol, [&](const fs::path& file) { return has_dynamic_symbol(file, proof.symbol); });
  }
  if (!proof.needs.empty()) {
    narrow("a DT_NEEDED entry " + proof.needs, [&](const fs::path& file) { return needs_library(file, proof.needs); });
  }

  const std::string predicate = qualities.empty() ? "exists" : "has " + join(qualities, " and ");
  observed.fact = proof.file + " " + predicate;
  observed.holds = !files.empty();
  if (observed.holds) observed = {provenance_.subject(files.front()), observed.fact, true, "it " + predicate};
  return observed;
}

ProofCheck::Observation ProofCheck::observe_command(const Proof& proof) {
  Strings argv = placeholders_.expand_all(proof.command);
  for (const fs::path& directory : {provenance_.prefix(), provenance_.prefix() / "bin"}) {
    if (fs::is_regular_file(directory / argv.front())) argv.front() = (directory / argv.front()).lexically_normal();
  }
  const auto [entry, is_new] = outcomes_.try_emplace(argv);
  Outcome& outcome = entry->second;
  if (is_new) {
    outcome = request_.run(bounded_command(provenance_.prefix(), {}, argv));
    // A second run, since the loader's messages would break into the lines that the proof looks for.
    if (is_within(argv.front(), provenance_.prefix()) && linkage_of(argv.front())) loads_.watch(argv);
  }

  const std::string subject = replace_all(join(proof.command, " "), "{prefix}/", "");
  const std::string pattern = placeholders_.expand(proof.prints);
  const std::string predicate = pattern.empty() ? "succeeds" : "prints a line that matches '" + pattern + "'";
  Observation observed{subject, "`" + subject + "` " + predicate, false, "it " + predicate};
  if (!outcome.ok()) {
    observed.seen = fmt::format("it ends with status {}{}", outcome.status, last_line_of(outcome.output));
    // From 124 on, the status tells of a time-out, a failure to start or a signal; 127 may be a program that was left
    // out.
    observed.broke = outcome.status >= 124 && (outcome.status != 127 || fs::exists(argv.front()));
  } else if (!pattern.empty() && !has_matching_line(std::istringstream(outcome.output), pattern)) {
    observed.seen = "it prints no line that matches '" + pattern + "'";
  } else {
    observed.holds = true;
  }
  return observed;
}

ProofCheck::Observation ProofCheck::observe_load(const Proof& proof) {
  const Paths files = files_matching(provenance_.prefix(), placeholders_.expand(proof.load));
  const std::string fact = proof.load + " loads with every symbol bound";
  if (files.empty()) return {proof.load, fact, false, "it does not exist"};
  for (const fs::path& file : files) {
    const std::string complaint = loads_.load(file);
    if (!complaint.empty()) return {provenance_.subject(file), fact, false, "it does not load: " + complaint, true};
  }
  return {provenance_.subject(files.front()), fact, true, "it loads"};
}

}  // namespace cairn
