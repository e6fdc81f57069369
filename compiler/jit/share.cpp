#include "compiler/jit/share.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

#include <algorithm>
#include <map>

namespace mrfc {
namespace {

void find_entry_points(llvm::Value& value, llvm::SetVector<llvm::Function*>& found) {
  if (auto* function = llvm::dyn_cast<llvm::Function>(&value)) {
    if (!function->isDeclaration()) found.insert(function);
  } else if (auto* aggregate = llvm::dyn_cast<llvm::ConstantAggregate>(&value)) {
    for (llvm::Value* entry : aggregate->operand_values()) find_entry_points(*entry, found);
  }
}

/// Its instructions, once all calls are inlined.
double size_of(const llvm::Function& function, std::map<const llvm::Function*, double>& known) {
  const auto [entry, is_new] = known.try_emplace(&function, function.getInstructionCount());
  if (!is_new) return entry->second;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call && call->getCalledFunction()) entry->second += size_of(*call->getCalledFunction(), known);
  }
  return entry->second;
}

}  // namespace

void keep_share(llvm::Module& module, Share share) {
  llvm::SetVector<llvm::Function*> found;
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (!variable.hasInitializer()) continue;
    find_entry_points(*variable.getInitializer(), found);
    if (share.index > 0 && variable.hasExternalLinkage()) variable.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  std::map<const llvm::Function*, double> sizes;
  auto functions = found.takeVector();
  for (const llvm::Function* function : functions) size_of(*function, sizes);
  std::ranges::stable_sort(functions, std::greater(), [&](const llvm::Function* function) { return sizes[function]; });
  std::vector<double> loads(share.count);
  for (llvm::Function* function : functions) {
    const auto lightest = std::ranges::min_element(loads);
    *lightest += sizes[function];
    function->setComdat(nullptr);
    function->setLinkage(llvm::GlobalValue::ExternalLinkage);
    if (lightest - loads.begin() != share.index) function->deleteBody();
  }
}

}  // namespace mrfc
