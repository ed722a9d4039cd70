// The preloaded library travels inside the program, so that an installed rig needs no other file.
#include "tests/rig/node/tools.h"

asm(".pushsection .rodata\n"
    "rig_devices_begin: .incbin \"" RIG_DEVICES
    "\"\n"
    "rig_devices_end:\n"
    ".popsection");

extern "C" [[gnu::visibility("hidden")]] const char rig_devices_begin[], rig_devices_end[];

std::string_view rig::devices_image() { return {&rig_devices_begin[0], &rig_devices_end[0]}; }
