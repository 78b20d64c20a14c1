//! Costs for the observers of searches that count steps and otherwise have no use for costs.

use crate::search::Event;
use crate::search::graph::Graph;
use crate::search::marks::{BACKWARD, ORIGIN, arrival};
use crate::search::workspace::lengthen;

/// Describes a cell that lies `depth` steps from its origin. Its parent must have been described.
pub fn describe(graph: &Graph, costs: &mut Vec<f64>, cell: usize, mark: u8, depth: usize) -> Event {
    if graph.steps_cost_the_same {
        return graph.event(cell, mark, depth as f64 * graph.least_cost, 0.0);
    }
    lengthen(costs, graph.cells());
    let parent = graph.parent(cell, mark);
    let paid_for = if mark & BACKWARD == 0 { cell } else { parent };
    costs[cell] = match mark & ORIGIN {
        0 => costs[parent] + graph.cost(paid_for, arrival(mark)),
        _ => 0.0,
    };
    graph.event(cell, mark, costs[cell], 0.0)
}
