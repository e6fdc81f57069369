// Generated inputs for models of the library, each with the labeling that it was made from.
#pragma once

#include <mrfc/array.h>

#include <map>
#include <string>

namespace samples {

struct Sample {
  mrfc::Arrays inputs;
  mrfc::Arrays truth;
};

/// By the name of the model. A sample is the same every time.
const std::map<std::string, Sample (*)()>& makers();

/// The share of all sites whose label is the true one.
double share_correct(const Sample& sample, const mrfc::Arrays& labels);

}  // namespace samples
