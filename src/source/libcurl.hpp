#pragma once

#include <curl/curl.h>

namespace cairn {

/// libcurl brings some thirty libraries with it. Opened on first use, they cost nothing to the commands that download
/// nothing, which on a parallel file system spares every start a few hundred requests.
struct Libcurl {
  decltype(&curl_easy_init) easy_init;
  decltype(&curl_easy_setopt) easy_setopt;
  decltype(&curl_easy_perform) easy_perform;
  decltype(&curl_easy_getinfo) easy_getinfo;
  decltype(&curl_easy_strerror) easy_strerror;
  decltype(&curl_easy_cleanup) easy_cleanup;
  decltype(&curl_getdate) getdate;
};

const Libcurl& libcurl();

}  // namespace cairn
