#include <algorithm>
#include <random>

#include <gtest/gtest.h>

#include "support/workspace.hpp"
#include "target/gpu_target.hpp"

namespace cairn {
namespace {

/// Asks the host's clang, whose driver judges target IDs without any part of ROCm.
class RealClang : public testing::Test {
 protected:
  void SetUp() override {
    if (!host_has("clang") || offloads({"gfx906"}) != "gfx906") GTEST_SKIP() << "needs a clang that compiles HIP";
    release_ = std::stoi(workspace_.run({"clang", "-dumpversion"}).out);
  }

  /// The canonical list that it would bundle, or "refused".
  std::string offloads(const Strings& ids) const {
    Strings argv = {"clang", "-###", "-c", "-xhip", "-nogpulib", "-nogpuinc", "/dev/null"};
    for (const std::string& id : ids) argv.push_back("--offload-arch=" + id);
    const std::string transcript = workspace_.run(argv).err;
    if (contains(transcript, "error:")) return "refused";
    Strings bundled;
    for (const std::string& word : split(transcript, "\", ")) {
      if (contains(word, "-amdgcn-amd-amdhsa--")) bundled.push_back(word.substr(word.find("--gfx") + 2));
    }
    std::ranges::sort(bundled);
    return join(bundled, ",");
  }

  static std::string ours(const Strings& ids) try {
    Strings canonical = split(format_gpu_targets(parse_gpu_targets(join(ids, ","))), ",");
    std::ranges::sort(canonical);
    return join(canonical, ",");
  } catch (const Error&) {
    return "refused";
  }

  Workspace workspace_;
  int release_ = 0;
};

TEST_F(RealClang, KnowsTheProcessorsAndFeaturesOfTheTable) {
  Strings known;
  for (const GpuProcessor& processor : gpu_processors()) {
    const std::string id = GpuTarget::of(processor, GpuTarget::Mode::on, GpuTarget::Mode::off).str();
    if (processor.is_known_to(release_)) known.push_back(id);
    if (processor.first_llvm == release_ + 1) {
      EXPECT_EQ(offloads({id}), "refused");
    }
  }
  EXPECT_EQ(offloads(known), ours(known));
}

TEST_F(RealClang, JudgesSingleIdsAsWeDo) {
  for (const char* id :
       {"fiji", "gfx90a:xnack+:sramecc-", "gfx90a:xnack", "gfx90a:xnack+:xnack-", "gfx90a:xnack+:xnack+",
        "gfx1030:xnack-", "gfx900:sramecc+", "gfx803:xnack-", "gfx1030:wavefrontsize64+", "gfx907"}) {
    EXPECT_EQ(ours({id}), offloads({id})) << id;
  }
}

TEST_F(RealClang, AcceptsEveryListThatWeDo) {
  const Strings ids = {"gfx908",          "gfx908:xnack-",          "gfx90a",
                       "gfx90a:xnack+",   "gfx90a:xnack-",          "gfx90a:sramecc+",
                       "gfx90a:sramecc-", "gfx90a:sramecc+:xnack-", "gfx90a:xnack+:sramecc+"};
  std::mt19937 random(1);
  for (int round = 0; round < 30; ++round) {
    const Strings pair = {ids[random() % ids.size()], ids[random() % ids.size()]};
    // clang misses some lists in which one ID states a feature and another states both. Its own manual forbids them.
    const auto features = [](const std::string& id) { return std::ranges::count(id, ':'); };
    if (ours(pair) == "refused" && features(pair[0]) + features(pair[1]) == 3) continue;
    EXPECT_EQ(ours(pair), offloads(pair)) << join(pair, " ");
  }
}

}  // namespace
}  // namespace cairn
