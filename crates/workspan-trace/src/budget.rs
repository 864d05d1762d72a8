//! Keeping the graphs of a recording within a fixed amount of memory.

use workspan_dag::folded::Folded;

/// The most shares that a graph keeps: about 6 MB of memory, and 2 MB of file.
pub const BUDGET: usize = 50_000;

/// Less work than this is worth few steals, and to keep its shape would slow the run.
const FINEST_GRAIN: f64 = 50e-6;

/// The grain that graphs are folded to, which grows as they do.
pub struct Budget {
    /// In seconds of work.
    pub grain: f64,
    /// How many terms there may be before they are weighed again.
    unweighed: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            grain: FINEST_GRAIN,
            unweighed: BUDGET / 4,
        }
    }
}

impl Budget {
    /// Enforces the budget if `graphs` have grown much since that was last done.
    pub fn check(&mut self, graphs: &mut [&mut Folded]) {
        if terms(graphs) > self.unweighed {
            self.enforce(graphs);
        }
    }

    /// Coarsens `graphs` until they fit.
    pub fn enforce(&mut self, graphs: &mut [&mut Folded]) {
        let work: f64 = graphs.iter().map(|g| g.total().cost().work.abs()).sum();
        let weight = |graphs: &[&mut Folded]| graphs.iter().map(|g| g.weight()).sum::<usize>();
        // Open frames cannot be folded together, so a very deep stack may stay over the budget.
        while weight(graphs) > BUDGET && self.grain < work.max(1.0) {
            self.grain = (2.0 * self.grain).max(2.0 * work / BUDGET as f64);
            graphs.iter_mut().for_each(|g| g.coarsen(self.grain));
        }
        self.unweighed = (2 * terms(graphs)).max(BUDGET / 4);
    }
}

fn terms(graphs: &[&mut Folded]) -> usize {
    graphs.iter().map(|graph| graph.terms()).sum()
}
