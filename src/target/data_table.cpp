#include "target/data_table.hpp"

#include <algorithm>

#include "base/embedded.hpp"

namespace cairn {

std::vector<Strings> data_table(std::string_view name) {
  std::vector<Strings> rows;
  for (const std::string& line : split(embedded_file(name), "\r\n")) {
    if (!line.starts_with('#')) std::ranges::replace(rows.emplace_back(split(line, "\t")), "-", "");
  }
  return rows;
}

}  // namespace cairn
