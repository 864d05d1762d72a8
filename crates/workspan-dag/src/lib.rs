//! Task graphs: work, span and schedules.
