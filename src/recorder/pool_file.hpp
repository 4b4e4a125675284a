#pragma once

#include "wire/pool.hpp"

namespace clgap::recorder {

/// Makes and maps this process's pool, as the environment asks. Null if nobody collects, or if it
/// cannot be made; then the job runs unrecorded.
wire::PoolFront* create_pool();

}  // namespace clgap::recorder
