// The boxes of a flame graph. A large graph has far more than the screen has pixels,
// so the boxes under one are worked out when first asked for.

import { sum } from "../shared/numbers.js";
import { baseScale, comparing } from "./compare.js";
import { frameOf } from "./data.js";
import { currentMetric } from "./metrics.js";
import { state } from "./state.js";

// A Tree is a list of stacks. Each node comes right before those below it. Without a scale it has no base.
class Tree {
  constructor(list, scale) {
    const path = [];
    this.frame = list.frame.map((number) => frameOf(number >> 1));
    this.inlined = list.frame.map((number) => (number & 1) === 1);
    this.own = list.own;
    this.base = scale ? list.base.map((value) => value * scale) : null;
    this.parent = list.depth.map((depth, node) => ((path[depth] = node), depth === 0 ? -1 : path[depth - 1]));
    this.end = this.parent.map((_, node) => node + 1);
    for (let node = this.parent.length - 1; node >= 0; node--) {
      const parent = this.parent[node];
      if (parent >= 0) this.end[parent] = Math.max(this.end[parent], this.end[node]);
    }
    this.nodes = [...this.parent.keys()];
  }

  sum(nodes, values = this.own) {
    return values ? nodes.reduce((total, node) => total + values[node], 0) : 0;
  }

  // having says of each node whether its stack has a frame that passes a test.
  having(test) {
    const has = [];
    for (const node of this.nodes) has.push(has[this.parent[node]] || test(this.frame[node]));
    return has;
  }
}

// A Box stands for the stacks that end at some nodes of a tree. Its frame is null at the root.
class Box {
  constructor(tree, above, frame, inlined, stacks, expand) {
    Object.assign(this, { tree, above, frame, inlined, stacks, expand, depth: above ? above.depth + 1 : 0 });
    this.value = tree.sum(stacks);
    this.base = tree.sum(stacks, tree.base);
    this.width = this.value + this.base;
  }

  get below() {
    return (this.expanded ??= this.expand(this).filter((box) => box.width > 0).sort((a, b) => b.width - a.width));
  }

  get own() {
    return Math.max(this.value - sum(this.below.map((box) => box.value)), 0);
  }

  // path names the box by a hash of each frame down to it, as whole names would make a URL of many kilobytes.
  get path() {
    return this.above ? [this.above.path, hashOf(this.frame.name).toString(36)].filter(Boolean).join(".") : "";
  }

  // find follows a path as far as this graph has it.
  find(path) {
    let box = this;
    for (const step of path.split(".")) {
      const next = box.below.find((b) => hashOf(b.frame.name).toString(36) === step);
      if (!next) break;
      box = next;
    }
    return box;
  }
}

// hashOf is FNV-1a.
export const hashOf = (text) => [...text].reduce((hash, c) => Math.imul(hash ^ c.codePointAt(0), 16777619), 2166136261) >>> 0;

function topDown(tree) {
  const callees = (from, to) => (above) => {
    const boxes = [];
    for (let node = from; node < to; node = tree.end[node]) {
      boxes.push(new Box(tree, above, tree.frame[node], tree.inlined[node], tree.nodes.slice(node, tree.end[node]), callees(node + 1, tree.end[node])));
    }
    return boxes;
  };
  return new Box(tree, null, null, false, tree.nodes, callees(0, tree.nodes.length));
}

function bottomUp(tree) {
  // A climb is a stack, and the node that it has been followed up to.
  const callers = (climbs) => (above) =>
    [...Map.groupBy(climbs.filter(([, at]) => at >= 0), ([, at]) => tree.frame[at])].map(([frame, group]) =>
      new Box(tree, above, frame, group.every(([, at]) => tree.inlined[at]), group.map(([stack]) => stack), callers(group.map(([stack, at]) => [stack, tree.parent[at]]))));
  const stacks = tree.nodes.filter((node) => tree.own[node] > 0 || tree.base?.[node] > 0);
  return new Box(tree, null, null, false, stacks, callers(stacks.map((stack) => [stack, stack])));
}

const roots = new Map();

export function rootOf(metric, inverted) {
  const compared = comparing(metric), key = [metric.name, inverted, compared].join();
  if (!roots.has(key)) {
    const ready = inverted ? metric.graph.inverted : metric.graph.boxes;
    roots.set(key, ready ? topDown(new Tree(ready, compared && baseScale(metric.total ?? metric.self))) : bottomUp(rootOf(metric, false).tree));
  }
  return roots.get(key);
}

export const isInverted = () => state.has("inverted");
export const zoomedBox = () => rootOf(currentMetric(), isInverted()).find(state.get("zoom") ?? "");
