// What a generated file of grid kernels includes.
#pragma once

#include "runtime/kernel/strip_fill.h"
#include "runtime/kernel/strip_levels.h"
#include "runtime/kernel/strip_sweep.h"

namespace mrfc::kernel {

template <class S>
constexpr StripKernels strip_kernels{StripFill<S>::fill,
                                     {StripSweep<S, false>::run, StripSweep<S, true>::run},
                                     StripLevels<S>::coarsen,
                                     StripLevels<S>::normalize,
                                     StripLevels<S>::refine};

}  // namespace mrfc::kernel
