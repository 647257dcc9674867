// What is written over the picture: the bodies' names and forces, and the world's axes.
import * as THREE from "./three.module.js";
import { colourOf } from "./bodies.js";

const MAX_LABELS = 16;
const AXES = [["X", "#ff6b6b"], ["Y", "#6bdc8b"], ["Z", "#6ba8ff"]];

function forceText(newtons) {
  const [factor, unit] = [[1e3, "kN"], [1, "N"], [1e-3, "mN"]].find(([own]) => newtons >= own) ?? [1e-6, "µN"];
  return `${Number((newtons / factor).toPrecision(3))} ${unit}`;
}

export function drawLabels(holder, world, stage) {
  const named = [...world.bodies.entries()].filter(([, body]) => body.visible && !body.spec.is_scenery);
  const labels = (named.length > MAX_LABELS ? [] : named).flatMap(([index, body]) => {
    const above = body.getWorldPosition(new THREE.Vector3());
    above.y += body.top;
    const pixel = stage.onScreen(above);
    if (!pixel) return [];
    const [label, forces] = [document.createElement("div"), document.createElement("small")];
    const sizes = [["coils", world.frame.coil_forces], ["fans", world.frame.fan_forces]].flatMap(([kind, all]) => {
      const force = all.find(([own, { size_n }]) => own === index && size_n > 1e-5);
      return force ? [`${kind} ${forceText(force[1].size_n)}`] : [];
    });
    forces.textContent = sizes.join("\n");
    label.append(body.spec.name, forces);
    Object.assign(label.style, { left: `${pixel[0]}px`, top: `${pixel[1] - 8}px`, borderColor: colourOf(body.spec.colour).getStyle() });
    return [label];
  });
  holder.replaceChildren(...labels);
  // One that would hide another goes above it.
  const placed = [];
  for (const label of labels) {
    const box = () => label.getBoundingClientRect();
    const overlaps = (own) => own.left < box().right && box().left < own.right && own.top < box().bottom && box().top < own.bottom;
    for (const other of placed.sort((a, b) => b.top - a.top)) if (overlaps(other)) label.style.top = `${other.top - 2}px`;
    placed.push(box());
  }
}

export function drawCompass(canvas, world, camera) {
  const [pen, middle] = [canvas.getContext("2d"), canvas.width / 2];
  const toCamera = camera.quaternion.clone().invert().multiply(world.quaternion);
  pen.clearRect(0, 0, canvas.width, canvas.height);
  Object.assign(pen, { lineWidth: 4, lineCap: "round", font: "bold 24px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
  AXES.forEach(([name, colour], axis) => {
    const { x, y } = new THREE.Vector3().setComponent(axis, middle).applyQuaternion(toCamera);
    pen.strokeStyle = pen.fillStyle = colour;
    pen.beginPath();
    pen.moveTo(middle, middle);
    pen.lineTo(middle + 0.6 * x, middle - 0.6 * y);
    pen.stroke();
    pen.fillText(name, middle + 0.82 * x, middle - 0.82 * y);
  });
}
