// The built packages, and what every way of installing them must be able to do.
#pragma once

#include "tests/support/expectations.h"

namespace nictune::testing {

// `name` is nictune or nictune-rig; `format` is .deb, .rpm or .tar.gz. Throws if it has not been built.
Path package_file(const std::string& name, const std::string& format);

// A file under packaging/.
std::string packaging_file(const std::string& relative);

// Both tarballs, unpacked.
class UnpackedTarballs : public ScratchFolder {
 public:
  UnpackedTarballs();
};

// Diagnoses, applies, compares and rolls back with the programs in `bin` alone, on a node that it makes in `root`.
void expect_main_job(const Path& bin, const Path& root);

// A shell script in `folder`/bin that stands in for a system's program. Its calls go to `folder`/calls.
Surroundings with_scripted(const ScratchFolder& folder, const std::string& program, const std::string& body);

}  // namespace nictune::testing
