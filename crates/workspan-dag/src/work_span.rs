//! What work and span alone say about the time on any number of workers.

/// The two numbers that sum up a computation, in one unit.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct WorkSpan {
    /// T₁: the cost of all tasks together.
    pub work: f64,
    /// T∞: the cost of the longest chain of dependencies.
    pub span: f64,
}

impl WorkSpan {
    /// T₁/T∞, the most speedup that there can be. Not a number when there is no work.
    pub fn parallelism(self) -> f64 {
        self.work / self.span
    }

    /// The parallelism for each worker.
    pub fn slackness(self, workers: f64) -> f64 {
        self.parallelism() / workers
    }

    /// The work law and the span law together: no schedule is shorter than max(T₁/P, T∞).
    pub fn lower_bound(self, workers: f64) -> f64 {
        (self.work / workers).max(self.span)
    }

    /// T₁/P + T∞. No schedule that keeps its workers busy whenever it can is longer.
    pub fn greedy_bound(self, workers: f64) -> f64 {
        self.work / workers + self.span
    }

    /// The c∞ for which `makespan` = T₁/P + c∞·T∞.
    pub fn span_overhead(self, workers: f64, makespan: f64) -> f64 {
        (makespan - self.work / workers).max(0.0) / self.span
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_optimised_chess_program_loses_on_512_workers() {
        let versions = [(2048.0, 1.0), (1024.0, 8.0)].map(|(work, span)| WorkSpan { work, span });
        assert_eq!(versions.map(|v| v.greedy_bound(32.0)), [65.0, 40.0]);
        assert_eq!(versions.map(|v| v.greedy_bound(512.0)), [5.0, 10.0]);
        assert_eq!(versions.map(|v| v.slackness(32.0)), [64.0, 4.0]);
        assert_eq!(versions.map(|v| v.slackness(512.0)), [4.0, 0.25]);
        assert_eq!(versions.map(|v| v.lower_bound(512.0)), [4.0, 8.0]);
        assert_eq!(versions[1].span_overhead(512.0, 18.0), 2.0);
    }
}
