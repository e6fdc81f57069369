#include "compiler/jit/library.h"

#include <llvm/ExecutionEngine/Orc/Core.h>
#include <llvm/ExecutionEngine/Orc/ExecutorProcessControl.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>

#include <cmath>
#include <cstring>

#include "mrfc/diagnostic.h"

namespace mrfc {
namespace {

namespace orc = llvm::orc;

void require_success(llvm::Error error) {
  if (error) throw Error("cannot load the compiled kernels: " + llvm::toString(std::move(error)));
}

template <class T>
T value_of(llvm::Expected<T> expected) {
  require_success(expected.takeError());
  return std::move(*expected);
}

/// All that generated code may call: what kernel/scalar.h uses, and what LLVM turns that into.
orc::SymbolMap library_functions(orc::ExecutionSession& session) {
  orc::SymbolMap symbols;
  const auto add = [&](const char* name, auto* function) {
    symbols[session.intern(name)] = {orc::ExecutorAddr::fromPtr(function), llvm::JITSymbolFlags::Exported};
  };
  using Unary = double (*)(double);
  using Binary = double (*)(double, double);
  const std::pair<const char*, Unary> unary[] = {
      {"sqrt", ::sqrt}, {"exp", ::exp}, {"exp2", ::exp2}, {"exp10", ::exp10}, {"log", ::log},   {"sin", ::sin},
      {"cos", ::cos},   {"tan", ::tan}, {"ceil", ::ceil}, {"floor", ::floor}, {"rint", ::rint}, {"trunc", ::trunc}};
  const std::pair<const char*, Binary> binary[] = {{"pow", ::pow}, {"atan2", ::atan2}, {"fmod", ::fmod}};
  for (const auto& [name, function] : unary) add(name, function);
  for (const auto& [name, function] : binary) add(name, function);
  add("sincos", ::sincos);
  add("ldexp", static_cast<double (*)(double, int)>(::ldexp));
  add("lgamma_r", ::lgamma_r);
  add("memcpy", ::memcpy);
  add("memmove", ::memmove);
  add("memset", ::memset);
  return symbols;
}

}  // namespace

struct Library::Session {
  orc::ExecutionSession session{value_of(orc::SelfExecutorProcessControl::Create())};
  orc::ObjectLinkingLayer linker{session};

  // Errors also come back from the lookup, and the default reporter would print them.
  Session() { session.setErrorReporter(llvm::consumeError); }
  ~Session() { llvm::consumeError(session.endSession()); }
};

Library::Library(const std::vector<std::string_view>& objects, const char* symbol)
    : session_(std::make_unique<Session>()) {
  orc::ExecutionSession& session = session_->session;
  orc::JITDylib& library = session.createBareJITDylib("kernels");
  require_success(library.define(orc::absoluteSymbols(library_functions(session))));
  for (const std::string_view object : objects)
    require_success(session_->linker.add(library, llvm::MemoryBuffer::getMemBufferCopy(object)));
  exported_ = value_of(session.lookup({&library}, symbol)).getAddress().toPtr<const void*>();
}

Library::~Library() = default;

}  // namespace mrfc
