//! Recording a running program.
