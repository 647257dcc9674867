// Holds everything in one scene, turned so that the world's up is the screen's.
import * as THREE from "./three.module.js";
import { Body, ShapeFactory } from "./bodies.js";
import { Arrows, Contacts, Trail, Zones } from "./marks.js";

const SCREEN_UP = new THREE.Vector3(0, 1, 0);
// The camera takes in the whole flight unless that is this many times the size of what flies.
const WIDEST_VIEW = 5;

export class World extends THREE.Group {
  constructor(scene, onChange) {
    super();
    this.scene = scene;
    const up = new THREE.Vector3(...scene.up).normalize();
    this.quaternion.setFromUnitVectors(up, SCREEN_UP);
    const factory = new ShapeFactory(scene, onChange);
    this.bodies = scene.bodies.map((spec) => new Body(spec, factory));
    this.trails = scene.bodies.map((spec, index) => {
      // A body that is not of the run's world brings its own trail.
      const samples = spec.trail ?? scene.trails.samples.filter(([, points]) => points[index]).map(([time, points]) => [time, points[index]]);
      return new Trail(spec.colour, samples.map(([time, point]) => [time, new THREE.Vector3(...point)]), Boolean(scene.live));
    });
    this.marks = {
      coils: new Arrows(0xd966f2, 0.008),
      fans: new Arrows(0x4de6e6, 0.008),
      contacts: new Contacts(),
      trails: this.trails.reduce((group, trail) => group.add(trail), new THREE.Group()),
      zones: new Zones(scene.zones),
    };
    this.add(...this.bodies, ...Object.values(this.marks));
  }

  // Draws the last of `frames`, with the latest contacts of any.
  show(frames) {
    const frame = frames.at(-1);
    this.frame = frame;
    for (const [index, body] of this.bodies.entries()) {
      body.setPoses(frame.poses[index]);
      const trail = this.trails[index];
      trail.visible = body.visible && !body.spec.is_scenery;
      if (trail.visible && this.scene.live) trail.extend(frame.time_s, body.position);
      if (trail.visible) trail.endAt(frame.time_s, body.position);
    }
    const onBodies = (forces) => forces.filter(([body]) => this.bodies[body].visible).map(([body, force]) => [this.bodies[body].centreOfMass(), force]);
    this.marks.coils.draw(onBodies(frame.coil_forces));
    this.marks.fans.draw(onBodies(frame.fan_forces));
    this.marks.contacts.draw(frames.findLast(({ contacts }) => contacts.length > 0)?.contacts ?? []);
    this.marks.zones.showAt(frame.time_s);
    this.updateMatrixWorld();
    for (const body of this.bodies.filter(({ visible }) => visible)) updateExtent(body);
  }

  // Returns the box that the camera is to keep in sight, in the screen's axes: that of the body
  // with this index or, with none, that of all that move.
  focus(index) {
    const present = this.bodies.filter((body) => body.visible);
    const moving = present.filter((body) => !body.spec.is_scenery);
    let chosen = moving.length > 0 ? moving : present;
    if (this.bodies[index]?.visible) chosen = [this.bodies[index]];
    const now = new THREE.Box3();
    const wholeFlight = new THREE.Box3();
    for (const body of chosen) {
      now.union(body.extent.clone().translate(body.getWorldPosition(new THREE.Vector3())));
      const { bounds } = this.trails[this.bodies.indexOf(body)];
      if (bounds.isEmpty()) continue;
      const path = bounds.clone().applyMatrix4(this.matrixWorld);
      wholeFlight.union(new THREE.Box3(path.min.add(body.extent.min), path.max.add(body.extent.max)));
    }
    const size = (box) => box.getSize(new THREE.Vector3()).length();
    const widest = WIDEST_VIEW * chosen.reduce((sum, body) => sum + size(body.extent), 0);
    return index === undefined && !wholeFlight.isEmpty() && size(wholeFlight) < Math.max(widest, size(now)) ? wholeFlight : now;
  }

  dispose() {
    this.traverse((object) => {
      object.geometry?.dispose();
      for (const material of [object.material ?? []].flat()) {
        material.map?.dispose();
        material.dispose();
      }
    });
  }
}

// Updates the box that a body has needed so far, about its origin and in the screen's axes. It only
// grows, so that the camera is calm.
function updateExtent(body) {
  const origin = body.getWorldPosition(new THREE.Vector3());
  const box = new THREE.Box3().setFromObject(body).expandByPoint(origin).translate(origin.negate());
  // Seen from above, the far side of its top stands higher than the middle.
  body.top = box.max.y + 0.2 * Math.min(box.max.x - box.min.x, box.max.z - box.min.z);
  body.extent = body.extent?.union(box) ?? box.expandByScalar(0.02);
}
