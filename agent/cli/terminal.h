#pragma once

#include "agent/cli/text/page.h"

namespace nictune {

// One line on stderr that the next replaces. Only on a terminal.
void show_progress(const std::string& text);

// Coloured if the descriptor is a terminal and NO_COLOR is not set.
Page page_for(int descriptor);
void print(int descriptor, std::string_view text);

// Throws, before any work is done, if there is nobody to ask.
void require_terminal(const std::string& command_line);
// Shows the plan on stderr, and throws unless the answer is yes.
void ask_to_proceed(const std::function<void(Page&)>& show_plan, const std::string& command_line);

}  // namespace nictune
