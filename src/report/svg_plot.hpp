#pragma once

#include <string>

#include "layout/figure.hpp"

namespace clgap {

/// The panels and their key. Their widths follow the page's, and their text keeps its size.
std::string plots_html(const Plots& plots);

/// A file of its own. The figure must hold plots.
std::string print_svg(const Figure& figure);

}  // namespace clgap
