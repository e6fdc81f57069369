// How much more memory the system would give this process.
#pragma once

#include <filesystem>

namespace mrfc {

/// The bytes that can still be filled before the machine, or a control group that the process is in, runs out. `root`
/// holds proc/ and sys/.
double free_physical_bytes(const std::filesystem::path& root = "/");

/// The bytes that can still be mapped under `ulimit -v` and `ulimit -d`.
double free_address_bytes();

}  // namespace mrfc
