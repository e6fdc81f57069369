// A folder for the files of one test, and commands that run in it.
#pragma once

#include <filesystem>
#include <string>

namespace mrfc::test {

struct Outcome {
  int exit_code;
  std::string out;
  std::string err;
};

/// Starts empty, and is removed with all that is in it.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  ~Folder();

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
  Outcome run(const std::string& shell_command) const;

 private:
  std::filesystem::path path_;
};

}  // namespace mrfc::test
