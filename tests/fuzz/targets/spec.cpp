#include "tests/fuzz/fuzz.h"

void mrfc::fuzz::try_input(std::string_view bytes) { try_spec(std::string(bytes)); }
