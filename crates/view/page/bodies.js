// Builds the three.js objects of a body from its model's shapes.
import * as THREE from "./three.module.js";

// With more shapes than this, round ones have fewer sides.
const MANY_SHAPES = 400;
// Scenery is glassy, since it often stands between the camera and what it holds.
const SCENERY_OPACITY = 0.55;
const GHOST_OPACITY = 0.35;

export function colourOf([red, green, blue]) {
  return new THREE.Color().setRGB(red, green, blue, THREE.SRGBColorSpace);
}

function setPose(object, pose) {
  object.position.fromArray(pose);
  object.quaternion.fromArray(pose, 3);
}

const WHITE = [1, 1, 1, 1];

function decodeBase64(base64) {
  return Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0)).buffer;
}

function meshGeometry({ vertices = "", faces = "", paint }) {
  let geometry = new THREE.BufferGeometry();
  geometry.setAttribute("position", new THREE.BufferAttribute(new Float32Array(decodeBase64(vertices)), 3));
  geometry.setIndex(new THREE.BufferAttribute(new Uint16Array(decodeBase64(faces)), 1));
  if (paint?.texture_coordinates) {
    // Faces that share a vertex may lie in different parts of the texture.
    geometry = geometry.toNonIndexed();
    geometry.setAttribute("uv", new THREE.BufferAttribute(new Float32Array(decodeBase64(paint.texture_coordinates)), 2));
  }
  let firstCorner = 0;
  for (const [index, group] of (paint?.groups ?? []).entries()) {
    geometry.addGroup(firstCorner, 3 * group.face_count, index);
    firstCorner += 3 * group.face_count;
  }
  return geometry;
}

// Shapes of one size share their triangles, and those of one colour their material.
export class ShapeFactory {
  #cache = new Map();

  // `onChange` is called when a texture has been decoded.
  constructor(scene, onChange) {
    this.onChange = onChange;
    this.meshes = scene.meshes;
    this.sides = scene.bodies.reduce((count, body) => count + body.shapes.length, 0) > MANY_SHAPES ? 12 : 40;
  }

  #cached(key, make) {
    const text = JSON.stringify(key);
    if (!this.#cache.has(text)) this.#cache.set(text, make());
    return this.#cache.get(text);
  }

  #geometry({ box, sphere, cylinder, ring, mesh }) {
    const sides = this.sides;
    if (box) return new THREE.BoxGeometry(...box.size_m);
    if (sphere) return new THREE.SphereGeometry(sphere.radius_m, sides, sides / 2 + 2);
    if (cylinder) return new THREE.CylinderGeometry(cylinder.radius_m, cylinder.radius_m, cylinder.length_m, sides).rotateX(Math.PI / 2);
    if (ring) return new THREE.TorusGeometry(ring.radius_m, ring.tube_radius_m, sides / 2, 2 * sides).rotateY(Math.PI / 2);
    return meshGeometry(this.meshes[mesh.id] ?? {}).scale(...mesh.scale);
  }

  #texture(meshId, index) {
    return this.#cached(["texture", meshId, index], () => {
      // A browser tells an image's format from its bytes, whatever type the address states.
      const address = `data:image/png;base64,${this.meshes[meshId].paint.textures[index]}`;
      const texture = new THREE.TextureLoader().load(address, this.onChange);
      return Object.assign(texture, { colorSpace: THREE.SRGBColorSpace, wrapS: THREE.RepeatWrapping, wrapT: THREE.RepeatWrapping, anisotropy: 4 });
    });
  }

  #material(colour, maxOpacity, isMesh, map = null) {
    const opacity = Math.min(colour[3], maxOpacity);
    const surface = { color: colourOf(colour), map, opacity, transparent: opacity < 1, depthWrite: opacity === 1, shininess: 40 };
    // The offset keeps a box's faces behind its edges.
    const facets = isMesh ? { flatShading: true, side: THREE.DoubleSide } : { polygonOffset: true, polygonOffsetFactor: 1 };
    return this.#cached([colour, opacity, isMesh, map?.uuid], () => new THREE.MeshPhongMaterial({ ...surface, ...facets }));
  }

  // A mesh's own colours and textures win over the shape's colour, as in RViz.
  #materials({ mesh }, colour, maxOpacity) {
    const paint = mesh && this.meshes[mesh.id]?.paint;
    if (!paint) return this.#material(colour, maxOpacity, Boolean(mesh));
    return paint.groups.map(({ material }) => {
      const map = material.texture === null ? null : this.#texture(mesh.id, material.texture);
      return this.#material(material.colour ?? (map ? WHITE : colour), maxOpacity, true, map);
    });
  }

  shape({ geometry, colour, pose }, maxOpacity) {
    const triangles = this.#cached(geometry, () => this.#geometry(geometry));
    const shape = new THREE.Mesh(triangles, this.#materials(geometry, colour, maxOpacity));
    if (geometry.box && this.sides > 12) {
      const edgeMaterial = this.#cached("edgeMaterial", () => new THREE.LineBasicMaterial({ color: 0x101722, transparent: true, opacity: 0.45 }));
      shape.add(new THREE.LineSegments(this.#cached(["edges", geometry], () => new THREE.EdgesGeometry(triangles)), edgeMaterial));
    }
    setPose(shape, pose);
    return shape;
  }
}

export class Body extends THREE.Group {
  constructor(spec, factory) {
    super();
    this.spec = spec;
    this.visible = false;
    this.frames = spec.welds.map((weld, index) => {
      if (index === 0) return this;
      const frame = new THREE.Group();
      if (weld) setPose(frame, weld);
      this.add(frame);
      return frame;
    });
    let maxOpacity = 1;
    if (spec.is_scenery) maxOpacity = SCENERY_OPACITY;
    if (spec.is_ghost) maxOpacity = GHOST_OPACITY;
    for (const shape of spec.shapes) this.frames[shape.frame].add(factory.shape(shape, maxOpacity));
  }

  setPoses(poses = []) {
    this.visible = Boolean(poses[0]);
    for (const [index, pose] of poses.entries()) {
      if (pose) setPose(this.frames[index], pose);
    }
  }

  // Returns the body's centre of mass in the world's axes.
  centreOfMass() {
    return new THREE.Vector3(...this.spec.com_m).applyQuaternion(this.quaternion).add(this.position);
  }
}
