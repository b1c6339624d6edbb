"""Running a task: live, simulated, resumed or replayed."""
