#include "runtime/io/pfm.h"

#include "tests/fuzz/fuzz.h"

void mrfc::fuzz::try_input(std::string_view bytes) { try_array_format(bytes, decode_pfm, encode_pfm); }
