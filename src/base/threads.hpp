#pragma once

#include <chrono>
#include <functional>
#include <stop_token>

namespace cairn {

/// Calls `work` with each index below `count`, on at most `threads` threads. Throws the first exception once all end.
void for_each_overlapping(size_t count, size_t threads, const std::function<void(size_t)>& work);

/// False as soon as a stop is requested.
bool pause_unless_stopped(std::chrono::milliseconds duration, const std::stop_token& stop);

}  // namespace cairn
