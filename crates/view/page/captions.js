// Draws the text over the picture: the bodies' names and forces, and the world's axes.
import * as THREE from "./three.module.js";
import { colourOf } from "./bodies.js";

const MAX_LABELS = 16;
const AXES = [["X", "#ff6b6b"], ["Y", "#6bdc8b"], ["Z", "#6ba8ff"]];

function forceText(newtons) {
  const [factor, unit] = [[1e3, "kN"], [1, "N"], [1e-3, "mN"]].find(([size]) => newtons >= size) ?? [1e-6, "µN"];
  return `${Number((newtons / factor).toPrecision(3))} ${unit}`;
}

// Returns the label of a body, with the forces of its coils and fans, to stand above a pixel.
function makeLabel(body, bodyIndex, frame, [left, top]) {
  const lines = [];
  for (const [source, forces] of [["coils", frame.coil_forces], ["fans", frame.fan_forces]]) {
    const [, force] = forces.find(([index]) => index === bodyIndex) ?? [];
    if (force?.size_n > 1e-5) lines.push(`${source} ${forceText(force.size_n)}`);
  }
  const details = document.createElement("small");
  details.textContent = lines.join("\n");
  const label = document.createElement("div");
  label.append(body.spec.name, details);
  Object.assign(label.style, { left: `${left}px`, top: `${top - 8}px`, borderColor: colourOf(body.spec.colour).getStyle() });
  return label;
}

const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

export function drawLabels(container, world, stage) {
  const named = [...world.bodies.entries()].filter(([, body]) => body.visible && !body.spec.is_scenery);
  const labels = [];
  for (const [index, body] of named.length > MAX_LABELS ? [] : named) {
    const above = body.getWorldPosition(new THREE.Vector3());
    above.y += body.top;
    const pixel = stage.onScreen(above);
    if (pixel) labels.push(makeLabel(body, index, world.frame, pixel));
  }
  container.replaceChildren(...labels);
  // A label that would hide another goes above it.
  const placed = [];
  for (const label of labels) {
    for (const other of placed.sort((a, b) => b.top - a.top)) {
      if (overlap(other, label.getBoundingClientRect())) label.style.top = `${other.top - 2}px`;
    }
    placed.push(label.getBoundingClientRect());
  }
}

export function drawCompass(canvas, world, camera) {
  const context = canvas.getContext("2d");
  const middle = canvas.width / 2;
  const toCamera = camera.quaternion.clone().invert().multiply(world.quaternion);
  context.clearRect(0, 0, canvas.width, canvas.height);
  Object.assign(context, { lineWidth: 4, lineCap: "round", font: "bold 24px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
  for (const [axis, [name, colour]] of AXES.entries()) {
    const { x, y } = new THREE.Vector3().setComponent(axis, middle).applyQuaternion(toCamera);
    context.strokeStyle = context.fillStyle = colour;
    context.beginPath();
    context.moveTo(middle, middle);
    context.lineTo(middle + 0.6 * x, middle - 0.6 * y);
    context.stroke();
    context.fillText(name, middle + 0.82 * x, middle - 0.82 * y);
  }
}
