#pragma once

namespace clgap::recorder {

struct Thread;

/// Marks do not start a recording. So a thread that begins to record says which phase it is in.
void record_open_phase(Thread& thread);
/// A thread that ends leaves its phases.
void record_last_phase(Thread& thread);

}  // namespace clgap::recorder
