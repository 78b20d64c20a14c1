//! The data that a contraction hierarchy stores.

use super::core_landmarks::CoreLandmarks;
use super::entries::Entries;
use super::hub_labels::HubLabels;
use super::shortcuts::ShortcutTable;
use super::transit::TransitTable;
use super::upward_graph::UpwardGraph;

/// A contraction hierarchy for one grid on which all open cells cost the same.
pub struct Hierarchy {
    pub(super) entries: Entries,
    pub(super) upward: UpwardGraph,
    pub(super) paths: ShortcutTable,
    pub(super) top: TopMethod,
}

/// How a query crosses the top of the hierarchy. The top is the core, unless it has hub labels.
pub enum TopMethod {
    /// These cover the core and as many nodes below it as fit, which is often all of them.
    HubLabels(HubLabels),
    TransitTable(TransitTable),
    CoreLandmarks(CoreLandmarks),
}

impl Hierarchy {
    /// The lowest node of the top, at which an upward search stops.
    pub(super) fn first_in_top(&self) -> u32 {
        match &self.top {
            TopMethod::HubLabels(labels) => labels.first_node(),
            TopMethod::TransitTable(_) | TopMethod::CoreLandmarks(_) => self.upward.first_in_core,
        }
    }
}
