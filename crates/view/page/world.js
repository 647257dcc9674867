// Everything in one scene, turned so that the world's own up is the screen's.
import * as THREE from "./three.module.js";
import { Body, Workshop } from "./bodies.js";
import { Arrows, Contacts, Trail, Zones } from "./marks.js";

const SCREEN_UP = new THREE.Vector3(0, 1, 0);
// The camera takes in the whole flight unless that is this many times the size of what flies.
const WIDEST_VIEW = 5;

export class World extends THREE.Group {
  constructor(scene) {
    super();
    this.scene = scene;
    const up = new THREE.Vector3(...scene.up).normalize();
    this.quaternion.setFromUnitVectors(up, SCREEN_UP);
    const workshop = new Workshop(scene);
    this.bodies = scene.bodies.map((spec) => new Body(spec, workshop));
    this.trails = scene.bodies.map((spec, index) => {
      const samples = scene.trails.samples.filter(([, points]) => points[index]);
      return new Trail(spec.colour, samples.map(([time, points]) => [time, new THREE.Vector3(...points[index])]), Boolean(scene.live));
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

  // The last of `frames` is drawn, with the latest contacts of any.
  show(frames) {
    const frame = (this.frame = frames.at(-1));
    this.bodies.forEach((body, index) => {
      body.pose(frame.poses[index]);
      const trail = this.trails[index];
      trail.visible = body.visible && !body.spec.is_scenery;
      if (trail.visible && this.scene.live) trail.extend(frame.time_s, body.position);
      if (trail.visible) trail.endAt(frame.time_s, body.position);
    });
    const onBodies = (forces) => forces.filter(([body]) => this.bodies[body].visible).map(([body, force]) => [this.bodies[body].centreOfMass(), force]);
    this.marks.coils.point(onBodies(frame.coil_forces));
    this.marks.fans.point(onBodies(frame.fan_forces));
    this.marks.contacts.mark(frames.findLast((own) => own.contacts.length > 0)?.contacts ?? []);
    this.marks.zones.showAt(frame.time_s);
    this.updateMatrixWorld();
    this.bodies.filter((body) => body.visible).forEach(measure);
  }

  // What the camera is to keep in sight, in the screen's axes: one body by its index, or with none, all that move.
  focus(index) {
    const present = this.bodies.filter((body) => body.visible);
    const moving = present.filter((body) => !body.spec.is_scenery);
    const chosen = this.bodies[index]?.visible ? [this.bodies[index]] : moving.length > 0 ? moving : present;
    const [now, ever] = [new THREE.Box3(), new THREE.Box3()];
    for (const body of chosen) now.union(body.extent.clone().translate(body.getWorldPosition(new THREE.Vector3())));
    this.bodies.forEach((body, own) => {
      if (!chosen.includes(body) || this.trails[own].bounds.isEmpty()) return;
      const path = this.trails[own].bounds.clone().applyMatrix4(this.matrixWorld);
      ever.union(new THREE.Box3(path.min.add(body.extent.min), path.max.add(body.extent.max)));
    });
    const size = (box) => box.getSize(new THREE.Vector3()).length();
    const widest = WIDEST_VIEW * chosen.reduce((sum, body) => sum + size(body.extent), 0);
    return index === undefined && !ever.isEmpty() && size(ever) < Math.max(widest, size(now)) ? ever : now;
  }

  dispose() {
    this.traverse((object) => [object.geometry, object.material].forEach((own) => own?.dispose()));
  }
}

// The room that a body has needed so far, about its origin and in the screen's axes. It only grows, so the camera is calm.
function measure(body) {
  const origin = body.getWorldPosition(new THREE.Vector3());
  const box = new THREE.Box3().setFromObject(body).expandByPoint(origin).translate(origin.negate());
  // Seen from above, the far side of its top stands higher than the middle.
  body.top = box.max.y + 0.2 * Math.min(box.max.x - box.min.x, box.max.z - box.min.z);
  body.extent = body.extent?.union(box) ?? box.expandByScalar(0.02);
}
