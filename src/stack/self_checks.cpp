#include "stack/self_checks.hpp"

#include <thread>

#include "base/threads.hpp"
#include "stack/membership.hpp"

namespace cairn {
namespace {

using CheckVerdict = CheckResult::Verdict;

StackCheck filled_in(const SelfCheck& written, const Node& node, Placeholders placeholders) {
  StackCheck check{node.name + "/" + written.name};
  if (written.name.empty() || written.name.starts_with('.') || contains(written.name, "/")) {
    throw malformed("{} has a check called '{}', which cannot name a directory", node.name, written.name);
  }
  for (const std::string& name : written.files) {
    const fs::path file = fs::path(name).filename();
    check.files[file] = node.instructions.files.at(name);
    placeholders.set("file:" + name, "./" + file.string());
  }
  for (const Strings& step : written.build) check.build.push_back(placeholders.expand_all(step));
  check.run = placeholders.expand_all(written.run);
  return check;
}

/// Runs one command and notes it in `result`. Returns its status.
int run_check_step(const CheckRunner& runner, const Strings& argv, CheckResult& result) {
  std::stop_source ending;
  const std::stop_callback forward(runner.stop, [&] { ending.request_stop(); });
  const std::jthread clock([&](const std::stop_token& done) {
    if (pause_unless_stopped(runner.time_limit, done)) ending.request_stop();
  });
  Invocation invocation{argv, runner.environment, runner.directory / result.name};
  invocation.stop = ending.get_token();
  // The search for a program does not know the directory that it will run in.
  if (contains(argv.front(), "/")) invocation.argv.front() = invocation.directory / argv.front();

  Outcome outcome;
  try {
    outcome = run(invocation);
  } catch (const Error& error) {
    outcome = {.status = 127, .output = std::string(error.what()) + "\n"};
  }
  if (runner.stop.stop_requested()) throw failure("interrupted");
  result.output = outcome.output;
  result.transcript += fmt::format("$ {}\n{}", shell_line(argv), outcome.output);
  if (ending.stop_requested()) {
    result.detail = fmt::format("{} did not end within {} s", argv.front(), runner.time_limit.count());
    return 1;
  }
  if (outcome.signal != 0) {
    result.detail = fmt::format("{} was killed by signal {}", argv.front(), outcome.signal);
  } else if (!outcome.ok()) {
    result.detail = fmt::format("{} exited with status {}", argv.front(), outcome.status);
  }
  return outcome.status;
}

}  // namespace

std::vector<StackCheck> checks_of(const Store& store, const Stack& stack) {
  const Plan plan = recorded_plan(stack.tree);
  const Prefixes prefixes = store.prefixes(plan);
  std::vector<StackCheck> checks;
  for (const Node* node : membership_of(plan, plan.at(stack.name)).members) {
    for (const SelfCheck& written : node->instructions.checks) {
      checks.push_back(filled_in(written, *node, stack_placeholders(plan, *node, prefixes, stack.tree)));
    }
  }
  return checks;
}

CheckResult CheckRunner::build(const StackCheck& check) const {
  CheckResult result{check.name};
  make_directories(directory / check.name);
  for (const auto& [name, text] : check.files) {
    write_file(directory / check.name / name, text, text.starts_with("#!") ? 0777 : 0666);
  }
  for (const Strings& step : check.build) {
    if (run_check_step(*this, step, result) == 0) continue;
    result.verdict = CheckVerdict::failed;
    result.detail.insert(0, "it does not build: ");
    break;
  }
  return result;
}

CheckResult CheckRunner::build_and_run(const StackCheck& check) const {
  CheckResult result = build(check);
  if (result.verdict == CheckVerdict::failed) return result;
  const int status = check.run.empty() ? 0 : run_check_step(*this, check.run, result);
  result.verdict = status == 0 ? CheckVerdict::passed : CheckVerdict::failed;
  if (status == no_gpu_status) {
    result.verdict = CheckVerdict::skipped;
    result.detail = "it builds and starts, but found no GPU to run on";
  }
  return result;
}

}  // namespace cairn
