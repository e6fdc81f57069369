// Object files, linked into this process by ORC.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

namespace mrfc {

/// Its code is unmapped when it is destroyed.
class Library {
 public:
  /// `symbol` is the one that the objects export.
  Library(const std::vector<std::string_view>& objects, const char* symbol);
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library();

  const void* exported() const { return exported_; }

 private:
  struct Session;
  std::unique_ptr<Session> session_;
  const void* exported_ = nullptr;
};

}  // namespace mrfc
