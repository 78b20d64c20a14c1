//! Chooses the order in which the core's nodes become hubs, most important first.
//!
//! A good hub lies on many shortest paths that no earlier hub lies on. Those paths are counted in a
//! sample of shortest-path trees (Delling, Goldberg, Pajor and Werneck, "Robust distance queries on
//! massive networks", 2014). Choosing a hub removes its subtree from each of them.

use crate::routing::index::limits::BuildLimits;

const NONE: u32 = u32::MAX;

/// A sample of trees over the core's nodes, which are numbered from 0.
pub struct SampleTrees {
    members: Vec<TreeMember>,
    /// For each node, its latest member.
    latest: Vec<u32>,
    /// For each node, 1 plus the number of sampled paths through it, or 0 once it has been chosen.
    scores: Vec<i32>,
    /// The number of members that have not been removed.
    size: usize,
    pending: Vec<u32>,
}

/// One node's place in one tree. All fields but `node` and the sizes are indexes of members.
#[derive(Clone, Copy)]
struct TreeMember {
    node: u32,
    parent: u32,
    first_child: u32,
    next_sibling: u32,
    /// The same node in an earlier tree.
    earlier: u32,
    /// The number of members in its subtree that have not been removed.
    subtree: i32,
    /// The most that it adds to a score. Without this, each tree's root would look important.
    max_score: i32,
}

impl SampleTrees {
    pub fn new(nodes: usize, limits: &mut BuildLimits) -> Option<Self> {
        let mut pending = Vec::new();
        limits.reserve(&mut pending, nodes)?;
        Some(Self {
            members: Vec::new(),
            latest: limits.filled(NONE, nodes)?,
            scores: limits.filled(1, nodes)?,
            size: 0,
            pending,
        })
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn release(self, limits: &mut BuildLimits) {
        limits.release(self.members);
    }

    /// Adds a tree. Each node comes with the index of its parent in the list, which precedes it. The
    /// first node is the root.
    pub fn add(
        &mut self,
        tree: impl ExactSizeIterator<Item = (u32, u32)>,
        limits: &mut BuildLimits,
    ) -> Option<()> {
        let (root, count) = (self.members.len(), tree.len());
        limits.reserve(&mut self.members, count)?;
        for (index, (node, parent)) in (root as u32..).zip(tree) {
            self.members.push(TreeMember {
                node,
                parent: if index == root as u32 {
                    NONE
                } else {
                    root as u32 + parent
                },
                first_child: NONE,
                next_sibling: NONE,
                earlier: std::mem::replace(&mut self.latest[node as usize], index),
                subtree: 1,
                max_score: 1 + count as i32 / 3,
            });
        }
        for index in (root..root + count).rev() {
            let member = self.members[index];
            self.scores[member.node as usize] += member.subtree.min(member.max_score);
            if let Some(parent) = self.members.get_mut(member.parent as usize) {
                parent.subtree += member.subtree;
                let sibling = std::mem::replace(&mut parent.first_child, index as u32);
                self.members[index].next_sibling = sibling;
            }
        }
        self.size += count;
        limits.spend(2 * count)
    }

    /// Returns the best node that has not been chosen yet, and removes the paths through it.
    pub fn choose(&mut self, limits: &mut BuildLimits) -> Option<u32> {
        limits.spend(self.scores.len() / 16)?;
        let best = self.scores.iter().copied().fold(0, i32::max);
        let node = self.scores.iter().position(|&score| score == best)?;
        let mut index = self.latest[node];
        while let Some(&member) = self.members.get(index as usize) {
            if member.subtree > 0 {
                self.remove(index);
            }
            index = member.earlier;
        }
        self.scores[node] = 0;
        Some(node as u32)
    }

    /// Removes a member's subtree.
    fn remove(&mut self, index: u32) {
        let TreeMember {
            mut parent,
            subtree,
            ..
        } = self.members[index as usize];
        while parent != NONE {
            self.shrink(parent, subtree);
            parent = self.members[parent as usize].parent;
        }
        self.size -= subtree as usize;
        self.pending.push(index);
        while let Some(index) = self.pending.pop() {
            let TreeMember {
                first_child: mut child,
                subtree,
                ..
            } = self.members[index as usize];
            self.shrink(index, subtree);
            while let Some(member) = self.members.get(child as usize) {
                self.pending.extend((member.subtree > 0).then_some(child));
                child = member.next_sibling;
            }
        }
    }

    fn shrink(&mut self, index: u32, by: i32) {
        let member = &mut self.members[index as usize];
        let before = member.subtree.min(member.max_score);
        member.subtree -= by;
        self.scores[member.node as usize] -= before - member.subtree.min(member.max_score);
    }
}
