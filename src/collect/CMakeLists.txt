clgap_library(collect
  SOURCES backlog.cpp bookmark.cpp boost_outcome.cpp collector.cpp feed.cpp holdings_tracker.cpp
          job.cpp job_environment.cpp mapped_pool.cpp miss_texts.cpp pool_drain.cpp process_view.cpp
          record_translator.cpp shared_mapping.cpp site_namer.cpp spool.cpp stack_naming.cpp
          stamp_scale.cpp stored_analysis.cpp stray_search.cpp symbol_file.cpp user_events.cpp
          stacks/cpu_samples.cpp stacks/frame_pointer.cpp stacks/host_sampler.cpp stacks/native_stacks.cpp
          stacks/process_sampler.cpp stacks/python_layout.cpp stacks/python_stacks.cpp
          stacks/sample_store.cpp stacks/thread_probe.cpp stacks/timer_samples.cpp
  USES clgap_analysis clgap_sensors clgap_trace clgap_wire spdlog::spdlog Threads::Threads dw::dw)
clgap_hot(clgap_collect)
