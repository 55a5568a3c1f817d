#include "core/module.h"

#include <dlfcn.h>

#include <filesystem>

#include "core/error.h"

namespace halocline {

const void* module_entry(const std::string& name, std::string_view purpose, std::string_view cure) {
  const std::filesystem::path prefix = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  void* module = dlopen((prefix / "lib/halocline" / (name + ".so")).c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* entry = module == nullptr ? nullptr : dlsym(module, name.c_str());
  if (entry == nullptr) fail("cannot load the module for {}: {}; {}", purpose, dlerror(), cure);
  return reinterpret_cast<const void* (*)()>(entry)();
}

}  // namespace halocline
