#include "tests/fuzz/fuzz.h"

void mrfc::fuzz::try_input(std::string_view bytes) { try_model_file(file_with("fuzz.dd", bytes)); }
