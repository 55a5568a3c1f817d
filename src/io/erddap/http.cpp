#include "io/erddap/http.h"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "core/error.h"
#include "io/fs/paths.h"

namespace halocline::io {

HttpClient::HttpClient(const std::string& user_agent) : curl_(curl_easy_init(), curl_easy_cleanup) {
  if (!curl_) fail("cannot start libcurl");
  CURL* curl = curl_.get();
  curl_easy_setopt(curl, CURLOPT_USERAGENT, user_agent.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 5L);
  curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 30L);
  // ERDDAP may think for minutes before it sends anything, and its replies end at 2.1 GB.
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, 300L);
  curl_easy_setopt(curl, CURLOPT_MAXFILESIZE_LARGE, curl_off_t{2'200'000'000});
}

HttpReply HttpClient::get(const std::string& url, const std::filesystem::path& body) {
  CURL* curl = curl_.get();
  FILE* file = std::fopen(body.c_str(), "wb");
  if (file == nullptr) fail("cannot write {}: {}", body.string(), system_cause());
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, file);
  const CURLcode code = curl_easy_perform(curl);
  const bool unwritten = std::ferror(file) != 0;
  if (std::fclose(file) != 0 || unwritten)
    fail("cannot write {}: {}; check that the disk has room", body.string(), system_cause());

  HttpReply reply;
  if (code != CURLE_OK) {
    constexpr std::array kUnreachable = {CURLE_UNSUPPORTED_PROTOCOL, CURLE_URL_MALFORMAT,
                                         CURLE_COULDNT_RESOLVE_HOST, CURLE_COULDNT_RESOLVE_PROXY,
                                         CURLE_COULDNT_CONNECT,      CURLE_PEER_FAILED_VERIFICATION,
                                         CURLE_TOO_MANY_REDIRECTS};
    reply.failure = curl_easy_strerror(code);
    reply.unreachable = std::ranges::contains(kUnreachable, code);
    return reply;
  }
  curl_off_t wait = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply.status);
  curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &wait);
  reply.retry_after = static_cast<double>(wait);
  return reply;
}

std::string HttpClient::escaped(const std::string& text) {
  const std::unique_ptr<char, void (*)(void*)> copy(curl_easy_escape(nullptr, text.c_str(), 0), curl_free);
  return copy.get();
}

}  // namespace halocline::io
