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
using Makers = std::map<std::string, Sample (*)()>;
const Makers& makers();
/// Adds those of the models with continuous labels.
Makers with_continuous(Makers makers);

/// The share of the discrete labels that are the true ones. NaN if there are none.
double share_correct(const Sample& sample, const mrfc::Arrays& labels);
/// How far the components of the continuous labels are from the true ones. NaN if there are none.
double mean_error(const Sample& sample, const mrfc::Arrays& labels);

}  // namespace samples
