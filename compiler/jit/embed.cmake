# Writes the headers of runtime/kernel into OUTPUT as string literals.
file(GLOB headers RELATIVE ${ROOT} ${ROOT}/runtime/kernel/*.h)
set(entries "")
foreach(header ${headers})
  file(READ ${ROOT}/${header} text)
  string(APPEND entries "    {\"${header}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"compiler/jit/embedded_headers.h\"

static constexpr mrfc::EmbeddedHeader headers[] = {
${entries}};

std::span<const mrfc::EmbeddedHeader> mrfc::embedded_headers() { return headers; }
")
