// The camera, the lights and the floor. Here y is up.
import * as THREE from "./three.module.js";
import { OrbitControls } from "./OrbitControls.js";

const BACKGROUND = 0x101722;
const FIRST_DIRECTION = new THREE.Vector3(0.55, 0.42, 1).normalize();
const FIELD_OF_VIEW_DEG = 35;
// How far the grid reaches from its middle, in cells.
const GRID_REACH = 24;

export class Stage {
  #focus = null;
  #fittedRadius = 0;
  #isUserControlled = false;
  #floor = Infinity;

  constructor(canvas, onChange) {
    this.renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
    this.scene = new THREE.Scene();
    this.scene.background = new THREE.Color(BACKGROUND);
    this.camera = new THREE.PerspectiveCamera(FIELD_OF_VIEW_DEG);
    this.camera.position.copy(FIRST_DIRECTION).multiplyScalar(4);
    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.addEventListener("change", onChange);
    this.controls.addEventListener("start", () => (this.#isUserControlled = true));

    const sun = new THREE.DirectionalLight(0xffffff, 1.7);
    sun.position.set(-0.5, 1.4, 0.9);
    this.grid = fadingGrid();
    this.scene.add(new THREE.HemisphereLight(0xffffff, 0x4a5568, 1.7), sun, this.grid);
  }

  // Forgets the framing, so that the camera fits the next focus afresh.
  reframe() {
    this.#focus = null;
    this.#fittedRadius = 0;
    this.#isUserControlled = false;
    this.#floor = Infinity;
  }

  // The camera moves with `box`, and backs away as it grows until the user takes over.
  follow(box, hasGround) {
    const { center, radius } = box.getBoundingSphere(new THREE.Sphere());
    if (box.isEmpty() || !Number.isFinite(radius)) return;
    const shift = center.clone().sub(this.#focus ?? this.controls.target);
    this.camera.position.add(shift);
    this.controls.target.add(shift);
    this.#focus = center;
    if (!this.#isUserControlled && radius > this.#fittedRadius) {
      const halfAngle = THREE.MathUtils.degToRad(FIELD_OF_VIEW_DEG / 2) * Math.min(1, innerWidth / innerHeight);
      this.camera.position.sub(this.controls.target).setLength((1.05 * radius) / Math.sin(halfAngle)).add(this.controls.target);
      this.#fittedRadius = radius;
    }
    this.#floor = hasGround ? 0 : Math.min(this.#floor, box.min.y - 0.15 * radius);
  }

  render() {
    const { camera, renderer, grid, controls } = this;
    const size = renderer.getSize(new THREE.Vector2());
    if (size.x !== innerWidth || size.y !== innerHeight || renderer.getPixelRatio() !== devicePixelRatio) {
      renderer.setDrawingBufferSize(innerWidth, innerHeight, devicePixelRatio);
    }
    const distance = camera.position.distanceTo(controls.target);
    Object.assign(camera, { aspect: innerWidth / innerHeight, near: distance / 100, far: distance * 1000 });
    camera.lookAt(controls.target);
    camera.updateProjectionMatrix();

    const decade = 10 ** Math.floor(Math.log10(distance / 10));
    this.cell = decade * [5, 2, 1].find((factor) => factor * decade <= distance / 9.999);
    const snapped = (value) => Math.round(value / this.cell) * this.cell;
    grid.position.set(snapped(controls.target.x), Number.isFinite(this.#floor) ? this.#floor : 0, snapped(controls.target.z));
    grid.scale.setScalar(this.cell);
    renderer.render(this.scene, camera);
  }

  // Returns a point's place in pixels from the top left, or null if it is behind the camera.
  onScreen(point) {
    const { x, y, z } = point.clone().project(this.camera);
    return Math.abs(z) < 1 ? [((1 + x) / 2) * innerWidth, ((1 - y) / 2) * innerHeight] : null;
  }
}

// Each cell's side is a line of its own, so that it can fade by itself.
function fadingGrid() {
  const points = [];
  const colours = [];
  const colour = new THREE.Color(0x3b4d69);
  const addVertex = (x, z) => {
    points.push(x, 0, z);
    colours.push(...colour, Math.max(0, 1 - Math.hypot(x, z) / GRID_REACH) ** 1.5);
  };
  for (let line = -GRID_REACH; line <= GRID_REACH; line++) {
    for (let step = -GRID_REACH; step < GRID_REACH; step++) {
      for (const [x, z] of [[line, step], [line, step + 1], [step, line], [step + 1, line]]) addVertex(x, z);
    }
  }
  const geometry = new THREE.BufferGeometry().setAttribute("position", new THREE.Float32BufferAttribute(points, 3));
  geometry.setAttribute("color", new THREE.Float32BufferAttribute(colours, 4));
  return new THREE.LineSegments(geometry, new THREE.LineBasicMaterial({ vertexColors: true, transparent: true, depthWrite: false }));
}
