#include "support/erddap_server.h"

#include <httplib.h>

#include <cmath>
#include <deque>
#include <filesystem>
#include <format>
#include <fstream>
#include <map>
#include <mutex>
#include <sstream>
#include <thread>
#include <utility>

#include "core/calendar.h"
#include "core/text.h"
#include "support/netcdf.h"

namespace halocline::test {
namespace {

struct ServedAxis {
  std::string name;
  std::string attribute;
  std::vector<double> values;
};

std::vector<ServedAxis> served_axes() {
  std::vector<double> times(70);
  for (std::size_t date = 0; date < times.size(); ++date)
    times[date] = 1672574400 + (86400 * static_cast<double>(date));
  return {{"time", R"(units = "seconds since 1970-01-01T00:00:00Z")", times},
          {"altitude", R"(positive = "up")", {0}},
          {"latitude", R"(units = "degrees_north")", {2, 1, 0}},
          {"longitude", R"(units = "degrees_east")", {-135, -45, 45, 135}}};
}

std::string netcdf_of(const std::vector<ServedAxis>& axes, const std::vector<double>& values) {
  std::string dimensions;
  std::string variables = R"(:license = "free";)";
  std::string data;
  for (const auto& [name, attribute, numbers] : axes) {
    dimensions += std::format("{} = {};", name, numbers.size());
    variables += std::format("double {0}({0}); {0}:{1};", name, attribute);
    data += std::format("{} = {};", name, cdl_list(numbers));
  }
  if (!values.empty()) variables += "float chlor_a(time, altitude, latitude, longitude); chlor_a:_FillValue = NaNf;";
  if (!values.empty()) data += "chlor_a = " + cdl_list(values) + ";";
  const std::string cdl = std::format("dimensions: {} variables: {} data: {}", dimensions, variables, data);
  static std::map<std::string, std::string> made;
  if (made.contains(cdl)) return made.at(cdl);
  write_cdl(".reply", cdl, "nc3");
  std::ostringstream bytes;
  bytes << std::ifstream(".reply", std::ios::binary).rdbuf();
  std::filesystem::remove(".reply");
  return made[cdl] = bytes.str();
}

std::string error_text(int status, const std::string& message) {
  return std::format("Error {{\n    code={};\n    message=\"{}\";\n}}\n", status, message);
}

void refuse(httplib::Response& response, int status, const std::string& message) {
  response.status = status;
  response.set_content(error_text(status, message), "text/plain");
}

/// From `start:1:stop`, where each end is an index, or a time in parentheses that snaps to the nearest.
Range range_in(const std::string& bracket, const ServedAxis& axis) {
  const auto get_index = [&](const std::string& end) {
    if (!end.starts_with('(')) return Index{std::stoi(end)};
    return Index{
        std::llround(parse_time(Calendar::standard, end.substr(1, end.size() - 2)) - (axis.values.front() / 86400))};
  };
  const std::size_t stride = bracket.find(":1:");
  return {get_index(bracket.substr(0, stride)), get_index(bracket.substr(stride + 3)) + 1};
}

}  // namespace

struct ErddapServer::State {
  httplib::Server server;
  int port = 0;
  std::thread listener;
  std::mutex mutex;
  std::deque<int> planned;
  int max_dates = 70;
  std::vector<int> requests;

  void serve_data(const std::string& query, httplib::Response& response) {
    std::vector<ServedAxis> axes = served_axes();
    const std::vector<std::string> parts = split(query, "[]");
    if (parts.size() != 5 || parts[0] != "chlor_a") return refuse(response, 400, "Bad Request: Query error: " + query);
    const int reply = planned.empty() ? kServe : planned.front();
    if (!planned.empty()) planned.pop_front();
    std::vector<Range> ranges;
    for (std::size_t i = 0; i < axes.size(); ++i) {
      const auto [first, last] = ranges.emplace_back(range_in(parts[i + 1], axes[i]));
      if (first < 0 || last <= first || last > std::ssize(axes[i].values))
        return refuse(response, 404, "Not Found: no matching results");
      axes[i].values = std::vector(axes[i].values.begin() + first, axes[i].values.begin() + last);
    }
    requests.push_back(static_cast<int>(ranges[0].size()));
    if (requests.back() > max_dates)
      return refuse(response, 413, "Payload Too Large: Your query produced too much data.");
    if (reply > kServe)
      return refuse(response, reply, reply == 404 ? "Not Found: Currently unknown datasetID=sea" : "As planned");

    std::vector<double> values;
    for (Index cell = 0; cell < ranges[0].size() * ranges[2].size() * ranges[3].size(); ++cell) {
      const Index row = cell / ranges[3].size();
      values.push_back(value_at(static_cast<int>(ranges[0].first + (row / ranges[2].size())),
                                static_cast<int>(ranges[2].first + (row % ranges[2].size())),
                                static_cast<int>(ranges[3].first + (cell % ranges[3].size()))));
    }
    if (reply == kWrongDates) axes[0].values.front() -= 86400;
    std::string body = netcdf_of(axes, values);
    // The error is longer than the data that it replaces.
    if (reply == kErrorAfterStart) body = body.substr(0, body.size() - 8) + error_text(500, "Internal Server Error");
    response.set_chunked_content_provider("application/x-netcdf", [=](std::size_t, httplib::DataSink& sink) {
      sink.write(body.data(), body.size() - (reply == kCutConnection ? 8 : 0));
      if (reply != kCutConnection) sink.done();
      return reply != kCutConnection;
    });
  }

  void serve(const httplib::Request& request, httplib::Response& response) {
    const std::scoped_lock lock(mutex);
    if (request.target.contains('[')) return refuse(response, 400, "Invalid character found in the request target");
    if (request.path == "/erddap/info/sea/index.json") {
      std::string rows;
      for (const ServedAxis& axis : served_axes())
        rows += std::format(R"(["dimension", "{}", "", "double", "nValues={}"],)", axis.name, axis.values.size());
      rows += R"(["variable", "chlor_a", "", "float", "time, altitude, latitude, longitude"])";
      return response.set_content(R"({"table": {"rows": [)" + rows + "]}}", "application/json");
    }
    if (request.path != "/erddap/griddap/sea.nc")
      return refuse(response, 404, "Not Found: Currently unknown datasetID");
    const std::string query = httplib::decode_uri_component(request.target.substr(request.target.find('?') + 1));
    for (const ServedAxis& axis : served_axes()) {
      if (query == axis.name) return response.set_content(netcdf_of({axis}, {}), "application/x-netcdf");
    }
    serve_data(query, response);
  }
};

ErddapServer::ErddapServer() : state_(std::make_unique<State>()) {
  state_->server.Get(
      ".*", [this](const httplib::Request& request, httplib::Response& response) { state_->serve(request, response); });
  state_->port = state_->server.bind_to_any_port("127.0.0.1");
  state_->listener = std::thread([this] { state_->server.listen_after_bind(); });
  state_->server.wait_until_ready();
}

ErddapServer::~ErddapServer() {
  state_->server.stop();
  state_->listener.join();
}

std::string ErddapServer::address() const { return std::format("http://127.0.0.1:{}/erddap", state_->port); }

void ErddapServer::plan(const std::vector<int>& replies) {
  const std::scoped_lock lock(state_->mutex);
  state_->planned.assign(replies.begin(), replies.end());
}

void ErddapServer::limit_dates(int dates) {
  const std::scoped_lock lock(state_->mutex);
  state_->max_dates = dates;
}

std::vector<int> ErddapServer::take_requests() {
  const std::scoped_lock lock(state_->mutex);
  return std::exchange(state_->requests, {});
}

}  // namespace halocline::test
