#pragma once

#include "analysis/result.hpp"
#include "report/page.hpp"

// The text of each kind of result, one to a file.
namespace clgap {

void write_text(Page& page, const Result& result, const DevicesResult& devices, bool details);
void write_text(Page& page, const Result& result, const CycleResult& cycle, bool details);
void write_text(Page& page, const Result& result, const FloorResult& floor, bool details);
void write_text(Page& page, const Result& result, const RecordingResult& recording, bool details);
void write_text(Page& page, const Result& result, const WhatIfResult& whatif, bool details);
void write_text(Page& page, const Result& result, const CompareResult& comparison, bool details);

}  // namespace clgap
