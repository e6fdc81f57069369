// The module that backend.h loads: Clang, in process.
#include <clang/Basic/DiagnosticOptions.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/CompilerInvocation.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>

#include <cstdlib>
#include <mutex>

#include "compiler/embedded.h"
#include "compiler/jit/share.h"
#include "runtime/support/error.h"

namespace mrfc {
namespace {

constexpr const char* main_file = "/mrfc/kernels.cpp";

llvm::IntrusiveRefCntPtr<llvm::vfs::InMemoryFileSystem> virtual_files(const std::string& source) {
  const auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  files->addFile(main_file, 0, llvm::MemoryBuffer::getMemBuffer(source));
  for (const EmbeddedFile& header : embedded_headers()) {
    files->addFile("/mrfc/" + std::string(header.path), 0, llvm::MemoryBuffer::getMemBuffer(header.text));
  }
  return files;
}

struct SharePass : llvm::PassInfoMixin<SharePass> {
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& /*analyses*/) const {
    keep_share(module, share);
    return llvm::PreservedAnalyses::none();
  }
  Share share;
};

// Clang touches LLVM's global options only for debugging flags, which no target has, so this needs no lock.
std::string compile_to_object(const std::string& source, const Target& target, Share share) {
  static std::once_flag initialized;
  std::call_once(initialized, [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
  });

  std::string log;
  llvm::raw_string_ostream log_stream(log);
  llvm::SmallString<0> object;
  clang::CompilerInstance compiler;
  compiler.setVerboseOutputStream(log_stream);
  compiler.createDiagnostics(new clang::TextDiagnosticPrinter(log_stream, new clang::DiagnosticOptions));
  std::vector<const char*> arguments{"-emit-obj"};
  for (const std::string& flag : target.flags) arguments.push_back(flag.c_str());
  arguments.push_back(main_file);
  bool succeeded =
      clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), arguments, compiler.getDiagnostics());
  compiler.getFrontendOpts().DisableFree = false;
  compiler.getCodeGenOpts().DisableFree = false;
  compiler.getCodeGenOpts().PassBuilderCallbacks.emplace_back([share](llvm::PassBuilder& builder) {
    builder.registerPipelineStartEPCallback([share](llvm::ModulePassManager& passes, llvm::OptimizationLevel) {
      passes.addPass(SharePass{.share = share});
      passes.addPass(llvm::GlobalDCEPass());
    });
  });
  compiler.createFileManager(virtual_files(source));
  compiler.setOutputStream(std::make_unique<llvm::raw_svector_ostream>(object));
  clang::EmitObjAction action;
  succeeded = succeeded && compiler.ExecuteAction(action);
  if (succeeded) return object.str().str();
  throw Error("internal error: the generated code does not compile",
              std::getenv("MRFC_DEBUG") ? log : "this is a fault in mrfc: please report it with the spec");
}

}  // namespace

extern "C" const Backend mrfc_backend{compile_to_object};

}  // namespace mrfc
