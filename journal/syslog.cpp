#include <spdlog/logger.h>
#include <spdlog/sinks/syslog_sink.h>

#include "journal/storage.h"

namespace nictune {

void send_to_syslog(const std::string& name, const Strings& lines) {
  if (name.empty() || lines.empty()) return;
  spdlog::logger log(name, std::make_shared<spdlog::sinks::syslog_sink_st>(name, LOG_PID, LOG_DAEMON, false));
  for (const std::string& line : lines) log.info(line);
}

}  // namespace nictune
