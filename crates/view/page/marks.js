// Draws force arrows, contact points, trails and zones, all in the world's axes.
import * as THREE from "./three.module.js";
import { colourOf } from "./bodies.js";
import { lastAtOrBefore } from "./sources.js";

const ARROW_AXIS = new THREE.Vector3(0, 1, 0);
const HEAD_LENGTH_M = 0.07;
const MAX_MARKS = 500;
// The number of samples that a live trail may grow to before it is thinned.
const LIVE_POINTS = 4000;
const ZONE_COLOURS = { in: 0x4dd980, out: 0xff4d40, clutter: 0x4d8cff };

// Shows as many of its children as there are things to mark, making more when needed.
class Pool extends THREE.Group {
  show(items, make, update) {
    while (this.children.length < Math.min(items.length, MAX_MARKS)) this.add(make());
    for (const [index, child] of this.children.entries()) {
      child.visible = index < items.length;
      if (child.visible) update(child, items[index]);
    }
  }
}

export class Arrows extends Pool {
  constructor(color, radius) {
    super();
    const material = new THREE.MeshLambertMaterial({ color, emissive: color, emissiveIntensity: 0.45 });
    const shaft = new THREE.CylinderGeometry(radius, radius, 1, 12).translate(0, 0.5, 0);
    const head = new THREE.ConeGeometry(3 * radius, 1, 16).translate(0, -0.5, 0);
    this.make = () => new THREE.Group().add(new THREE.Mesh(shaft, material), new THREE.Mesh(head, material));
  }

  // Draws an arrow for each pair of a point and a force.
  draw(forces) {
    const drawn = forces.filter(([, force]) => Math.hypot(...force.arrow_m) > 1e-3);
    this.show(drawn, this.make, (arrow, [from, force]) => {
      const span = new THREE.Vector3(...force.arrow_m);
      const length = span.length();
      const [shaft, head] = arrow.children;
      arrow.position.copy(from);
      arrow.quaternion.setFromUnitVectors(ARROW_AXIS, span.normalize());
      head.scale.y = Math.min(HEAD_LENGTH_M, length / 2);
      head.position.y = length;
      shaft.scale.y = length - head.scale.y;
    });
  }
}

export class Contacts extends THREE.Group {
  dots = new Pool();
  arrows = new Arrows(0xff4d40, 0.004);
  #ball = new THREE.SphereGeometry(0.014, 16, 10);
  // A contact lies between two bodies, which would hide it.
  #material = new THREE.MeshBasicMaterial({ color: 0xff4d40, depthTest: false, transparent: true });

  constructor() {
    super();
    this.add(this.dots, this.arrows);
  }

  draw(contacts) {
    const placed = contacts.map(([point, force]) => [new THREE.Vector3(...point), force]);
    this.dots.show(placed, () => new THREE.Mesh(this.#ball, this.#material), (dot, [point]) => dot.position.copy(point));
    this.arrows.draw(placed);
  }
}

export class Trail extends THREE.Line {
  #isBufferStale = true;

  // Each sample is a time and a position.
  constructor(colour, samples, isLive) {
    super(new THREE.BufferGeometry(), new THREE.LineBasicMaterial({ color: colourOf(colour) }));
    this.samples = samples;
    this.capacity = samples.length + (isLive ? Math.max(LIVE_POINTS - samples.length, 64) : 0);
    this.bounds = new THREE.Box3().setFromPoints(samples.map(([, point]) => point));
    this.geometry.setAttribute("position", new THREE.BufferAttribute(new Float32Array(3 * (this.capacity + 1)), 3));
    this.frustumCulled = false;
    this.tip = 0;
  }

  extend(time, point) {
    if (this.samples.length > 0 && this.samples.at(-1)[1].distanceTo(point) < 0.002) return;
    if (this.samples.length === this.capacity) this.samples = this.samples.filter((_, index) => index % 2 === 0);
    this.samples.push([time, point.clone()]);
    this.bounds.expandByPoint(point);
    this.#isBufferStale = true;
  }

  // The point after the last sample that is shown is borrowed, so that the line ends at the body.
  endAt(time, point) {
    const positions = this.geometry.attributes.position;
    const restore = (index) => this.samples[index]?.[1].toArray(positions.array, 3 * index);
    if (this.#isBufferStale) {
      for (const index of this.samples.keys()) restore(index);
    }
    restore(this.tip);
    this.tip = lastAtOrBefore(this.samples, time, ([sampleTime]) => sampleTime) + 1;
    point.toArray(positions.array, 3 * this.tip);
    this.geometry.setDrawRange(0, this.tip + 1);
    positions.needsUpdate = true;
    this.#isBufferStale = false;
  }
}

export class Zones extends THREE.Group {
  constructor(history) {
    super();
    this.history = history;
    for (const { boxes } of history) {
      const group = new THREE.Group();
      for (const zone of Object.values(boxes)) group.add(zoneBox(zone));
      this.add(group);
    }
  }

  showAt(time) {
    const current = lastAtOrBefore(this.history, time, (zones) => zones.time_s);
    for (const [index, group] of this.children.entries()) group.visible = index === current;
  }
}

// Returns a zone's box. A keep-in zone shows only its far walls, so that it veils nothing.
function zoneBox({ keep, from_m, to_m }) {
  const geometry = new THREE.BoxGeometry(...from_m.map((from, axis) => Math.abs(to_m[axis] - from)));
  const color = ZONE_COLOURS[keep];
  const walls = keep === "in" ? { opacity: 0.05, side: THREE.BackSide } : { opacity: 0.2 };
  const box = new THREE.Mesh(geometry, new THREE.MeshBasicMaterial({ color, transparent: true, depthWrite: false, ...walls }));
  box.add(new THREE.LineSegments(new THREE.EdgesGeometry(geometry), new THREE.LineBasicMaterial({ color, transparent: true, opacity: 0.7 })));
  box.position.set(...from_m.map((from, axis) => (from + to_m[axis]) / 2));
  return box;
}
