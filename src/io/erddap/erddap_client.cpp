#include "io/erddap/erddap_client.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <format>
#include <fstream>
#include <thread>

#include "core/log.h"
#include "core/text.h"

namespace halocline::io {
namespace {

std::string get_base(std::string server) {
  if (!server.contains("://")) server = "https://" + server;
  if (!server.starts_with("http://") && !server.starts_with("https://"))
    fail("'{}' is not an address like https://coastwatch.noaa.gov/erddap", server);
  const std::size_t host = server.find("//") + 2;
  // The command is recorded in the output.
  if (server.substr(host, server.find('/', host) - host).contains('@'))
    fail("the server's address holds a user name, which would end up in the output; leave it out");
  for (const char* page : {"?", "/griddap", "/info/", "/index.html"})
    server = server.substr(0, server.find(page, host));
  while (server.ends_with('/')) server.pop_back();
  return server;
}

/// The message of the error that ends a body, fit to be shown on a terminal. Empty if there is none.
std::string message_in(const std::filesystem::path& body) {
  std::string text(std::min<std::uintmax_t>(std::filesystem::file_size(body), 8000), '\0');
  std::ifstream(body, std::ios::binary).seekg(-std::ssize(text), std::ios::end).read(text.data(), std::ssize(text));
  const std::size_t start = text.find("message=\"", text.find("Error {"));
  if (start == std::string::npos) return "";
  text = text.substr(start + 9, text.rfind("\";") - start - 9);
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' ' || letter > '~'; }, ' ');
  return std::string(trimmed(text));
}

/// Empty if the reply is whole and sound.
std::string find_fault(const HttpReply& reply, const std::filesystem::path& file, const ErddapClient::Check& check) {
  if (reply.status == 0) return reply.failure;
  const std::string message = message_in(file);
  if (reply.status != 200) return std::format("status {}{}{}", reply.status, message.empty() ? "" : ", ", message);
  // An error that comes after the reply has begun is appended to it, and may make up its length.
  if (!message.empty()) return "its reply broke off with: " + message;
  try {
    check(file);
    return "";
  } catch (const Error&) {
    return "its reply is cut short, or is not what was asked for";
  }
}

}  // namespace

ErddapClient::ErddapClient(const std::string& server, const std::string& user_agent, const RetryPolicy& retry_policy)
    : base_(get_base(server)), http_(user_agent), retry_policy_(retry_policy) {}

bool ErddapClient::download(const std::string& request, const std::filesystem::path& file, const Check& check,
                            bool divisible) {
  for (int attempt = 0;; ++attempt) {
    const HttpReply reply = http_.get(base_ + request, file);
    if (reply.unreachable && !has_answered_)
      fail("cannot reach {}: {}; check the address and the network", base_, reply.failure);
    has_answered_ = true;
    const std::string fault = find_fault(reply, file, check);
    if (fault.empty()) return true;

    const long status = reply.status;
    if (status == 413 && divisible) return false;
    if (status == 413) fail("{} finds even one date too large ({}); choose a smaller --bbox", base_, fault);
    // A dataset that is being reloaded is unknown for a while, but so is one that is misspelt.
    const bool unknown = status == 404 && fault.contains("Currently unknown datasetID");
    const bool malformed = fault.contains("Query error");
    if (malformed || (unknown ? attempt >= std::min(3, retry_policy_.retries)
                              : status > 200 && status < 500 && status != 408 && status != 429))
      fail("{} refused {}: {}", base_, request, fault);
    if (attempt >= retry_policy_.retries)
      fail("{} failed {} times: {}; run the command again later, and it goes on from here", base_, attempt + 1, fault);

    constexpr double kMaxWait = 600;
    const double wait = std::max(retry_policy_.first_wait * std::min(60.0, std::pow(2, attempt)),
                                 std::min(reply.retry_after, kMaxWait));
    log_info("{}: {}; trying again in {:g} s", base_, fault, wait);
    std::this_thread::sleep_for(std::chrono::duration<double>(wait));
    const bool may_be_the_size = !unknown && !reply.unreachable && status != 429 && status != 503;
    if (divisible && may_be_the_size && attempt > 0) return false;
  }
}

}  // namespace halocline::io
