#include "compiler/emit/names.h"

#include <fmt/format.h>

namespace mrfc {
namespace {

// C++'s own words, then those of the kernel headers and of the generated file.
constexpr std::string_view reserved =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class"
    " co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype"
    " default defined delete do double dynamic_cast else enum explicit export extern false float for friend goto if"
    " import inline int long module mutable namespace new noexcept not not_eq nullptr operator or or_eq private"
    " protected public register reinterpret_cast requires return short signed sizeof static static_assert static_cast"
    " struct switch template this thread_local throw true try typedef typeid typename union unsigned using virtual void"
    " volatile wchar_t while xor xor_eq NULL linux unix"
    " abs atan2 ceil cos exp floor floor_div inf lgamma log max min mod nan pick pow round sin sqrt tan to_int"
    " checked_abs checked_add checked_floor_div checked_index checked_mod checked_mul checked_pow checked_sub"
    " clamp_index in_range mirror_index wrap_index no_slot Data Fault Function Input Int Label Model Sites"
    " evaluate members total run_total run_linearize run_length Slide linearize slopes outputs output_count variables "
    "row value interior "
    "interior_value rank member_count member_fields "
    "member_sizes window_count widest_window for_windows visit"
    " begin end clique labels slots fault bound kernel generated mrfc mrfc_functions mrfc_strip_kernels Types"
    " PairForm StripKernels StripTypes strip_kernels ";

bool is_alphanumeric(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9'); }

}  // namespace

std::string Names::take(std::string_view wanted) {
  // Leading and doubled underscores are the compiler's.
  std::string base;
  for (const char byte : wanted.substr(0, 64)) {
    if (is_alphanumeric(byte)) {
      base += byte;
    } else if (!base.empty() && base.back() != '_') {
      base += '_';
    }
  }
  if (base.ends_with('_')) base.pop_back();
  if (base.empty() || (base[0] >= '0' && base[0] <= '9')) base.insert(0, "v");
  std::string name = reserved.find(" " + base + " ") == std::string_view::npos ? base : base + "_";
  for (int number = 2; !taken_.insert(name).second; ++number) name = fmt::format("{}_{}", base, number);
  return name;
}

}  // namespace mrfc
