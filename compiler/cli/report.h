// Results, as text for people and as JSON for programs.
#pragma once

#include <string>
#include <vector>

#include "mrfc/mrfc.h"

namespace mrfc::cli {

struct Seconds {
  double compile = 0;
  double load = 0;
  double solve = 0;
  double total = 0;
};

std::string to_text(const Model& model, const Explanation& explanation);
std::string to_text(const Energy& energy);
std::string to_text(const Summary& summary, const Seconds& seconds);
/// One line, with no line break.
std::string to_text(const Progress& progress);

std::string to_json(const Model& model, const Explanation& explanation);
std::string to_json(const Model& model, const Energy& energy, const Seconds& seconds);
std::string to_json(const Model& model, const Summary& summary, const Seconds& seconds);
std::string source_to_json(const Model& model, const std::string& source);

}  // namespace mrfc::cli
