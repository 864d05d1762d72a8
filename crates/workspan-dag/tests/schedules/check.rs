//! A checker that shares no code with the schedulers: it sees only costs, edges and placements.

use workspan_dag::Schedule;

/// Panics unless `schedule` runs every task after its predecessors, one at a time on each worker.
pub fn assert_valid(costs: &[f64], edges: &[(u32, u32)], workers: u32, schedule: &Schedule) {
    assert_eq!(schedule.placements.len(), costs.len());
    let dust = schedule.makespan * 1e-11;
    let start = |task: usize| schedule.placements[task].start;
    let end = |task: usize| start(task) + costs[task];
    for &(earlier, later) in edges {
        let in_order = end(earlier as usize) <= start(later as usize) + dust;
        assert!(in_order, "{later} starts before {earlier} ends");
    }
    for (a, placed) in schedule.placements.iter().enumerate() {
        assert!(placed.worker < workers && placed.start >= 0.0);
        for b in (0..a).filter(|&b| schedule.placements[b].worker == placed.worker) {
            let apart = end(a) <= start(b) + dust || end(b) <= start(a) + dust;
            assert!(apart, "{a} and {b} overlap on worker {}", placed.worker);
        }
    }
    let last_end = (0..costs.len()).map(end).fold(0.0, f64::max);
    assert!((last_end - schedule.makespan).abs() <= dust);
}
