#include "slurm/submission.hpp"

#include "base/json.hpp"

namespace cairn {
namespace {

fs::path submission_file_of(const fs::path& directory) { return directory / "jobs.json"; }

Submission submission_from(const Json& document) {
  Submission submission{document.value("cluster", "")};
  for (const Json& job : document.at("jobs")) {
    submission.jobs.push_back(
        {job.at("id").get<std::string>(), job.at("name").get<std::string>(), job.at("packages").get<Strings>()});
  }
  return submission;
}

}  // namespace

void record_submission(const fs::path& directory, const Submission& submission) {
  Json jobs = Json::array();
  for (const QueuedJob& job : submission.jobs)
    jobs.push_back({{"id", job.id}, {"name", job.name}, {"packages", job.packages}});
  publish_file(submission_file_of(directory), json_text(versioned({{"cluster", submission.cluster}, {"jobs", jobs}})));
}

Submission recorded_submission(const fs::path& directory) {
  const fs::path file = submission_file_of(directory);
  const auto text = read_file_if_present(file);
  return text ? decode_document(*text, file.string(), submission_from) : Submission();
}

}  // namespace cairn
