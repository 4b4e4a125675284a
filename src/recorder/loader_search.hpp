#pragma once

namespace clgap::recorder {

/// The loader that the program would have used without the stand-in, or null. `caller` is an
/// address in the module that calls OpenCL, whose run path counts. The loader is never unloaded.
void* open_real_loader(const void* caller);

/// Keeps the module that holds `address` loaded for good, and tells whether it is a real loader.
bool keep_if_loader(const void* address);

}  // namespace clgap::recorder
