#pragma once

#include "booster/driver.hpp"

namespace clgap::booster {

/// `none` only if it is certain that no kernel of this built program calls printf.
Hindrance printing_of(cl_program program);

}  // namespace clgap::booster
